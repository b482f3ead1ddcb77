"""Flattens DataFrames into Parquet's plain columns.

Only pandas' shapes are dealt with here. No value is sorted, filled, shifted or converted: bt's readers say what the
headings, dates and numbers mean.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from .._model import InputError

Kind = Literal["prices", "benchmark", "scores", "rates", "table"]

# bt names the symbol of a table without one after its file, so lone prices get this name. Lone scores must match.
LONE_SYMBOL = "prices"

_SERIES_HEADINGS = {"prices": "close", "benchmark": "close", "scores": "score", "rates": "rate", "table": "value"}
_WRITTEN_DATE = re.compile(r"\d{4}-\d\d|\d\d?/\d\d?/\d\d|\d{4}/\d\d?/\d|\d{4}Q\d")


def is_frame(value: object) -> bool:
    return isinstance(value, pd.DataFrame | pd.Series)


def is_frames_by_symbol(value: object) -> bool:
    return isinstance(value, Mapping) and len(value) > 0 and all(map(is_frame, value.values()))


def parquet_files(value: Any, kind: Kind) -> list[memoryview]:
    """Write a frame, a Series or a dict of them by symbol. Only a dict in several time zones needs several files."""
    frames = _by_zone(value, kind) if isinstance(value, Mapping) else [_flat(value, kind)]
    if not any(map(len, frames)):
        raise InputError("the DataFrame has no rows")
    if len(frames) > 1 and kind != "prices":
        raise InputError("the frames differ in their time zones, or in how their dates are kept; make them alike")
    return [_parquet(frame) for frame in frames]


def _by_zone(by_symbol: Mapping[Any, Any], kind: Kind) -> list[pd.DataFrame]:
    """Join only frames whose times are alike, since midnight in one zone may be the day before in another."""
    groups: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
    for symbol, frame in by_symbol.items():
        if isinstance(frame, pd.Series):
            frame = _framed(frame, kind)
        if frame.columns.nlevels > 1:  # yfinance's download of one ticker
            frame = frame.droplevel(_symbol_level(frame.columns), axis=1)
        if len(frame):
            index = frame.index.set_names(None) if _is_named_date(frame.index) else frame.index
            zones = [getattr(dtype, "tz", None) for dtype in frame.dtypes if dtype.kind == "M"]
            alike = (index.names, index.inferred_type, getattr(index, "tz", None), zones)
            groups[str(alike)][str(symbol)] = frame.set_axis(index)
    joined = (pd.concat(group, names=["symbol"]) for group in groups.values())
    return [_flat(frame.drop(columns=_named(frame, "symbol")), kind) for frame in joined]


def _is_named_date(index: "pd.Index[Any]") -> bool:
    return str(index.name).casefold() == "date"


def _named(frame: pd.DataFrame, name: str) -> list[Any]:
    return [heading for heading in frame.columns if str(heading).casefold() == name.casefold()]


def _framed(series: "pd.Series[Any]", kind: Kind) -> pd.DataFrame:
    # The name of a rate may tell its units, and that of a side table is its field's.
    keeps_name = kind in ("rates", "table") and isinstance(series.name, str)
    return series.to_frame(series.name if keeps_name else _SERIES_HEADINGS[kind])


def _flat(value: "pd.DataFrame | pd.Series[Any]", kind: Kind) -> pd.DataFrame:
    frame = _framed(value, kind) if isinstance(value, pd.Series) else value
    if not frame.columns.is_unique:
        raise InputError(f"the DataFrame has two columns named {frame.columns[frame.columns.duplicated()][0]!r}")
    by_date = frame.index.nlevels == 1 and _holds_dates(frame.index)
    if frame.columns.nlevels == 2 and frame.index.nlevels == 1:
        frame = _stacked(frame)
    elif frame.columns.nlevels > 1:  # qlib's handlers put each column under "feature" or "label".
        return _flat(frame.set_axis(frame.columns.get_level_values(-1), axis=1), kind)
    elif kind == "scores" and by_date and list(frame.columns) == ["score"]:
        frame = frame.assign(symbol=LONE_SYMBOL)
    elif by_date and _has_a_column_for_each_symbol(frame, kind):
        frame = _stacked(pd.concat({_SERIES_HEADINGS[kind]: frame}, axis=1, names=["field", "symbol"]))
    return _index_to_columns(frame)


def _has_a_column_for_each_symbol(frame: pd.DataFrame, kind: Kind) -> bool:
    """Notice what pandas knows and a file would not. bt finds other wide tables by the look of their headings."""
    if not frame.index.is_unique or not all(dtype.kind in "biuf" for dtype in frame.dtypes):
        return False
    if kind == "scores":
        return not _named(frame, "score")
    return kind == "prices" and _names_symbols(frame.columns.name)


def _names_symbols(name: object) -> bool:
    return str(name).casefold().removesuffix("s") in ("symbol", "ticker", "instrument", "asset", "code")


def _symbol_level(columns: "pd.Index[Any]") -> int:
    """Say which of two levels of columns holds the symbols. The other holds the fields."""
    for level, name in enumerate(columns.names):
        if _names_symbols(name):
            return level
    return 0 if any(str(field).casefold() in ("close", "adj close") for field in columns.unique(1)) else 1


def _stacked(wide: pd.DataFrame) -> pd.DataFrame:
    """Give each symbol its own rows. Those with no value at all are only the padding of a wide frame."""
    level = _symbol_level(wide.columns)
    symbols = wide.columns.unique(level)
    fields = {}
    for field in wide.columns.unique(1 - level):
        block: Any = wide.xs(field, axis=1, level=1 - level)
        if block.shape[1] == 1 and block.columns[0] == "":  # reset_index() has made a column of the dates
            return _stacked(wide.drop(columns=field, level=1 - level).set_axis(pd.Index(block[""], name=field)))
        fields[field] = block.reindex(columns=symbols).to_numpy().ravel("F")
    rows = pd.MultiIndex.from_product([symbols, wide.index], names=["symbol", wide.index.name])
    return pd.DataFrame(fields, rows, copy=False).dropna(how="all")


def _holds_dates(values: "pd.Index[Any]") -> bool:
    if values.inferred_type in ("datetime64", "datetime", "date", "period"):
        return True
    if values.inferred_type == "integer":
        return bool(np.all((values >= 19000101) & (values <= 21001231)))
    return len(values) > 0 and _WRITTEN_DATE.match(str(values[0])) is not None


def _index_to_columns(frame: pd.DataFrame) -> pd.DataFrame:
    flat = frame.reset_index(drop=True).set_axis([str(heading) for heading in frame.columns], axis=1)
    place = 0
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if name is None and _holds_dates(values):
            name = "date"
        elif name is None and _holds_symbols(values, frame):
            name = "symbol"
        if name is not None and not _named(flat, str(name)):
            flat.insert(place, str(name), values)
            place += 1
    return flat


def _holds_symbols(level: "pd.Index[Any]", frame: pd.DataFrame) -> bool:
    """Tell symbols from the numbers of rows, which are all that an index with no name usually has."""
    if level.inferred_type != "integer":
        return True
    if isinstance(frame.index, pd.MultiIndex):
        return any(map(_holds_dates, frame.index.levels))
    return frame.shape[1] == 1 and not isinstance(level, pd.RangeIndex)


def _parquet(frame: pd.DataFrame) -> memoryview:
    table = pa.Table.from_pandas(_without_mixtures(frame), preserve_index=False)
    # Dictionaries of prices would only cost time.
    repetitive = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
    out = pa.BufferOutputStream()
    pq.write_table(table, out, compression="snappy", use_dictionary=repetitive, write_statistics=False)
    return memoryview(out.getvalue())


def _without_mixtures(frame: pd.DataFrame) -> pd.DataFrame:
    """Write as text the columns that Parquet cannot hold, or would change: times with offsets of their own."""
    texts = {}
    for heading, column in frame.items():
        categorical = isinstance(column.dtype, pd.CategoricalDtype)
        if categorical and column.cat.categories.inferred_type != "string":
            column = texts[str(heading)] = column.astype(object).infer_objects()
        if column.dtype == object and pd.api.types.infer_dtype(column) in ("mixed", "mixed-integer", "datetime"):
            texts[str(heading)] = column.map(str, na_action="ignore")
    return frame.assign(**texts)
