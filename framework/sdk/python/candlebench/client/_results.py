"""Reads a folder of results. Every figure is bt's own: none is worked out here."""

import html
import json
import os
import textwrap
from collections.abc import Hashable
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from .._model import InputError
from ._report import Report

_MOST_ROWS = 20


def read_folder(path: str | os.PathLike[str]) -> "Result":
    folder = Path(path).expanduser().absolute()
    try:
        summary = json.loads((folder / "summary.json").read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is not a folder of results: {error}") from error
    for key, kind in (("markets", Comparison), ("models", Run), ("factors", FactorStudy)):
        if key in summary:
            return kind(folder, summary)
    return Result(folder, summary)


def read_parquet(path: Path) -> pd.DataFrame:
    """Read one of bt's tables of dates and symbols."""
    frame: pd.DataFrame = pq.read_table(path).to_pandas(date_as_object=False)
    return frame.assign(date=_times(frame["date"])).set_index(["date", "symbol"])


def _times(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Give all tables one type of time, so that they join. Times of day are in UTC."""
    return pd.to_datetime(column, utc=True, format="ISO8601").dt.tz_localize(None).dt.as_unit("ns")


class Result:
    """A folder of results. It shows its verdict and its caveats before any figure."""

    def __init__(self, path: Path, summary: dict[str, Any]) -> None:
        self.path = path
        self.summary = summary
        """All of summary.json."""
        self._written = self._stamp()

    @property
    def verdict(self) -> str:
        """What the evidence supports, in words. Its `level` is in `summary["verdict"]`."""
        return "\n".join([*self._headlines(), self._detail()]).strip()

    @property
    def caveats(self) -> list[str]:
        """What flatters or limits the results."""
        return [*self.summary.get("changed", ()), *self.summary["caveats"]]

    @property
    def warnings(self) -> list[str]:
        return list(self.summary["warnings"])

    @property
    def failed(self) -> dict[str, str]:
        """Why each model that failed did so."""
        return dict(self.summary.get("failed") or {})

    def report(self, height: int = 800) -> Report:
        """The whole report, to show in a notebook or to open in a browser."""
        return Report(self._file("report.html"), height)

    def _stamp(self) -> int | None:
        summary = self.path / "summary.json"
        return summary.stat().st_mtime_ns if summary.exists() else None

    def _file(self, name: str) -> Path:
        """Tables are read when they are first wanted, and must not come from a later run in the same folder."""
        if self._stamp() != self._written:
            raise InputError(f"{self.path} has been replaced or removed since this result was read; load it again")
        return self.path / name

    def _csv(self, name: str, *texts: str) -> pd.DataFrame:
        """Read a table whose columns of text stay as they were, be they 0700 or NA."""
        types: dict[Hashable, type[str]] = dict.fromkeys(texts, str)
        frame = pd.read_csv(
            self._file(name), dtype=types, keep_default_na=False, na_values=[""], float_precision="round_trip"
        )
        for column in texts:  # bt guards them against spreadsheets
            frame[column] = frame[column].str.replace(r"^'([=+\-@\t\r])", r"\1", regex=True)
        return frame.assign(date=_times(frame["date"])) if "date" in frame else frame

    def _headlines(self) -> list[str]:
        return [self.summary["verdict"]["headline"]] if "verdict" in self.summary else []

    def _detail(self) -> str:
        return str(self.summary.get("verdict", {}).get("detail", ""))

    def _main_figures(self) -> pd.DataFrame:
        return pd.DataFrame()

    def _lists(self) -> dict[str, list[str]]:
        failed = [f"{model}: {reason.splitlines()[0]}" for model, reason in self.failed.items()]
        return {title: lines for title, lines in (("Failed", failed), ("Caveats", self.caveats)) if lines}

    def _footer(self) -> str:
        more = f".report() and .warnings ({len(self.warnings)})" if self.warnings else ".report()"
        return f"For more, see {more}. The files are in {self.path}"

    def __repr__(self) -> str:
        parts = ["\n".join(textwrap.fill(line, 100) for line in self.verdict.splitlines())]
        for title, lines in self._lists().items():
            items = (textwrap.fill(line, 100, initial_indent="  - ", subsequent_indent="    ") for line in lines)
            parts.append("\n".join([title, *items]))
        if len(figures := self._main_figures()):
            parts.append(figures.to_string(float_format="{:.3f}".format, na_rep="-"))
        return "\n\n".join(filter(None, [*parts, self._footer()]))

    def _repr_html_(self) -> str:
        parts = [f"<p><b>{html.escape(line)}</b></p>" for line in self._headlines()]
        parts.append(f"<p>{html.escape(self._detail())}</p>")
        for title, lines in self._lists().items():
            items = "".join(f"<li>{html.escape(line)}</li>" for line in lines)
            parts.append(f"<p><b>{title}</b></p><ul>{items}</ul>")
        if len(figures := self._main_figures()):
            parts.append(figures.to_html(float_format="{:.3f}".format, na_rep="-"))
        # The classes keep MathJax from taking a formula's dollar signs for mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}<p>{html.escape(self._footer())}</p></div>'


class Run(Result):
    """A backtest."""

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """A row for each model, and a column for each of its keys in summary.json, such as `portfolio.sharpe`."""
        models = self.summary["models"] or {}
        return pd.json_normalize(list(models.values())).set_axis(pd.Index(list(models), name="model"))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """By date and symbol: the `fold`, the `label`, its `return`, and each model's score."""
        return read_parquet(self._file("predictions.parquet"))

    @cached_property
    def equity(self) -> pd.DataFrame:
        """Each model's account at each close, after costs."""
        long = self._csv("equity.csv", "model")
        return long.pivot(index="date", columns="model", values="equity").reindex(columns=long["model"].unique())

    @cached_property
    def trades(self) -> pd.DataFrame:
        """Each fill's date, model, symbol, shares, price and cost."""
        return self._csv("trades.csv", "model", "symbol")

    @cached_property
    def repairs(self) -> pd.DataFrame:
        """Every change that cleaning made to the prices."""
        return self._csv("repairs.csv", "symbol") if self._file("repairs.csv").exists() else pd.DataFrame()

    def _main_figures(self) -> pd.DataFrame:
        account = ["cagr", "sharpe", "max_drawdown", "alpha", "turnover", "break_even_bps"]
        keys = ["ic", "rank_ic", "evidence.skill_z", *(f"portfolio.{key}" for key in account)]
        figures = self.metrics.reindex(columns=keys).rename(columns=lambda key: key.split(".")[-1])
        benchmark = pd.DataFrame([self.summary.get("benchmark") or {}], ["(benchmark)"], figures.columns)
        return pd.concat([figures.astype(float), benchmark.astype(float)])


class Comparison(Result):
    """One recipe on several markets."""

    @cached_property
    def markets(self) -> dict[str, Run]:
        """Each market's own run."""
        folders = (read_folder(summary.parent) for summary in self._file(".").glob("*/summary.json"))
        runs = {run.summary["data"]["name"]: run for run in folders if isinstance(run, Run)}
        return {name: runs[name] for name in self.summary["markets"]}

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """By market and model, on the dates that all the tests cover."""
        rows = pd.json_normalize(self.summary["rows"] or [])
        return rows.set_index(["market", "model"]) if len(rows) else rows

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Paired tests of each model between each two markets."""
        return pd.json_normalize(self.summary["differences"] or [])

    @cached_property
    def transfers(self) -> pd.DataFrame:
        return pd.json_normalize(self.summary.get("transfers", []))

    def _headlines(self) -> list[str]:
        return [f"{name}: {summary['verdict']['headline']}" for name, summary in self.summary["markets"].items()]

    def _main_figures(self) -> pd.DataFrame:
        keys = ["auc.value", "mean_bps.value", "sharpe.value", "cagr", "break_even_bps"]
        return self.metrics.reindex(columns=keys).astype(float).rename(columns=lambda key: key.split(".")[0])


class FactorStudy(Result):
    """How well each factor foretold returns."""

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """factors.csv, which has a row for each factor, horizon and variant."""
        return self._csv("factors.csv", "factor", "cluster", "within").set_index(["factor", "horizon"])

    def _main_figures(self) -> pd.DataFrame:
        keys = ["finding", "within", "ic", "rank_ic", "spread_bps", "turnover", "break_even_bps", "p_holm"]
        # A finding is the factor's, so it is shown only beside the test that it rests on.
        clearest = self.metrics.sort_values("p", kind="stable").groupby("factor").head(1)
        return clearest.head(_MOST_ROWS)[keys].dropna(axis=1, how="all")
