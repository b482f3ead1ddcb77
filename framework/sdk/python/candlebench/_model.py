"""What a model is, and how a plugin offers one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike

from . import _params
from . import plugin_pb2 as pb
from ._samples import Examples, Layout, Samples

Scorer = Callable[[Samples], ArrayLike]
"""A fitted model. It gives one score a sample: P(up), or a return if the model's output says so."""


class InputError(ValueError):
    """A fault in the user's config or data. It is reported with no traceback."""


@dataclass(frozen=True)
class Training:
    """All that a model may learn from."""

    train: Examples
    validation: Examples
    """Later than `train`. It may be empty."""
    boundary: float = 0.0
    """The return above which an example's class is up."""
    seed: int = 0
    """The only source of randomness that a model may use. It has 64 bits."""
    threads: int = 1
    """The most threads to keep busy."""
    progress: Callable[[float], None] = lambda done: None
    """Reports the share of the fit that is done."""


class Epoch(NamedTuple):
    """One pass over the training examples."""

    train_loss: float
    validation_loss: float = float("nan")


@dataclass(frozen=True)
class Exhibit:
    """Something that a model learned, for the report to draw."""

    name: str
    kind: Literal["filter", "importance"]
    """A filter has signed weights. An importance has sizes, none negative."""
    values: ArrayLike
    """A row for each bar, oldest first, and a column for each channel. It may be flattened."""
    channels: Sequence[str] = ()
    """By default, those of the samples."""


@dataclass(frozen=True)
class Fitted:
    """The result of a fit."""

    state: bytes
    parameters: int = 0
    """How many numbers were learned."""
    epochs: Sequence[Epoch] = ()
    notes: Sequence[str] = ()
    """Warnings for the user."""
    exhibits: Sequence[Exhibit] = ()


class Model(ABC):
    """A way to predict, with its parameters set. It holds no fitted state."""

    @abstractmethod
    def fit(self, data: Training) -> Fitted:
        """Learn. The same data must give the same result."""

    @abstractmethod
    def load(self, state: bytes) -> Scorer:
        """Read back what `fit` returned, perhaps in another process."""

    def check(self, layout: Layout) -> None:  # noqa: B027
        """Raise ValueError to refuse a window or channels, before anything is trained."""


@dataclass(frozen=True)
class Definition:
    """A model as a plugin offers it."""

    info: pb.ModelInfo
    new: Callable[[dict[str, Any]], Model]
    """Builds the model from parameters; those left out keep their defaults."""
    threaded: bool


def define(
    name: str,
    help: str,
    model: type[Model],
    *,
    independent: bool = False,
    output: Literal["probability", "return"] = "probability",
    unthresholded: bool = False,
    train_samples: int = 0,
    caveat: str = "",
    threaded: bool = False,
    missing: bool = False,
    weighted: bool = False,
    whole_dates: bool = False,
) -> Definition:
    """Declare a model: a dataclass whose fields are its parameters.

    independent: a score depends only on its own sample and the fitted state, and no job affects another.
    output: "return" makes scores predicted returns or ranks, neutral at 0. A parameter named output overrides it.
    unthresholded: every score that is not neutral is a call.
    train_samples: the default size of the training subsample; 0 for all.
    caveat: a sentence for the caveats of every run that uses the model.
    threaded: results are the same on any number of threads, so the model may have more than one.
    missing: the model can take NaN among its inputs. Any other is given 0 in its place.
    weighted: the model uses its examples' weights. Any other is given examples that are drawn by their weights.
    whole_dates: the model looks at a date's samples together, so it is given all of them, labelled or not.
    """
    if "__dataclass_fields__" not in vars(model):
        raise TypeError(f"model {name}: put @dataclass above the class, and pass the class, not an instance")
    if output not in ("probability", "return"):
        raise ValueError(f'model {name}: output is {output!r}; it must be "probability" or "return"')
    info = pb.ModelInfo(
        name=name,
        help=help,
        params=_params.declare(model),
        output=output,
        independent=independent,
        unthresholded=unthresholded,
        train_samples=train_samples,
        caveat=caveat,
        missing=missing,
        weighted=weighted,
        whole_dates=whole_dates,
    )
    return Definition(info, lambda given: _params.convert(model, given), threaded)
