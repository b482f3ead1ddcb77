"""Starts bt, follows its events, and turns its failures into exceptions."""

import errno
import json
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from .._model import InputError
from ._progress import Display, Progress, display_for

_BAD_INPUT = 2
# How long bt may take to stop its plugins. If it is killed instead, they end themselves.
_SECONDS_TO_STOP = 2


class RunError(RuntimeError):
    """A failure of bt or of a model. A fault in the config or the data is an InputError instead."""


class RunWarning(UserWarning):
    """Something that bt warned of."""


@dataclass
class Outcome:
    """How a command ended."""

    status: int = 0
    output: str = ""
    message: str = ""
    """What bt said last, if it failed."""
    saved: Path | None = None

    def check(self) -> "Outcome":
        if self.status == _BAD_INPUT and self.message.startswith("bt: "):  # A crash of Go has this status too.
            raise InputError(self.message.removeprefix("bt: "))
        if self.status:
            raise RunError(self.message.removeprefix("bt: ") or f"bt ended with the status {self.status}")
        return self


def find_bt() -> str:
    """Prefer the program that CANDLEBENCH_BT names, then the one that came in the wheel, then one on PATH."""
    if chosen := os.environ.get("CANDLEBENCH_BT"):
        if not shutil.which(chosen):
            raise RunError(f"CANDLEBENCH_BT is {chosen!r}, which is not a program; correct it or unset it")
        return chosen
    for wheel in metadata.distributions(name="candlebench"):
        for file in wheel.files or ():
            if file.name in ("bt", "bt.exe") and os.path.isfile(file.locate()):
                return os.path.normpath(file.locate())
    if found := shutil.which("bt", path=_environment()["PATH"]):
        return found
    raise RunError("bt was not found; install candlebench's wheel, put bt on PATH, or name it in CANDLEBENCH_BT")


def _environment() -> dict[str, str]:
    """Put this interpreter first, so that a plugin's python3 has its packages even if they are not activated."""
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])
    return {**os.environ, "PATH": path}


def warn(message: str) -> None:
    # With no registry it is shown every time, and with no file there is no line of ours to quote.
    warnings.warn_explicit(message, RunWarning, "<bt>", 0, module="candlebench")


def call(arguments: Sequence[str], progress: Progress = False, reword: Callable[[str], str] = str) -> Outcome:
    """Run bt to its end. `reword` is applied to all that it says."""
    outcome = Outcome()
    with tempfile.TemporaryFile() as output, closing(display_for(progress)) as display:
        process = _start(arguments, output.fileno())
        assert process.stderr is not None
        try:
            plain = []
            for line in process.stderr:
                if line.startswith('{"event":'):
                    _follow(json.loads(line), display, outcome, reword)
                else:
                    plain.append(line)
            outcome.status = process.wait()
        finally:
            _stop(process)
        output.seek(0)
        outcome.output = output.read().decode(errors="replace")
    error_at = next((i for i, line in enumerate(plain) if line.startswith("bt: ")), 0)
    outcome.message = reword("".join(plain[error_at:]).strip())
    return outcome


def _start(arguments: Sequence[str], output: int) -> "subprocess.Popen[str]":
    try:
        return subprocess.Popen(
            [find_bt(), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            env=_environment(),
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        if error.errno == errno.E2BIG:
            raise InputError("a dict is too large for a command line; split it, or save it as a file") from error
        raise


def _follow(event: dict[str, Any], display: Display, outcome: Outcome, reword: Callable[[str], str]) -> None:
    text = reword(event["text"])
    match event["event"]:
        case "stage" | "progress":
            display.show(text, event.get("done", 0.0), event.get("seconds_left"))
        case "warning":
            display.make_room()
            warn(text)
        case "log":
            display.make_room()
            print(f"{event['source']}: {text}", file=sys.stderr)
        case "saved":
            outcome.saved = Path(event["text"]).absolute()


def _stop(process: "subprocess.Popen[str]") -> None:
    """End bt if it is still running, as after a KeyboardInterrupt."""
    with process:
        try:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=_SECONDS_TO_STOP)
        finally:
            process.kill()
