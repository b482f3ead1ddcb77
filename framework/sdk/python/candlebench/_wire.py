"""Frames and payloads, and the values that they carry."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import plugin_pb2 as pb
from ._samples import Examples, Layout, Samples

CHUNK = 1 << 20


def layout_of(sent: pb.Layout) -> Layout:
    return Layout(sent.encoding, tuple(sent.channels), sent.window, sent.unscaled)


class _Texts:
    """The texts that some numbers stand for. The host sends each once a job."""

    def __init__(self) -> None:
        # The last place is always None, for numbers that have no text.
        self._known: NDArray[np.object_] = np.full(1, None, object)

    def read(self, numbers: NDArray[Any], fresh: Mapping[int, str]) -> NDArray[np.object_]:
        lacking = max(fresh, default=-1) + 2 - len(self._known)
        if lacking > 0:
            self._known = np.concatenate([self._known, np.full(lacking, None, object)])
        for number, text in fresh.items():
            self._known[number] = text
        texts: NDArray[np.object_] = self._known[np.fmin(numbers, len(self._known) - 1).astype(np.intp)]
        texts.flags.writeable = False
        return texts


class Glossary:
    """The names and categories that a job has been sent."""

    def __init__(self) -> None:
        self.names = _Texts()
        self.categories: dict[str, _Texts] = defaultdict(_Texts)


@dataclass(frozen=True)
class Message:
    """A header and its whole payload."""

    header: pb.Frame
    payload: memoryview

    def view(self, array: pb.Array, dtype: str) -> NDArray[Any]:
        return np.frombuffer(self.payload, dtype, array.count, array.offset)

    def extras(self, details: pb.Details, glossary: Glossary) -> dict[str, NDArray[Any]]:
        extras = {}
        for extra in details.extras:
            values = self.view(extra.values, "<f8")
            if extra.is_text:
                values = glossary.categories[extra.name].read(values, extra.categories)
            extras[extra.name] = values
        return extras

    def samples(self, sent: pb.Samples, request: pb.FitRequest | pb.ScoreRequest, glossary: Glossary) -> Samples:
        table = request.tables[sent.table]
        layout = layout_of(table.layout)
        symbols = self.view(sent.symbols, "<i4")
        details = pb.Details.FromString(self.view(sent.details, "u1").tobytes())
        return Samples(
            layout,
            self.view(table.values, "<f4").reshape(-1, len(layout.channels)),
            rows=self.view(sent.rows, "<i4"),
            shift=self.view(sent.shift, "<f4"),
            scale=self.view(sent.scale, "<f4"),
            times=self.view(sent.times, "<M8[s]"),
            symbols=symbols,
            names=glossary.names.read(symbols, details.names),
            extras=self.extras(details, glossary),
        )

    def examples(self, sent: pb.Samples, request: pb.FitRequest) -> Examples:
        classes, returns = self.view(sent.classes, "u1"), self.view(sent.returns, "<f4")
        weights = self.view(sent.weights, "<f4") if sent.weights.count else None
        samples = self.samples(sent, request, Glossary())
        return Examples(**vars(samples), classes=classes, returns=returns, weights=weights)


def join(frames: Iterator[pb.Frame]) -> Iterator[Message]:
    """Gather frames into messages."""
    for first in frames:
        if first.file:
            yield Message(first, np.memmap(first.file, np.uint8, "r").data)
            continue
        payload, filled = np.empty(first.size, np.uint8).data, 0
        for frame in itertools.chain([first], frames):
            data = frame.data
            if filled + len(data) > first.size or frame.HasField("header") != (frame is first):
                break
            payload[filled : filled + len(data)] = data
            filled += len(data)
            if filled == first.size:
                yield Message(first, payload.toreadonly())
                break
        if filled != first.size:
            raise ValueError(f"the frames do not make up one header and a payload of {first.size} bytes")


def split(header: pb.Frame, payload: bytes = b"") -> Iterator[pb.Frame]:
    """Cut a message into frames."""
    header.size, header.data = len(payload), payload[:CHUNK]
    yield header
    for start in range(CHUNK, len(payload), CHUNK):
        yield pb.Frame(data=payload[start : start + CHUNK])


class RollingWindows:
    """Each symbol's latest window, when scoring date by date."""

    def __init__(self) -> None:
        self._windows: NDArray[np.float32] = np.empty(0, np.float32)

    def advance(self, samples: Samples, fresh: NDArray[np.int32]) -> Samples:
        """Push in the new rows, which are all that the samples' table holds, and return samples of the windows."""
        window, channels = samples.layout.window, len(samples.layout.channels)
        slots = samples.rows // window
        starts = np.cumsum(fresh) - fresh
        windows = self._windows.reshape(-1, window, channels)
        missing = int(slots.max(initial=-1)) + 1 - len(windows)
        if missing > 0:
            self._windows = windows = np.concatenate([windows, np.zeros((missing, window, channels), np.float32)])
        for count in np.unique(fresh):
            chosen = fresh == count
            moved = slots[chosen]
            windows[moved, : window - count] = windows[moved, count:]
            windows[moved, window - count :] = samples.table[starts[chosen, None] + np.arange(count)]
        table = windows.reshape(-1, channels)
        table.flags.writeable = False
        return replace(samples, table=table)
