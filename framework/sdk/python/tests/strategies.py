"""Strategies that the tests of cmd/bt run."""

import os
import random
import time
from dataclasses import dataclass
from typing import Any

import candlebench as cb
import numpy as np


@dataclass
class Pairs:
    """Weights by name as a Series has them, in which a name can be repeated."""

    pairs: list[tuple[Any, float]]

    def items(self) -> list[tuple[Any, float]]:
        return self.pairs


@dataclass
class Faulty(cb.Strategy):
    fault: str = "none"

    def __post_init__(self) -> None:
        if self.fault == "invalid":
            raise ValueError("that will not do")

    def weights(self, day: cb.Day) -> Any:
        if self.fault == "crash":
            os._exit(9)
        if self.fault == "hang":
            time.sleep(600)
        if self.fault == "none":
            return {}
        first = day.names[0]
        return {
            "nan": np.full(len(day), np.nan),
            "unknown": {"NOSUCH": 0.1},
            "twice": Pairs([(first, 0.1), (first, 0.1)]),
            "nothing": None,
            "short": day.scores[1:],
            "random": {first: random.SystemRandom().random()},
        }[self.fault]


@dataclass
class Buffered(cb.Strategy):
    """Does as the built-in top-k, where no scores are equal."""

    k: int = 3
    buffer: int = 2

    def traits(self) -> cb.Traits:
        return cb.Traits(ranking=True, long_only=True, max_weight=1 / self.k)

    def weights(self, day: cb.Day) -> cb.Weights:
        invested = sum(day.holdings.values()) * day.equity
        if abs(invested + day.cash - day.equity) > 1e-3:
            raise ValueError(f"{invested} and {day.cash} are not {day.equity}")
        best = day.names[np.argsort(-day.scores)][: self.k + self.buffer]
        return dict.fromkeys(sorted(best, key=lambda name: name not in day.holdings)[: self.k], 1 / self.k)


@dataclass
class Sector(cb.Strategy):
    """Follows the calls of one sector, with an array."""

    def traits(self) -> cb.Traits:
        return cb.Traits(groups=True)

    def weights(self, day: cb.Day) -> cb.Weights:
        table = day.columns()
        return np.where(table["sector"] == "oil", 0.05 * table["call"], 0)


cb.serve(
    cb.define_strategy("faulty", "", Faulty),
    cb.define_strategy("buffered", "", Buffered),
    cb.define_strategy("sector", "", Sector),
)
