"""A model whose fit depends on all that it is given, and on NumPy's global generator."""

import hashlib
from dataclasses import dataclass

import candlebench as cb
import numpy as np


@dataclass
class Digest(cb.Model):
    penalty: float = 1.0

    def fit(self, data):
        digest = hashlib.sha256(repr((self.penalty, data.seed, data.boundary, data.threads)).encode())
        for part in (data.train, data.validation):
            for values in (part.table, part.features(), part.times, part.classes, part.returns, part.weights):
                digest.update(b"" if values is None else values.tobytes())
            digest.update(repr((list(part.names), {name: list(v) for name, v in part.extras.items()})).encode())
        x = np.nan_to_num(data.train.features().astype(np.float64))
        y = np.nan_to_num(data.train.returns) + np.random.normal(0, 0.01, len(x))  # noqa: NPY002
        weights = np.linalg.solve(x.T @ x + self.penalty * np.eye(x.shape[1]), x.T @ y)
        digest.update(weights.tobytes())
        return cb.Fitted(weights.tobytes(), notes=[digest.hexdigest()])

    def load(self, state):
        return lambda samples: (np.nan_to_num(samples.features()) * np.frombuffer(state)).sum(axis=1)


PLAIN = cb.define("plain", "", Digest, output="return", independent=True)

if __name__ == "__main__":
    cb.serve(PLAIN, cb.define("all", "", Digest, output="return", weighted=True, missing=True, whole_dates=True))
