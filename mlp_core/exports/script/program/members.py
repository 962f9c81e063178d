"""Several networks side by side."""

import numpy as np

from mlp_core.exports.script.program.losses import loss_slope, softmax
from mlp_core.exports.script.program.settings import MEMBERS
from mlp_core.exports.script.program.weights import initialise
from mlp_core.exports.script.program.with_torch import Model, make_gate, make_network


class Ensemble(Model):
    """Each member learns from its own loss. Their mistakes then differ, and average out."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.members = [Model(make_network()) for _ in range(MEMBERS)]
        for member in self.members:
            initialise(member.weights, rng)

    def learn(self, x: np.ndarray, targets: np.ndarray, rate: float) -> None:
        for member in self.members:
            member.learn(x, targets, rate)

    def outputs(self, x: np.ndarray) -> np.ndarray:
        return np.stack([member.outputs(x) for member in self.members]).mean(axis=0)


class Experts(Model):
    """For each input, a gate gives each expert's answer its share. All learn from one loss."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.members = [Model(make_network()) for _ in range(MEMBERS)]
        self.gate = Model(make_gate(self.members[0].weights["linear1.weight"].shape[1]))
        for part in [*self.members, self.gate]:
            initialise(part.weights, rng)

    def learn(self, x: np.ndarray, targets: np.ndarray, rate: float) -> None:
        answers = np.stack([member.forward(x) for member in self.members])
        shares = softmax(self.gate.forward(x)).T[..., None]
        outputs = (shares * answers).sum(axis=0)
        # An expert learns as much as it counted. Its share grows where it beat the mixture.
        deltas = shares * loss_slope(outputs, targets)
        self.gate.backward((deltas * (answers - outputs)).sum(axis=2).T)
        self.gate.update(rate)
        for member, delta in zip(self.members, deltas, strict=True):
            member.backward(delta)
            member.update(rate)

    def outputs(self, x: np.ndarray) -> np.ndarray:
        answers = np.stack([member.outputs(x) for member in self.members])
        return np.asarray((softmax(self.gate.outputs(x)).T[..., None] * answers).sum(axis=0))
