"""Models, most of them faulty, that the Go tests run through the real host."""

import os
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass

import candlebench as cb
import numpy as np
import threadpoolctl

print("a line before the handshake, and half of another", end="")


@dataclass
class Weigh(cb.Model):
    """Weighs each value by its place, and adds the symbol, the day and the last byte of the state."""

    def fit(self, data):
        print("fitting")
        data.progress(0.5)
        pools = sorted({pool["num_threads"] for pool in threadpoolctl.threadpool_info()})
        seen = f"{data.seed} {data.boundary} {data.train.classes.sum()} {len(data.validation)} {data.threads} {pools}"
        return cb.Fitted(data.train.returns.tobytes() * 100 + b"\x07", 3, [cb.Epoch(1, 2)], [seen])

    def load(self, state):
        def score(samples):
            days = samples.times.astype("M8[D]").astype(int)
            return samples.features() @ np.arange(1.0, samples.layout.width + 1) + samples.symbols + days + state[-1]

        return score


@dataclass
class Details(cb.Model):
    """Notes its weights, and scores by the number in a name, a sector and a size."""

    def fit(self, data):
        return cb.Fitted(b"", notes=[f"{data.train.weights} {data.validation.weights} {data.train.names}"])

    def load(self, state):
        def score(samples):
            sectors = [-1 if text is None else int(text[1:]) for text in samples.extras["sector"]]
            names = [int(name[1:]) for name in samples.names]
            return 1000 * np.array(names) + 10 * np.array(sectors) + np.nan_to_num(samples.extras["size"], nan=2)

        return score


@dataclass
class Rank(cb.Model):
    """Ranks a date's stocks by their last candle's shadows."""

    def fit(self, data):
        return cb.Fitted(b"")

    def load(self, state):
        def score(samples):
            assert len(set(samples.times)) == 1
            shadows = samples.windows()[:, -1] @ [1, -1, -1, 1]
            return shadows.argsort().argsort() - (len(samples) - 1) / 2

        return score


@dataclass
class Tide(cb.Model):
    """Regresses returns on each stock's shadows times the mean of its date's."""

    def signal(self, date):
        shadows = date.windows()[:, -1] @ [1, -1, -1, 1]
        return shadows * np.sign(shadows.mean())

    def fit(self, data):
        signal = np.concatenate([self.signal(date) for date in data.train.dates()])
        known = data.train.labelled
        slope = np.polyfit(signal[known], data.train.returns[known], 1)[0]
        return cb.Fitted(slope.tobytes(), notes=[f"{len(known) - known.sum()} had no outcome"])

    def load(self, state):
        return lambda date: np.frombuffer(state)[0] * self.signal(date)


@dataclass
class Show(Rank):
    """Exhibits the numbers from 0, in a shape."""

    bars: int = 2
    columns: int = 3

    def fit(self, data):
        values = np.arange(self.bars * self.columns).reshape(self.bars, self.columns)
        alone = cb.Exhibit("b", "importance", [1], ["x"])
        return cb.Fitted(b"odd", exhibits=[cb.Exhibit("a", "filter", values), alone])


@dataclass
class Faulty(cb.Model):
    fault: str = cb.param(choices=["layout", "raise", "exit", "input", "crash", "state", "nan", "count", "hang"])
    port: int = 0

    def check(self, layout):
        if self.fault == "layout":
            raise ValueError(f"a window of {layout.window} will not do")

    def fit(self, data):
        match self.fault:
            case "raise":
                raise KeyError("on purpose")
            case "exit":
                sys.exit(3)
            case "input":
                input()
            case "crash":
                print("last words", file=sys.stderr)
                os._exit(9)
            case "state":
                return b""
            case "hang":
                self.hang()
        return cb.Fitted(b"")

    def load(self, state):
        return lambda samples: np.full(len(samples), np.nan) if self.fault == "nan" else np.zeros((len(samples), 2))

    def hang(self):
        """Share a connection to the test with a child, and then hold the interpreter's lock."""
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            subprocess.Popen(["sleep", "120"], pass_fds=[connection.fileno()])
            signal.alarm(120)
            connection.send(b".")
            sum(range(10**15))


cb.serve(
    cb.define("bulk", "", Weigh, output="return", independent=True, threaded=True),
    cb.define("dated", "", Weigh, output="return"),
    cb.define("details", "", Details, output="return", independent=True, missing=True, weighted=True),
    cb.define("details-dated", "", Details, output="return"),
    cb.define("rank", "", Rank, output="return", unthresholded=True, caveat="Ranks are rough."),
    cb.define("tide", "", Tide, output="return", whole_dates=True),
    cb.define("show", "", Show),
    cb.define("faulty", "", Faulty),
)
