"""Turns dicts, starters' names and DataFrames into bt's arguments. Merging and checking them is left to bt."""

import datetime
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._model import InputError
from ._frames import LONE_SYMBOL, Kind, is_frame, is_frames_by_symbol, parquet_files
from ._process import call
from ._store import Store

Config = str | os.PathLike[str] | Mapping[str, Any]
"""A config file, the name of a starter, or a dict."""

Key = tuple[str, ...]


def write_starters(folder: Path) -> list[str]:
    """Have bt write its starter configs, and return their names."""
    call(["init", str(folder)]).check()
    return sorted(file.relative_to(folder).with_suffix("").as_posix() for file in folder.rglob("*.yaml"))


class Configs:
    """The configs of one call."""

    def __init__(self, store: Store, scratch: Path) -> None:
        self._store = store
        self._starters_folder = scratch / "starters"
        self._starters: list[str] = []
        # What to call each file of ours, which the user has never heard of.
        self._labels = {f"{self._starters_folder}{os.sep}": "the starter "}

    def argument(self, config: Config) -> str:
        if isinstance(config, str | os.PathLike):
            return self._file(config)
        if not isinstance(config, Mapping) or is_frames_by_symbol(config):
            raise TypeError(
                f"a config is a file, a starter's name or a dict of settings, not this {type(config).__name__}; "
                "give prices as prices=..."
            )
        return json.dumps(self._plain(_nested(config), ()), ensure_ascii=False)

    def reword(self, message: str) -> str:
        for path, label in self._labels.items():
            message = message.replace(path, label)
        return message

    def _file(self, given: str | os.PathLike[str]) -> str:
        path = os.path.expanduser(given)
        if not isinstance(given, str) or os.path.isfile(path):
            return path
        self._starters = self._starters or write_starters(self._starters_folder)
        name = given.removesuffix(".yaml")
        if name in self._starters:
            return str(self._starters_folder / f"{name}.yaml")
        raise InputError(f"there is no config file {given}, and no starter of that name; starters() lists them")

    def _plain(self, value: Any, key: Key) -> Any:
        """Make a value fit for JSON."""
        if key == ("include",) and value is not None:
            return [self._file(file) for file in ([value] if isinstance(value, str | os.PathLike) else value)]
        if is_frame(value) and key[-1] != "symbols":
            return self._table(value, key)
        if is_frames_by_symbol(value) and key[-1:] in (("path",), ("benchmark",)):
            return self._table(value, key)
        if isinstance(value, Mapping):
            return {str(name): self._plain(inner, (*key, str(name))) for name, inner in value.items()}
        if isinstance(value, set | frozenset):
            value = sorted(value)
        if isinstance(value, Iterable) and not isinstance(value, str | bytes):
            return [self._plain(item, (*key, str(i))) for i, item in enumerate(value)]
        return _scalar(value, key)

    def _table(self, value: Any, key: Key) -> str:
        kind = _kind(key)
        where = ".".join(key)
        try:
            files = parquet_files(value, kind)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        path = str(self._store.put(LONE_SYMBOL if kind == "prices" else kind, files))
        self._labels[path] = f"<DataFrame {where}>"
        return path


def _nested(config: Mapping[str, Any]) -> dict[str, Any]:
    """Spell out dotted keys, so that {"strategy.k": 5} is {"strategy": {"k": 5}}."""
    nested = {str(name): value for name, value in config.items() if "." not in str(name)}
    for dotted in [name for name in config if "." in str(name)]:
        *above, last = dotted.split(".")
        section = nested
        for name in above:
            if not isinstance(section.get(name, {}), Mapping):
                raise InputError(f"{dotted}: {name} is set to something that has no keys")
            section[name] = dict(section.get(name, {}))  # a copy, since the dict is the user's
            section = section[name]
        section[last] = config[dotted]
    return nested


def _kind(key: Key) -> Kind:
    match key:
        case ("market", "path"):
            return "prices"
        case ("market", "benchmark"):
            return "benchmark"
        case ("market", "risk_free"):
            return "rates"
        case ("models", _, "path"):
            return "scores"
    return "table"


def _scalar(value: Any, key: Key) -> Any:
    if isinstance(value, datetime.date | np.datetime64):
        return pd.Timestamp(value).isoformat().removesuffix("T00:00:00")
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"{'.'.join(key)}: a config cannot hold {value!r:.100}")
