"""What a model's fit is given in one fold."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Literal

import pandas as pd

from .. import _params
from .. import plugin_pb2 as pb
from .._libraries import limit_threads, seed_globals, threads_restored
from .._model import Definition, Fitted, Model, Training
from .._wire import join


@dataclass(frozen=True, repr=False)
class Fold(Training):
    """The `Training` of one fit of a run, to pass to a model's `fit`."""

    params: dict[str, Any] = field(default_factory=dict)
    """The model's parameters, as the config resolves them."""

    def build(self, model: type[Model] | Definition) -> Model:
        """Give a model's class, or what `define` or `estimator` returned, the config's parameters."""
        if isinstance(model, Definition):
            return model.new(self.params)
        built: Model = _params.convert(model, self.params)
        return built

    def fit(self, model: Model) -> Fitted:
        """Call `model.fit(self)` as a plugin does: on one thread, and with the global generators seeded."""
        with threads_restored():
            limit_threads(self.threads)
            seed_globals(self.seed)
            return model.fit(self)

    def frame(self, part: Literal["train", "validation"] = "train") -> pd.DataFrame:
        """Return a part by date and symbol: its `features()`, its extras, and `label`, `return` and any `weight`.

        The column `close` is of the sample's own bar, and `close[-1]` of the bar before.
        """
        examples = {"train": self.train, "validation": self.validation}[part]
        layout = examples.layout
        bars = [f"[{bar}]" if bar else "" for bar in range(1 - layout.window, 1)]
        rows = pd.MultiIndex.from_arrays([examples.times.astype("M8[ns]"), examples.names], names=["date", "symbol"])
        inputs = pd.DataFrame(examples.features(), rows, [name + bar for bar in bars for name in layout.channels])
        outcomes = {"label": pd.Series(examples.classes, rows).where(examples.labelled), "return": examples.returns}
        weights = {} if examples.weights is None else {"weight": examples.weights}
        return pd.concat([inputs, pd.DataFrame({**examples.extras, **outcomes, **weights}, rows)], axis=1)

    def __repr__(self) -> str:
        layout = self.train.layout
        return (
            f"<Fold of {len(self.train):,} training and {len(self.validation):,} validation samples, "
            f"each {layout.window} bars by {len(layout.channels)} channels>"
        )


def read_fold(path: Path) -> Fold:
    """Read what `bt samples` wrote."""
    with path.open("rb") as file:
        message = next(join(_frames(file)))
    request = message.header.fit
    job = request.jobs[0]
    return Fold(
        message.examples(job.train, request),
        message.examples(job.validation, request),
        job.boundary,
        job.seed,
        request.threads,
        params=json.loads(job.model.params or "{}") or {},
    )


def _frames(file: BinaryIO) -> Iterator[pb.Frame]:
    """Each frame follows its size, as a varint. protobuf's own reader of these is not in its older releases."""
    size = shift = 0
    while byte := file.read(1):
        size |= (byte[0] & 0x7F) << shift
        shift += 7
        if byte[0] < 0x80:
            yield pb.Frame.FromString(file.read(size))
            size = shift = 0
