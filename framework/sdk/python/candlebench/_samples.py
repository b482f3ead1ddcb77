"""What a model is shown."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

_Self = TypeVar("_Self", bound="Samples")


@dataclass(frozen=True)
class Layout:
    """The shape of a model's input."""

    encoding: str
    channels: tuple[str, ...]
    window: int
    unscaled: int = 0
    """The number of channels, at the end, that a sample's shift and scale leave alone: all but the prices."""

    @property
    def width(self) -> int:
        """The number of values in a sample."""
        return self.window * len(self.channels)


@dataclass(frozen=True, eq=False)
class Samples:
    """Windows on a table, in order of time. The fields are read-only views."""

    layout: Layout
    table: NDArray[np.float32]
    """A row for each bar, and a column for each channel. Every later field has one value a sample."""
    rows: NDArray[np.int32]
    """The last row of the window."""
    shift: NDArray[np.float32]
    scale: NDArray[np.float32]
    times: NDArray[np.datetime64]
    symbols: NDArray[np.int32]
    """Numbers that tell one instrument from another, and are the same in every job of a run."""
    names: NDArray[np.object_] = field(kw_only=True, default_factory=lambda: np.empty(0, object))
    """The symbol, such as "AAPL"."""
    extras: Mapping[str, NDArray[Any]] = field(kw_only=True, default_factory=dict)
    """The config's groups and extras at the last bar, unscaled. Missing numbers are NaN, and missing texts None."""

    def __post_init__(self) -> None:
        if not len(self.names):
            object.__setattr__(self, "names", np.full(len(self), "", object))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self: _Self, index: slice | NDArray[Any]) -> _Self:
        """Pick samples, on the same table, by a slice, a mask or an array of places."""
        return replace(self, **{own.name: _pick(getattr(self, own.name), index) for own in fields(self)[2:]})

    def batches(self: _Self, size: int = 8192) -> Iterator[_Self]:
        """Yield runs of at most `size` samples, so that all the windows need never be in memory at once."""
        return (self[start : start + size] for start in range(0, len(self), size))

    def dates(self: _Self) -> Iterator[_Self]:
        """Yield the samples of each date."""
        starts = np.unique(self.times, return_index=True)[1]
        return (self[start:end] for start, end in pairwise([*starts, len(self)]))

    def raw(self) -> NDArray[np.float32]:
        """Return a new (n, window, channels) array of the values before shift and scale, oldest bar first."""
        shape = (self.layout.window, len(self.layout.channels))
        if not len(self):
            return np.empty((0, *shape), np.float32)
        every: NDArray[np.float32] = sliding_window_view(self.table, shape)[:, 0]
        return every[self.rows + 1 - self.layout.window]

    def windows(self) -> NDArray[np.float32]:
        """Return a new (n, window, channels) array of the samples, oldest bar first."""
        windows = self.raw()
        prices = windows[:, :, : len(self.layout.channels) - self.layout.unscaled]
        prices -= self.shift[:, None, None]
        prices *= self.scale[:, None, None]
        return windows

    def features(self) -> NDArray[np.float32]:
        """Return `windows` as an (n, window * channels) array."""
        return self.windows().reshape(len(self), self.layout.width)

    def columns(self) -> dict[str, NDArray[Any]]:
        """Return the channels at the last bar, the extras, date and symbol, as `pandas.DataFrame` takes them.

        Of two columns with one name, the later in that list is kept.
        """
        latest = replace(self, layout=replace(self.layout, window=1)).features()
        channels = dict(zip(self.layout.channels, latest.T, strict=True))
        return {**channels, **self.extras, "date": self.times, "symbol": self.names}


def _pick(values: Any, index: slice | NDArray[Any]) -> Any:
    if isinstance(values, Mapping):
        return {name: column[index] for name, column in values.items()}
    return None if values is None else values[index]


@dataclass(frozen=True, eq=False)
class Examples(Samples):
    """Samples with their outcomes."""

    classes: NDArray[np.uint8]
    """1 for up and 0 for down."""
    returns: NDArray[np.float32]
    """The forward returns that the classes came from, as fractions; less the day's median under day-median."""
    weights: NDArray[np.float32] | None = None
    """How much each example counts, or None if all count alike."""

    @property
    def labelled(self) -> NDArray[np.bool_]:
        """Which examples have an outcome. Only a model that asks for whole dates is given any that have none."""
        known: NDArray[np.bool_] = ~np.isnan(self.returns)
        return known

    @staticmethod
    def of(
        windows: ArrayLike, returns: ArrayLike, channels: tuple[str, ...] = ("open", "high", "low", "close")
    ) -> "Examples":
        """Make examples for a test, one a day, from an (n, window, channels) array and n returns."""
        values, outcomes = np.asarray(windows, np.float32), np.asarray(returns, np.float32)
        if values.ndim != 3 or values.shape[2] != len(channels) or outcomes.shape != values.shape[:1]:
            raise ValueError(
                f"got the shapes {values.shape} and {outcomes.shape}; want (n, window, {len(channels)}) and (n,)"
            )
        count, window, _ = values.shape
        return Examples(
            Layout("standardised", channels, window),
            values.reshape(-1, len(channels)),
            rows=np.arange(window - 1, count * window, window, dtype=np.int32),
            shift=np.zeros(count, np.float32),
            scale=np.ones(count, np.float32),
            times=np.arange(count).astype("datetime64[D]").astype("datetime64[s]"),
            symbols=np.zeros(count, np.int32),
            classes=(outcomes > 0).astype(np.uint8),
            returns=outcomes,
        )
