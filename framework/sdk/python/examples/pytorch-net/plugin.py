"""A small PyTorch net with early stopping. The SDK seeds PyTorch and keeps it on one thread, so fits repeat."""

import io
import math
from dataclasses import dataclass

import candlebench as cb
import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy


@dataclass
class Net(cb.Model):
    hidden: list[int] = cb.param([32, 16], "the width of each hidden layer", min=1)
    epochs: int = cb.param(20, "the most passes over the training examples", min=1)
    patience: int = cb.param(3, "stop after this many epochs that do not improve the validation loss", min=1)
    batch: int = cb.param(256, "examples in a step", min=1)
    rate: float = cb.param(0.003, "Adam's learning rate", above=0)

    def build(self, width: int) -> nn.Module:
        layers: list[nn.Module] = []
        for units in self.hidden:
            layers += [nn.Linear(width, units), nn.ReLU()]
            width = units
        return nn.Sequential(*layers, nn.Linear(width, 1), nn.Flatten(0))

    def fit(self, data: cb.Training) -> cb.Fitted:
        net, random = self.build(data.train.layout.width), np.random.default_rng(data.seed)
        optimiser = torch.optim.Adam(net.parameters(), self.rate)
        epochs: list[cb.Epoch] = []
        state, best = b"", 0
        while len(epochs) < self.epochs and len(epochs) - best <= self.patience:
            total = 0.0
            for batch in data.train[random.permutation(len(data.train))].batches(self.batch):
                optimiser.zero_grad()
                batch_loss = loss(net, batch)
                torch.autograd.backward(batch_loss)
                optimiser.step()
                total += batch_loss.item() * len(batch)
            epochs.append(cb.Epoch(total / len(data.train), mean_loss(net, data.validation)))
            # Without validation examples the loss is NaN, and the last epoch is kept.
            if not epochs[-1].validation_loss > epochs[best].validation_loss:
                state, best = save(net, data.train.layout.width), len(epochs) - 1
            data.progress(len(epochs) / self.epochs)
        return cb.Fitted(state, parameters=sum(weights.numel() for weights in net.parameters()), epochs=epochs)

    def load(self, state: bytes) -> cb.Scorer:
        width, weights = torch.load(io.BytesIO(state), weights_only=True)
        net = self.build(width).requires_grad_(False)
        net.load_state_dict(weights)
        return lambda samples: net(torch.from_numpy(samples.features())).double().sigmoid().numpy()


def loss(net: nn.Module, examples: cb.Examples) -> torch.Tensor:
    return cross_entropy(
        net(torch.from_numpy(examples.features())), torch.tensor(examples.classes, dtype=torch.float32)
    )


def mean_loss(net: nn.Module, examples: cb.Examples) -> float:
    if not len(examples):
        return math.nan
    with torch.no_grad():
        return sum(loss(net, batch).item() * len(batch) for batch in examples.batches()) / len(examples)


def save(net: nn.Module, width: int) -> bytes:
    file = io.BytesIO()
    torch.save((width, net.state_dict()), file)
    return file.getvalue()


if __name__ == "__main__":
    cb.serve(cb.define("net", "a dense net with early stopping", Net, independent=True))
