"""Runs `bt` from Python, with DataFrames going in and coming out. `candlebench` offers all these names too."""

try:
    import pandas  # noqa: F401
    import pyarrow  # noqa: F401
except ImportError as error:
    raise ImportError(f"{error}; to run backtests from Python, install pandas and pyarrow") from error

from ._commands import compare, factors, features, load, run, runs, samples, starters
from ._fold import Fold
from ._process import RunError, RunWarning
from ._report import Report
from ._results import Comparison, FactorStudy, Result, Run

__all__ = [
    "Comparison",
    "FactorStudy",
    "Fold",
    "Report",
    "Result",
    "Run",
    "RunError",
    "RunWarning",
    "compare",
    "factors",
    "features",
    "load",
    "run",
    "runs",
    "samples",
    "starters",
]
