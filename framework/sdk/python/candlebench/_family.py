"""Answers the host's calls by running models and strategies."""

import json
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from . import plugin_pb2 as pb
from ._libraries import limit_threads, seed_globals
from ._model import Definition, Exhibit, Fitted, InputError, Model, Scorer, Training
from ._samples import Samples
from ._simulation import Simulation
from ._strategy import StrategyDefinition
from ._wire import Glossary, Message, RollingWindows, join, layout_of, split

Send = Callable[[Iterator[pb.Frame]], None]

_SCORE_BATCH = 1 << 16
# The least advance worth a message, so that a model may report as often as it likes.
_PROGRESS_STEP = 0.005
_MAX_TEXT = 1 << 16


@dataclass
class _Scoring:
    """One job, for as long as its call lasts."""

    model: pb.Model
    state: bytes
    scorer: Scorer | None = None
    windows: RollingWindows = field(default_factory=RollingWindows)
    glossary: Glossary = field(default_factory=Glossary)


class Family:
    def __init__(self, definitions: Sequence[Definition | StrategyDefinition]) -> None:
        self._definitions = {d.info.name: d for d in definitions if not isinstance(d, StrategyDefinition)}
        self._strategies = {d.info.name: d for d in definitions if isinstance(d, StrategyDefinition)}
        if len(self._definitions) + len(self._strategies) < len(definitions):
            raise ValueError("two models, or two strategies, have the same name")

    def describe(self) -> pb.DescribeReply:
        return pb.DescribeReply(
            maps_files=True,
            models=[definition.info for definition in self._definitions.values()],
            strategies=[definition.info for definition in self._strategies.values()],
        )

    def check(self, request: pb.CheckRequest) -> pb.CheckReply:
        reply = pb.CheckReply()
        with _reported(reply.failure), _objections():
            self._build(request.model).check(layout_of(request.layout))
        return reply

    def run(self, frames: Iterator[pb.Frame], send: Send) -> None:
        messages = join(frames)
        first = next(messages)
        kind = first.header.WhichOneof("header")
        if kind == "fit":
            for number in range(len(first.header.fit.jobs)):
                self._fit(first, number, send)
        elif kind == "load":
            jobs = [_Scoring(job.model, first.view(job.state, "u1").tobytes()) for job in first.header.load.jobs]
            for message in messages:
                self._score(message, jobs, first.header.load.threads, send)
        elif kind == "start":
            self._trade(first.header.start, messages, send)
        else:
            raise ValueError(f"a call cannot begin with {kind}")

    def _trade(self, start: pb.StartRequest, messages: Iterator[Message], send: Send) -> None:
        reply = pb.Frame()
        with _reported(reply.failure):
            if start.name not in self._strategies:
                raise InputError(f"there is no strategy named {start.name!r}")
            limit_threads(1)
            seed_globals(0)
            with _objections():
                strategy = self._strategies[start.name].new(json.loads(start.params or "{}") or {})
            Simulation(messages, send).run(strategy)
        if reply.HasField("failure"):
            send(split(reply))

    def _build(self, model: pb.Model) -> Model:
        if model.name not in self._definitions:
            raise InputError(f"there is no model named {model.name!r}")
        with _objections():
            return self._definitions[model.name].new(json.loads(model.params or "{}") or {})

    def _start(self, model: pb.Model, threads: int, seed: int) -> tuple[Model, int]:
        """Build a job's model, and give it its threads. Most libraries round differently on more than one."""
        built = self._build(model)
        threads = max(1, threads) if self._definitions[model.name].threaded else 1
        limit_threads(threads)
        seed_globals(seed)
        return built, threads

    def _fit(self, message: Message, number: int, send: Send) -> None:
        request = message.header.fit
        job = request.jobs[number]
        train = message.examples(job.train, request)
        validation = message.examples(job.validation, request)
        result = pb.Result(job=number)
        payload = b""
        began = time.perf_counter()
        with _reported(result.failure):
            model, threads = self._start(job.model, request.threads, job.seed)
            fitted = model.fit(Training(train, validation, job.boundary, job.seed, threads, _reporter(number, send)))
            if not isinstance(fitted, Fitted) or not isinstance(fitted.state, bytes):
                raise TypeError("fit must return Fitted(state), where state is bytes, as from pickle.dumps")
            result.state.count = len(fitted.state)
            result.parameters = int(fitted.parameters)
            result.epochs.extend(pb.Epoch(train_loss=float(a), validation_loss=float(b)) for a, b in fitted.epochs)
            result.notes.extend(_valid(note) for note in fitted.notes)
            exhibits = b""
            try:
                exhibits = _serialised(fitted.exhibits, train.layout.channels)
            except Exception as error:
                result.notes.append(_valid(f"No exhibit will be drawn: {error}."))
            padding = bytes(-len(fitted.state) % 8)
            result.exhibits.offset = len(fitted.state) + len(padding)
            result.exhibits.count = len(exhibits)
            payload = b"".join((fitted.state, padding, exhibits))
        result.seconds = time.perf_counter() - began
        send(split(pb.Frame(result=result), payload))

    def _score(self, message: Message, jobs: list[_Scoring], threads: int, send: Send) -> None:
        dated = message.header.HasField("advance")
        request = message.header.advance if dated else message.header.score
        for number, (job, sent) in enumerate(zip(jobs, request.jobs, strict=True)):
            samples = message.samples(sent, request, job.glossary)
            batch = _SCORE_BATCH
            if dated:
                batch = max(1, len(samples))
                samples = job.windows.advance(samples, message.view(sent.fresh, "<i4"))
            scores = np.zeros(len(samples), "<f8")
            progress = _reporter(number, send)
            result = pb.Result(job=number, scores=pb.Array(count=len(scores)))
            began = time.perf_counter()
            with _reported(result.failure):
                if job.scorer is None:
                    job.scorer = self._start(job.model, threads, 0)[0].load(job.state)
                for start in range(0, len(samples), batch):
                    scores[start : start + batch] = _scores(job.scorer, samples[start : start + batch])
                    progress((start + batch) / len(samples))
            result.seconds = time.perf_counter() - began
            send(split(pb.Frame(result=result), scores.tobytes()))


def _serialised(exhibits: Sequence[Exhibit], usual_channels: Sequence[str]) -> bytes:
    message = pb.Exhibits()
    for exhibit in exhibits:
        values = np.asarray(exhibit.values, np.float64)
        channels = list(exhibit.channels) or usual_channels
        # The host sees only the flattened values, so it could not tell that they were transposed.
        if values.shape[1:] not in ((), (len(channels),)):
            raise ValueError(f"{exhibit.name!r} has the shape {values.shape}; it must be (bars, {len(channels)})")
        message.exhibits.add(name=exhibit.name, kind=exhibit.kind, channels=channels, values=values.ravel().tolist())
    return message.SerializeToString()


def _scores(scorer: Scorer, samples: Samples) -> NDArray[np.float64]:
    scores = np.asarray(scorer(samples), np.float64)
    if scores.shape not in ((len(samples),), (len(samples), 1)):
        raise ValueError(
            f"the model gave scores of shape {scores.shape} for the {len(samples)} samples "
            f"that start on {np.datetime_as_string(samples.times[0], 'auto')}; it must give one each"
        )
    return scores.ravel()


def _reporter(job: int, send: Send) -> Callable[[float], None]:
    reported = 0.0

    def progress(done: float) -> None:
        nonlocal reported
        if reported + _PROGRESS_STEP <= done < 1:
            reported = float(done)
            send(split(pb.Frame(progress=pb.Progress(job=job, done=reported))))

    return progress


@contextmanager
def _reported(failure: pb.Failure) -> Iterator[None]:
    """Turn whatever a model raises, even by sys.exit, into a failure."""
    try:
        yield
    except InputError as error:
        failure.message, failure.input = _valid(str(error)), True
    except BaseException as error:
        summary = "".join(traceback.format_exception_only(error))
        failure.message = _valid(f"{summary}\n{traceback.format_exc().rstrip()}")


@contextmanager
def _objections() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from error


def _valid(text: str) -> str:
    """Mend text that protobuf would refuse, or that would not fit in a frame."""
    return text[:_MAX_TEXT].encode(errors="replace").decode()
