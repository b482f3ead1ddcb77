"""Run backtests from Python, and write models and strategies for them. In a plugin, import it before NumPy."""

from typing import TYPE_CHECKING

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

# The client needs pandas, which a plugin may lack and should not wait for. So it is loaded when it is first used, and
# is left out of __all__.
if TYPE_CHECKING:
    from .client import *  # noqa: F403
else:
    _CLIENT = (
        *("run", "compare", "factors", "features", "samples", "load", "runs", "starters"),
        *("Result", "Run", "Comparison", "FactorStudy", "Report", "Fold", "RunError", "RunWarning"),
    )

    def __getattr__(name: str) -> object:
        if name not in _CLIENT:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import client

        return getattr(client, name)

    def __dir__() -> list[str]:
        return [*__all__, *_CLIENT]
