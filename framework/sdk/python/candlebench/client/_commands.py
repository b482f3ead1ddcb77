"""bt's commands, as functions."""

import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from .._model import InputError
from ._configs import Config, Configs, write_starters
from ._fold import Fold, read_fold
from ._frames import is_frame, is_frames_by_symbol
from ._process import Outcome, call, warn
from ._progress import Progress
from ._results import Comparison, FactorStudy, Result, Run, read_folder, read_parquet
from ._store import Store

Folder = str | os.PathLike[str]
Table = pd.DataFrame | pd.Series | Mapping[Any, pd.DataFrame | pd.Series] | Folder
"""A DataFrame, a Series, a dict of either by symbol, or a path."""

_R = TypeVar("_R", bound=Result)


def run(
    *configs: Config,
    prices: Table | None = None,
    scores: Table | None = None,
    probabilities: Table | None = None,
    out: Folder | None = None,
    workers: int = 0,
    cache: bool = True,
    progress: Progress = True,
) -> Run:
    """Train models, trade their calls, and return the results, as `bt run` does.

    configs: files, names of starters, and dicts, merged from left to right. A DataFrame may stand for any table's path.
    prices: the market's prices, in place of market.path.
    scores: predicted returns or ranks, neutral at 0, which become the model "scores".
    probabilities: chances of a rise, which become the model "probabilities".
    out: the folder to write; by default runs/NAME-TIME.
    workers: the most jobs at once; by default one a core.
    progress: False for none, or a function of the stage and the share of it that is done.

    A fault in the config or the data raises InputError, and any other failure RunError. If only some models fail,
    there is a warning, and the result lists them in `failed`.
    """
    outside = [
        {"models": {name: {"use": "scores", "path": table, "output": output}}}
        for name, table, output in (("scores", scores, "return"), ("probabilities", probabilities, "probability"))
        if table is not None
    ]
    with _job([*configs, *outside], prices, workers, cache, progress, _beside(out)) as job:
        return job.result(Run, "run", out)


def compare(
    *configs: Config,
    markets: Mapping[str, Table | Config],
    out: Folder | None = None,
    workers: int = 0,
    cache: bool = True,
    progress: Progress = True,
) -> Comparison:
    """Run one recipe on several markets, as `bt compare` does.

    markets: by name, each one's prices, or its config as a dict or a .yaml file. The rest is as for `run`.
    """
    with _job(configs, None, workers, cache, progress, _beside(out)) as job:
        flags = [f"--market={job.configs.argument(_market(name, market))}" for name, market in markets.items()]
        return job.result(Comparison, "compare", out, *flags)


def factors(
    *configs: Config,
    prices: Table | None = None,
    all_dates: bool = False,
    out: Folder | None = None,
    workers: int = 0,
    progress: Progress = True,
) -> FactorStudy:
    """Test which factors foretell returns, as `bt factors` does.

    all_dates: study the dates from split.test_from on too, which leaves none to test on. The rest is as for `run`.
    """
    with _job(configs, prices, workers, True, progress, _beside(out)) as job:
        return job.result(FactorStudy, "factors", out, f"--all-dates={all_dates}")


def features(
    *configs: Config, prices: Table | None = None, model: str = "", label: bool = False, progress: Progress = True
) -> pd.DataFrame:
    """Return each channel by date and symbol, before scaling, as `bt features` does.

    model: take this model's features, in place of the features section's.
    label: add what models learn, which comes from later bars. The rest is as for `run`.
    """
    with _job(configs, prices, 0, True, progress) as job:
        file = job.scratch / "features.parquet"
        job.call("features", f"--out={file}", f"--model={model}", f"--label={label}").check()
        return read_parquet(file)


def samples(
    *configs: Config,
    prices: Table | None = None,
    model: str = "",
    fold: int = 0,
    replicate: int = 0,
    workers: int = 0,
    cache: bool = True,
    progress: Progress = True,
) -> Fold:
    """Return just what a model's `fit` is given in one fold of a run, as `bt samples` writes it.

    model: its name in the config, if several are trained.
    fold: from 0, or -1 for the last.
    replicate: which of the model's seeds, from 0. The rest is as for `run`.
    """
    with _job(configs, prices, workers, cache, progress) as job:
        file = job.scratch / "samples"
        job.call("samples", f"--out={file}", f"--model={model}", f"--fold={fold}", f"--replicate={replicate}").check()
        return read_fold(file)


def load(folder: Folder) -> Any:
    """Read a folder that bt wrote, as a Run, a Comparison or a FactorStudy."""
    return read_folder(folder)


def runs(
    *, name: str = "", market: str = "", verdict: str = "", since: str = "", sort: str = "time", limit: int = 0
) -> pd.DataFrame:
    """List the record of runs by id, newest first, as `bt runs` does. `load` takes a row's `out`."""
    filters = {"name": name, "market": market, "verdict": verdict, "since": since, "sort": sort, "limit": limit}
    listed = json.loads(call(["runs", "--json", *(f"--{k}={v}" for k, v in filters.items())]).check().output)
    frame = pd.DataFrame(listed, columns=None if listed else ["id", "name", "time", "out", "verdict", "sharpe"])
    frame["time"] = pd.to_datetime(frame["time"], utc=True, format="ISO8601")
    return frame.astype({"id": int, "sharpe": float}).set_index("id")


def starters() -> list[str]:
    """List the starter configs, any of which can be named in place of a file."""
    with tempfile.TemporaryDirectory() as folder:
        return write_starters(Path(folder))


def _beside(out: Folder | None) -> Path:
    """Find the folder that holds a run's."""
    return Path("runs") if out is None else Path(out).expanduser().resolve().parent


def _market(name: str, given: Any) -> dict[str, Any]:
    if isinstance(given, str | os.PathLike) and Path(given).suffix in (".yaml", ".yml"):
        return {"include": [given], "market.name": name}
    if is_frame(given) or is_frames_by_symbol(given) or not isinstance(given, Mapping):
        return {"market": {"name": name, "path": given}}
    return {**given, "market.name": name}


@dataclass
class _Job:
    """One call of a command that takes configs."""

    configs: Configs
    arguments: list[str]
    progress: Progress
    scratch: Path

    def call(self, command: str, *flags: str) -> Outcome:
        return call([command, "--events", *flags, *self.arguments], self.progress, self.configs.reword)

    def result(self, kind: type[_R], command: str, out: Folder | None, *flags: str) -> _R:
        outcome = self.call(command, *flags, "--out=" + os.path.expanduser(out or ""))
        result = read_folder(outcome.saved) if outcome.saved else None
        some_worked = result and result.failed and (result.summary.get("models") or result.summary.get("rows"))
        if some_worked:
            warn(outcome.message.removeprefix("bt: "))
        else:
            outcome.check()
        assert isinstance(result, kind)
        return result


@contextmanager
def _job(
    given: Sequence[Config],
    prices: Table | None,
    workers: int,
    cache: bool,
    progress: Progress,
    runs: Path | None = None,
) -> Iterator[_Job]:
    """Prepare a call. Its frames are kept in `runs` if it writes a folder there, and otherwise not at all."""
    layers = list(given) if prices is None else [*given, {"market": {"path": prices}}]
    if not layers:
        raise InputError("give a config: a file, a dict, or one of starters()")
    with tempfile.TemporaryDirectory() as scratch, closing(Store(runs or Path(scratch))) as store:
        configs = Configs(store, Path(scratch))
        flags = [f"--workers={workers}", f"--no-cache={not cache}"]
        yield _Job(configs, [*flags, "--", *map(configs.argument, layers)], progress, Path(scratch))
