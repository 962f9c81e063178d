"""The network and its step, in NumPy."""

import numpy as np

from mlp_core.exports.script.program.losses import loss_slope
from mlp_core.exports.script.program.muon import muon
from mlp_core.exports.script.program.numpy_layers import Linear, Sequential
from mlp_core.exports.script.program.settings import (
    CONSTRAINT,
    DROPOUT,
    GATE,
    L1,
    MEMBERS,
    OPTIMISER,
    SEED,
    WEIGHT_DECAY,
)
from mlp_core.exports.script.program.weights import constrain, layers_in, weights_of
from mlp_core.training.optimisers import BETA_1, BETA_2, EPSILON


def make_network() -> Sequential:
    """To add a layer, copy a line. Each Linear takes as many inputs as the one before puts out."""
    return Sequential(...)  # type: ignore[arg-type]


def make_gate(inputs: int) -> Sequential:
    return Sequential(Linear(inputs, MEMBERS))


def adam(gradient: np.ndarray, mean: np.ndarray, square: np.ndarray, steps: int) -> np.ndarray:
    """The gradient's running mean, over the root of its running mean square (Kingma and Ba)."""
    mean += (1 - BETA_1) * (gradient - mean)
    square += (1 - BETA_2) * (gradient**2 - square)
    root = np.sqrt(square / (1 - BETA_2**steps))  # both began at 0, and so are too small
    return mean / (1 - BETA_1**steps) / (root + EPSILON)


class Model:
    """A network, and how it learns."""

    def __init__(self, net: Sequential) -> None:
        if DROPOUT:
            np.random.seed(SEED)
        self.net, self.weights = net, weights_of(net)
        self.learning = [layer for layer in layers_in(self.net) if hasattr(layer, "weight")]
        self.parameters = [p for layer in self.learning for p in (layer.weight, layer.bias)]
        if OPTIMISER != "sgd":
            self.velocities = [np.zeros_like(p) for p in self.parameters]
        if OPTIMISER in ("adamw", "muon"):
            self.squares, self.steps = [np.zeros_like(p) for p in self.parameters], 0

    if GATE:

        def forward(self, x: np.ndarray) -> np.ndarray:
            return self.net.forward(x, training=True)

        def backward(self, delta: np.ndarray) -> None:
            self.net.backward(delta)

    else:

        def learn(self, x: np.ndarray, targets: np.ndarray, rate: float) -> None:
            """One step of gradient descent."""
            outputs = self.net.forward(x, training=True)
            self.net.backward(loss_slope(outputs, targets))
            self.update(rate)

    def update(self, rate: float) -> None:
        gradients = [gradient for layer in self.learning for gradient in layer.gradients]
        if OPTIMISER in ("adamw", "muon"):
            self.steps += 1
        for i, w in enumerate(self.parameters):
            if L1:
                gradients[i] += L1 * np.sign(w) if w.ndim == 2 else 0
            if WEIGHT_DECAY:
                w *= 1 - rate * WEIGHT_DECAY if w.ndim == 2 else 1
            if OPTIMISER == "sgd":
                w -= rate * gradients[i]
            elif OPTIMISER == "momentum":
                self.velocities[i] = BETA_1 * self.velocities[i] + gradients[i]
                w -= rate * self.velocities[i]
            elif OPTIMISER == "adamw":
                w -= rate * adam(gradients[i], self.velocities[i], self.squares[i], self.steps)
            else:
                # Muon moves the hidden layers' weights, and Adam the rest.
                if w.ndim == 2 and w is not self.learning[-1].weight:
                    w -= rate * muon(gradients[i], self.velocities[i])
                else:
                    w -= rate * adam(gradients[i], self.velocities[i], self.squares[i], self.steps)
        if CONSTRAINT:
            constrain(self.weights)

    def outputs(self, x: np.ndarray) -> np.ndarray:
        return self.net.forward(x, training=False)
