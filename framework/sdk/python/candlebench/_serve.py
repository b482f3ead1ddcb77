"""The plugin's process: its socket, its handshake and its end."""

import io
import os
import subprocess
import sys
import urllib.parse
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, NoReturn, TypeVar

import grpc

from . import plugin_pb2 as pb
from ._family import Family
from ._model import Definition
from ._startup import IS_PLUGIN
from ._strategy import StrategyDefinition
from ._wire import CHUNK

_VERSION = 1
# A fixed flow-control window stops the pings with which gRPC sizes its own.
_OPTIONS = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 4 * CHUNK)]
# Waits for standard input to close, then ends the plugin ($1), removes its folder ($2) and ends its children.
_WATCHDOG = 'read -r _; kill -s KILL "$1"; rm -rf -- "$2"; kill -s KILL -- "-$1"'

_T = TypeVar("_T")


def serve(*definitions: Definition | StrategyDefinition) -> NoReturn:
    """Offer models and strategies to the host that started this process. It is a plugin's whole main."""
    family = Family(definitions)
    if not IS_PLUGIN:
        sys.exit("This program is a candlebench plugin. Name it under plugins: in a config, and bt will start it.")
    if os.name == "nt":
        sys.exit("Python plugins do not run on Windows itself. Run bt and the plugin under WSL.")
    folder = os.environ["PLUGIN_UNIX_SOCKET_DIR"]
    _watchdog = _die_with_host(folder)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A plugin ends by being killed, which would lose whatever lay in a buffer.
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    main = _MainThread()
    socket = os.path.join(folder, "socket")
    server = grpc.server(ThreadPoolExecutor(2), [_handler(family, main)], options=_OPTIONS)
    server.add_insecure_port("unix:" + urllib.parse.quote(os.fsencode(socket)))
    server.start()
    os.write(1, os.fsencode(f"\n1|{_VERSION}|unix|{socket}|grpc|\n"))
    main.work()


def _die_with_host(folder: str) -> "subprocess.Popen[bytes]":
    """Hand standard input, which closes however the host ends, to a watchdog.

    That is a process, since a thread could not run while a model's native code held the interpreter's lock.
    """
    command = ["/bin/sh", "-c", _WATCHDOG, "candlebench-watchdog", str(os.getpid()), folder]
    watchdog = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)  # A model that asks for input must not wait for ever.
    return watchdog


class _MainThread:
    """Runs models where a script would run them: signal handlers and process pools need that."""

    def __init__(self) -> None:
        self._tasks: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()

    def submit(self, task: Callable[[], _T]) -> Future[_T]:
        future: Future[_T] = Future()
        self._tasks.put((task, future))
        return future

    def work(self) -> NoReturn:
        while True:
            task, future = self._tasks.get()
            try:
                future.set_result(task())
            except Exception as error:
                future.set_exception(error)


def _handler(family: Family, main: _MainThread) -> Any:
    def describe(_request: pb.DescribeRequest, _context: object) -> pb.DescribeReply:
        return family.describe()

    def check(request: pb.CheckRequest, _context: object) -> pb.CheckReply:
        return main.submit(lambda: family.check(request)).result()

    def run(frames: Iterator[pb.Frame], _context: object) -> Iterator[pb.Frame]:
        replies: SimpleQueue[Iterator[pb.Frame] | None] = SimpleQueue()
        done = main.submit(lambda: family.run(frames, replies.put))
        done.add_done_callback(lambda _: replies.put(None))
        while reply := replies.get():
            yield from reply
        done.result()

    unary, stream = grpc.unary_unary_rpc_method_handler, grpc.stream_stream_rpc_method_handler
    methods = {
        "Describe": unary(describe, pb.DescribeRequest.FromString, pb.DescribeReply.SerializeToString),
        "Check": unary(check, pb.CheckRequest.FromString, pb.CheckReply.SerializeToString),
        "Run": stream(run, pb.Frame.FromString, pb.Frame.SerializeToString),
    }
    return grpc.method_handlers_generic_handler("candlebench.v1.Family", methods)
