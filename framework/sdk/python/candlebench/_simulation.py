"""Shows a strategy the days of one simulation, and sends back its weights."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import plugin_pb2 as pb
from ._strategy import Account, Day, Strategy, Weights
from ._wire import Glossary, Message, split


class Simulation:
    def __init__(self, messages: Iterator[Message], send: Callable[[Iterator[pb.Frame]], None]) -> None:
        self._messages = messages
        self._send = send
        self._glossary = Glossary()
        self._numbers: dict[str, int] = {}
        self._latest: Message
        self._account: Account | None = None

    def run(self, strategy: Strategy) -> None:
        traits = asdict(strategy.traits())
        traits["formulas"] = [pb.Formula(name=name, text=text) for name, text in traits["formulas"].items()]
        self._send(split(pb.Frame(traits=pb.Traits(**traits))))
        for message in self._messages:
            day, scored = self._read(message)
            symbols, weights = self._number(strategy.weights(day), scored)
            reply = pb.Frame()
            reply.weights.weights.count = reply.weights.symbols.count = len(symbols)
            reply.weights.symbols.offset = weights.nbytes
            self._send(split(reply, weights.tobytes() + symbols.tobytes()))

    def _read(self, message: Message) -> tuple[Day, NDArray[np.int32]]:
        self._latest = message
        self._account = None
        sent = message.header.day
        symbols = message.view(sent.symbols, "<i4")
        details = pb.Details.FromString(message.view(sent.details, "u1").tobytes())
        self._numbers.update((name, number) for number, name in details.names.items())
        day = Day(
            time=np.datetime64(sent.time, "s"),
            names=self._glossary.names.read(symbols, details.names),
            scores=message.view(sent.scores, "<f8"),
            calls=message.view(sent.calls, "<i4"),
            neutral=sent.neutral,
            inputs={name: values[symbols] for name, values in message.extras(details, self._glossary).items()},
            bars_per_year=sent.bars_per_year,
            account=self._show_account,
        )
        return day, symbols

    def _show_account(self) -> Account:
        if not self._latest.header.day.HasField("account"):
            self._send(split(pb.Frame(want=pb.Want(account=True))))
            self._read(next(self._messages))
        if self._account is None:
            sent = self._latest.header.day.account
            names = self._glossary.names.read(self._latest.view(sent.symbols, "<i4"), {})
            weights = self._latest.view(sent.weights, "<f8")
            holdings = dict(zip(names.tolist(), weights.tolist(), strict=True))
            self._account = Account(sent.equity, sent.cash, MappingProxyType(holdings))
        return self._account

    def _number(self, given: Weights, scored: NDArray[np.int32]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return the weights' symbols and sizes in a fixed order, as a set's would change with each process."""
        symbols: NDArray[Any] = scored
        if hasattr(given, "items"):
            pairs = list(given.items())
            symbols = np.array([self._find(name) for name, _ in pairs], "<i4")
            given = [weight for _, weight in pairs]
        elif np.shape(given) != scored.shape:
            found = "None" if given is None else f"a {type(given).__name__} of shape {np.shape(given)}"
            raise ValueError(
                f"weights returned {found}; return a dict or a Series by name, {{}} to hold nothing, "
                f"or one weight for each of the day's {len(scored)} symbols"
            )
        weights = np.asarray(given, "<f8")
        if weights.shape != symbols.shape:
            raise ValueError("weights must give one number for each name, as a Series does and a DataFrame does not")
        order = np.argsort(symbols)
        # A zero is no position. Among weights by name it stays, so that the host finds a name that is repeated.
        if symbols is scored:
            order = order[weights[order] != 0]
        return symbols[order], weights[order]

    def _find(self, name: object) -> int:
        if name not in self._numbers:
            raise ValueError(f"it gave a weight to {name!r}, which is not a symbol that it has been shown")
        return self._numbers[str(name)]
