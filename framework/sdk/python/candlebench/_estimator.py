"""Makes a model of any estimator in scikit-learn's style."""

import copy
import inspect
import json
import math
import pickle
import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _params
from . import plugin_pb2 as pb
from ._model import Definition, Exhibit, Fitted, Model, Scorer, Training
from ._samples import Samples

# These come from the job, or mean something else in a config.
_RESERVED = ("random_state", "n_jobs", "use", "seeds", "train_samples", "features", "output")


def estimator(
    name: str,
    prototype: Any,
    help: str = "",
    *,
    independent: bool = True,
    train_samples: int = 0,
    caveat: str = "",
    threaded: bool = False,
    missing: bool | None = None,
    weighted: bool | None = None,
) -> Definition:
    """Declare a model that fits a copy of an unfitted estimator to `Samples.features`.

    A classifier learns the classes and gives P(up). Anything else learns and gives returns. The estimator's
    simple parameters become the model's. The options are those of `define`. Unless they are given,
    `missing` and `weighted` follow from what the estimator says that it takes.
    """
    if isinstance(prototype, type):
        raise TypeError(f"model {name}: pass an instance, such as {prototype.__name__}(), not the class")
    settings, classifies = _settings(prototype), _is_classifier(prototype)
    params = {key: declared for key in settings if (declared := _declare(prototype, key)) is not None}
    missing = _allows_nan(prototype) if missing is None else missing
    weighted = _takes_weights(prototype) if weighted is None else weighted

    def new(given: dict[str, Any]) -> Model:
        _params.refuse_unknown(given, params)
        changes = {key: _read(params[key].kind, value) for key, value in given.items() if value != settings[key]}
        built = copy.deepcopy(prototype)
        if changes:
            built.set_params(**changes)
        for key in changes:
            # scikit-learn would refuse a bad value only in fit, after other models may have trained for hours.
            owner, _ = _owner(built, key)
            if hasattr(owner, "_parameter_constraints"):
                owner._validate_params()
        return _Estimator(built, classifies, weighted)

    info = pb.ModelInfo(
        name=name,
        help=help or type(prototype).__name__,
        params=params.values(),
        output="probability" if classifies else "return",
        independent=independent,
        train_samples=train_samples,
        caveat=caveat,
        missing=missing,
        weighted=weighted,
    )
    return Definition(info, new, threaded)


def _settings(estimator: Any) -> dict[str, Any]:
    """Return an estimator's parameters, with those of its parts as PART__NAME."""
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}


def _owner(estimator: Any, key: str) -> tuple[Any, str]:
    """Return the part that a parameter belongs to, and its name there."""
    path, _, name = key.rpartition("__")
    return _settings(estimator).get(path, estimator), name


def _is_classifier(estimator: Any) -> bool:
    if hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function"):
        return True
    if hasattr(estimator, "__sklearn_tags__"):
        return bool(estimator.__sklearn_tags__().estimator_type == "classifier")
    return getattr(estimator, "_estimator_type", None) == "classifier"


def _allows_nan(estimator: Any) -> bool:
    """Say whether NaN gets through the estimator, or through a pipeline as far as an imputer."""
    if hasattr(estimator, "steps"):
        for _, step in estimator.steps:
            if type(step).__module__.startswith("sklearn.impute"):
                return _allows_nan(step)
            if step not in (None, "passthrough") and not _allows_nan(step):
                return False
        return True
    # Tags are optional, and a mixin without its base class raises for them.
    with suppress(AttributeError):
        return bool(estimator.__sklearn_tags__().input_tags.allow_nan)
    return False


def _last_step(estimator: Any) -> tuple[Any, str]:
    """Return the part of a pipeline that predicts, and the prefix that routes an argument of fit to it."""
    if not hasattr(estimator, "steps"):
        return estimator, ""
    name, step = estimator.steps[-1]
    last, prefix = _last_step(step)
    return last, f"{name}__{prefix}"


def _takes_weights(estimator: Any) -> bool:
    return "sample_weight" in inspect.signature(_last_step(estimator)[0].fit).parameters


def _declare(estimator: Any, key: str) -> pb.Param | None:
    owner, name = _owner(estimator, key)
    value = _settings(estimator)[key]
    value = value.item() if isinstance(value, np.generic) else value
    kind = "string" if value is None else _params.KINDS.get(type(value))
    if kind is None or name in _RESERVED or (kind == "float" and not math.isfinite(value)):
        return None
    # Ridge(alpha=1) does not mean that alpha must be whole.
    usual = inspect.signature(type(owner)).parameters.get(name)
    if kind == "int" and usual and isinstance(usual.default, float):
        kind = "float"
    declared = pb.Param(name=key, help=f"{name} of {type(owner).__name__}", kind=kind)
    _params.set_default(declared, value)
    return declared


def _read(kind: str, value: Any) -> Any:
    """Read text as JSON if it is that, since a parameter that is None or a word often takes a number too."""
    if kind == "string":
        with suppress(ValueError):
            return None if value == "None" else json.loads(value)
    return float(value) if kind == "float" else value


def _exhibits(fitted: Any, width: int) -> list[Exhibit]:
    """Return importances or weights, if the estimator has one for each value of a window."""
    # A missing attribute may raise anything, and no picture is worth a fit.
    with suppress(Exception):
        if hasattr(fitted, "steps"):
            # Steps such as PCA make features of their own, which have no place in the window.
            names = [f"x{i}" for i in range(width)]
            if len(fitted) > 1 and list(fitted[:-1].get_feature_names_out(names)) != names:
                return []
            return _exhibits(fitted[-1], width)
        if hasattr(fitted, "feature_importances_"):
            return [Exhibit("importance", "importance", np.maximum(fitted.feature_importances_, 0).reshape(width))]
        return [Exhibit("weights", "filter", np.asarray(fitted.coef_, np.float64).reshape(width))]
    return []


@dataclass
class _Estimator(Model):
    prototype: Any
    classifies: bool
    weighted: bool

    def fit(self, data: Training) -> Fitted:
        if self.classifies and len(np.unique(data.train.classes)) < 2:
            return Fitted(b"", notes=["the training examples are all of one class, so every score is neutral"])
        fitted = copy.deepcopy(self.prototype)
        seeds = np.random.default_rng(data.seed)
        for key, value in sorted(_settings(fitted).items()):
            owner, name = _owner(fitted, key)
            if name == "random_state":
                fitted.set_params(**{key: int(seeds.integers(2**31))})
            # None means one thread to scikit-learn, but every core to LightGBM and XGBoost.
            elif name == "n_jobs" and (value or data.threads > 1 or not type(owner).__module__.startswith("sklearn.")):
                fitted.set_params(**{key: data.threads})
        outcomes = np.array(data.train.classes if self.classifies else data.train.returns)
        options = {}
        if self.weighted and data.train.weights is not None:
            options[_last_step(fitted)[1] + "sample_weight"] = np.array(data.train.weights)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            fitted.fit(data.train.features(), outcomes, **options)
        notes = dict.fromkeys(str(warning.message).strip().partition("\n")[0] for warning in caught)
        return Fitted(pickle.dumps(fitted), notes=list(notes), exhibits=_exhibits(fitted, data.train.layout.width))

    def load(self, state: bytes) -> Scorer:
        if not state:
            return lambda samples: np.full(len(samples), 0.5)
        fitted = pickle.loads(state)

        def score(samples: Samples) -> ArrayLike:
            features = samples.features()
            if hasattr(fitted, "predict_proba"):
                # Rounding can carry a sum of shares just past 1.
                return np.asarray(np.clip(fitted.predict_proba(features), 0, 1))[:, 1]
            if hasattr(fitted, "decision_function"):
                # Unlike the logistic function, this keeps large margins apart.
                margin = np.asarray(fitted.decision_function(features), np.float64)
                return np.asarray(0.5 + 0.5 * margin / (1 + np.abs(margin)))
            return np.asarray(fitted.predict(features))

        return score
