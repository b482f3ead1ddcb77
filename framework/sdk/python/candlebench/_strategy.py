"""What a strategy is, and how a plugin offers one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _params
from . import plugin_pb2 as pb


@dataclass(frozen=True)
class Traits:
    """How a strategy is to be run. The defaults suit one that follows the calls."""

    ranking: bool = False
    """It ranks the scores, whatever the threshold, and holds its positions until the next date that has scores."""
    whole: bool = False
    """Each decision is the whole portfolio, and not one of several that overlap for the label's horizon."""
    long_only: bool = False
    """It never shorts."""
    additive: bool = False
    """Its weights are shares of the starting capital, whatever has been won or lost since."""
    literal: bool = False
    """The scores are weights, and so are not probabilities unless the config says so."""
    max_weight: float = 0.0
    """Raises the default cap on a name to what the strategy means to hold."""
    groups: bool = False
    """Asks for the config's features.groups among the day's inputs."""
    formulas: Mapping[str, str] = field(default_factory=dict)
    """Formulas to have among the day's inputs, by name."""


class Account(NamedTuple):
    """Money and positions at a decision's close."""

    equity: float
    cash: float
    """It includes the proceeds of shorts."""
    holdings: Mapping[str, float]
    """Each open position as a share of equity, negative when short."""


@dataclass(frozen=True)
class Day:
    """What is known at one close. Each array has a value for each scored symbol, in order of name."""

    time: np.datetime64
    names: NDArray[np.object_]
    scores: NDArray[np.float64]
    """Each is less `neutral`, so that a positive one favours a rise."""
    calls: NDArray[np.int32]
    """1 or -1 if the score passed the threshold, and 0 if not."""
    neutral: float = 0.0
    inputs: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """The groups and formulas that the traits ask for: floats with NaN, or texts with None, where one is missing."""
    bars_per_year: float = 252.0
    account: Callable[[], Account] = lambda: Account(1.0, 1.0, {})
    """A strategy that never reads its account is asked only once, and its weights are used again under other costs."""

    def __len__(self) -> int:
        return len(self.names)

    @property
    def holdings(self) -> Mapping[str, float]:
        """The open positions by name, whether or not they are scored today."""
        return self.account().holdings

    @property
    def equity(self) -> float:
        return self.account().equity

    @property
    def cash(self) -> float:
        return self.account().cash

    def columns(self) -> dict[str, NDArray[Any]]:
        """The score, the call and the inputs, for `pandas.DataFrame(day.columns(), index=day.names)`."""
        return {"score": self.scores, "call": self.calls, **self.inputs}


class ByName(Protocol):
    """Weights by the symbol's name, as a dict or a pandas Series has them."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


Weights = ByName | ArrayLike
"""Shares of equity, negative when short: by name, or one for each of the day's symbols."""


class Strategy(ABC):
    """Turns each date's scores into weights. Each simulation builds its own, which may remember earlier dates."""

    @abstractmethod
    def weights(self, day: Day) -> Weights:
        """Return the positions wanted."""

    def traits(self) -> Traits:
        """Say how it is to be run, which may depend on its parameters."""
        return Traits()


@dataclass(frozen=True)
class StrategyDefinition:
    """A strategy as a plugin offers it."""

    info: pb.StrategyInfo
    new: Callable[[dict[str, Any]], Strategy]
    """Builds the strategy from parameters; those left out keep their defaults."""


def define_strategy(name: str, help: str, strategy: type[Strategy]) -> StrategyDefinition:
    """Declare a strategy: a dataclass whose fields are its parameters."""
    if "__dataclass_fields__" not in getattr(strategy, "__dict__", ()):
        raise TypeError(f"strategy {name}: put @dataclass above the class, and pass the class, not an instance")
    info = pb.StrategyInfo(name=name, help=help, params=_params.declare(strategy))
    return StrategyDefinition(info, lambda given: _params.convert(strategy, given))
