"""All that the author of a candlebench plugin imports. Import it before NumPy."""

from . import _startup  # noqa: F401  It must run before the libraries are loaded.
from ._estimator import estimator
from ._model import Definition, Epoch, Exhibit, Fitted, InputError, Model, Scorer, Training, define
from ._params import param
from ._samples import Examples, Layout, Samples
from ._serve import serve
from ._strategy import Account, Day, Strategy, StrategyDefinition, Traits, Weights, define_strategy

__all__ = [
    "Account",
    "Day",
    "Definition",
    "Epoch",
    "Examples",
    "Exhibit",
    "Fitted",
    "InputError",
    "Layout",
    "Model",
    "Samples",
    "Scorer",
    "Strategy",
    "StrategyDefinition",
    "Training",
    "Traits",
    "Weights",
    "define",
    "define_strategy",
    "estimator",
    "param",
    "serve",
]
