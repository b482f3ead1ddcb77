"""What the client's tests share. They run the real bt."""

import importlib.util
import os
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

import candlebench as cb
import numpy as np

TESTS = Path(__file__).resolve().parent


def skip_outside_ci(reason):
    raise RuntimeError(reason) if os.environ.get("CI") == "true" else unittest.SkipTest(reason)


if not all(map(importlib.util.find_spec, ["pandas", "pyarrow"])):
    skip_outside_ci("the client needs pandas and pyarrow")

import pandas as pd  # noqa: E402
from candlebench.client._process import find_bt  # noqa: E402

try:
    BT = os.path.abspath(find_bt())
except cb.RunError as error:
    skip_outside_ci(str(error))

RULE = {"models": {"rule": {"use": "formula", "score": "-Return($close, 2)"}}}
FIELDS = ["open", "high", "low", "close", "volume"]


def make_prices(symbols=("AAA", "LOW", "NA"), days=60, seed=1):
    """Return a long frame, in order of date and symbol."""
    random = np.random.default_rng(seed)
    shape = (days, len(symbols))
    close = 50 * np.exp(random.normal(0, 0.01, shape).cumsum(axis=0))
    start = close * np.exp(random.normal(0, 0.005, shape))
    high = np.maximum(start, close) * (1 + random.uniform(0, 0.01, shape))
    low = np.minimum(start, close) * (1 - random.uniform(0, 0.01, shape))
    values = [start, high, low, close, random.integers(10**6, 10**7, shape)]
    rows = pd.MultiIndex.from_product([pd.bdate_range("2020-01-06", periods=days), symbols], names=["date", "symbol"])
    return pd.DataFrame({name: v.ravel() for name, v in zip(FIELDS, values, strict=True)}, rows).reset_index()


def plugin(file):
    return {"plugins": {"py": {"command": ["python3", str(TESTS / file)]}}}


class ClientCase(unittest.TestCase):
    """Works in a folder of its own, with its own cache and record, and keeps the warnings in `warned`."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        self.folder = Path.cwd()
        own = {
            "BT_CACHE": str(self.folder / "cache"),
            "BT_RECORD": str(self.folder / "record"),
            "CANDLEBENCH_BT": BT,
            "PYTHONPATH": str(TESTS.parent),
        }
        self.enter(mock.patch.dict(os.environ, own))
        self.warned = self.enter(warnings.catch_warnings(record=True))
        warnings.simplefilter("error")
        warnings.simplefilter("always", cb.RunWarning)

    def enter(self, context):
        entered = context.__enter__()
        self.addCleanup(context.__exit__, None, None, None)
        return entered

    def warnings(self):
        return "\n".join(str(warning.message) for warning in self.warned)
