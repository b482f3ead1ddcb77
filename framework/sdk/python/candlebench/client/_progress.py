"""Shows a run's progress in a notebook, a terminal or a log."""

import html
import shutil
import sys
from collections.abc import Callable
from datetime import timedelta
from typing import Any

Progress = bool | Callable[[str, float], object]
"""Whether to show progress, or a function to call with the stage and the share of it that is done."""


class Display:
    """Shows nothing."""

    def show(self, stage: str, done: float, seconds_left: float | None) -> None:
        """Say how far a stage has come. There is no estimate at its start."""

    def make_room(self) -> None:
        """Prepare for a line that stays."""

    def close(self) -> None:
        self.make_room()


def display_for(progress: Progress) -> Display:
    if callable(progress):
        return _Callback(progress)
    if not progress:
        return Display()
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return _Notebook(ipython.display)
    return _Terminal() if sys.stderr.isatty() else _Log()


def _estimate(done: float, seconds_left: float | None) -> str:
    if seconds_left is None:
        return f" {done:.0%}" if done else ""
    return f" {done:.0%}, about {timedelta(seconds=seconds_left)} left"


class _Callback(Display):
    def __init__(self, function: Callable[[str, float], object]) -> None:
        self._function = function

    def show(self, stage: str, done: float, seconds_left: float | None) -> None:
        self._function(stage, done)


class _Log(Display):
    def show(self, stage: str, done: float, seconds_left: float | None) -> None:
        if seconds_left is None:
            print(stage, file=sys.stderr)


class _Terminal(Display):
    def show(self, stage: str, done: float, seconds_left: float | None) -> None:
        self._redraw(stage + _estimate(done, seconds_left))

    def make_room(self) -> None:
        self._redraw("")

    def _redraw(self, line: str) -> None:
        print("\r\x1b[K" + line[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)


class _Notebook(Display):
    """Updates one output in place, which needs no widgets."""

    def __init__(self, ipython_display: Any) -> None:
        self._output = ipython_display.display({"text/plain": ""}, raw=True, display_id=True)

    def show(self, stage: str, done: float, seconds_left: float | None) -> None:
        text = stage + _estimate(done, seconds_left)
        bar = f'<progress value="{done:.3f}"></progress>' if done else "<progress></progress>"
        self._output.update({"text/plain": text, "text/html": f"{bar} {html.escape(text)}"}, raw=True)

    def close(self) -> None:
        self._output.update({"text/plain": "", "text/html": ""}, raw=True)
