"""Four ways to turn a gradient into an update, for NumPy arrays and PyTorch tensors alike.

All parameters lie end to end in one flat vector, so an update is a few operations however
many layers there are.
"""

import math
from importlib import import_module
from itertools import groupby
from types import ModuleType
from typing import Any

from mlp_core.models.layers import Shapes
from mlp_core.training.recipe import OptimiserName

Array = Any  # np.ndarray or torch.Tensor: only the operators that they share are used

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8
MUON_MOMENTUM = 0.75
NEWTON_SCHULZ_STEPS = 3
# Of s ← a s + b s³ + c s⁵, which Jordan et al. fitted to lift small singular values s quickly.
A, B, C = 3.4445, -4.775, 2.0315
ADAM_STEP_SIZE = 0.2  # the root mean square of a usual Adam direction


def views(flat: Array, shapes: Shapes) -> dict[str, Array]:
    """Each parameter as a window on the flat vector."""
    result, start = {}, 0
    for name, shape in shapes.items():
        result[name] = flat[start : start + math.prod(shape)].reshape(shape)
        start += math.prod(shape)
    return result


def sign(array: Array) -> Array:
    return _library(array).sign(array)


class SGD:
    """w ← w − rate · g"""

    memory: tuple[str, ...] = ()

    def __init__(self, flat: Array, shapes: Shapes) -> None:
        self.state = {name: _library(flat).zeros_like(flat) for name in self.memory}

    def direction(self, gradient: Array, step: int) -> Array:
        """What to subtract from the weights for each unit of learning rate. Steps count from 1."""
        return gradient


class Momentum(SGD):
    """v ← 0.9 v + g, then w ← w − rate · v"""

    memory: tuple[str, ...] = ("velocity",)

    def direction(self, gradient: Array, step: int) -> Array:
        velocity = self.state["velocity"]
        velocity *= BETA_1
        velocity += gradient
        return velocity


class Adam(SGD):
    """The running mean of g over the root of the running mean of g² (Kingma and Ba).

    The trainer decays weights apart from the gradient, which makes this AdamW.
    """

    memory: tuple[str, ...] = ("mean", "square")

    def direction(self, gradient: Array, step: int) -> Array:
        return _adam(self.state["mean"], self.state["square"], gradient, step)


class Muon(Adam):
    """Orthogonalised momentum (Jordan et al.) for the hidden weight matrices, Adam for the rest.

    A gradient is dominated by a few directions. Setting all its singular values near 1 lets the
    network learn along the others too.
    """

    def __init__(self, flat: Array, shapes: Shapes) -> None:
        super().__init__(flat, shapes)
        hidden = [shape for shape in shapes.values() if len(shape) == 2][:-1]
        self.hidden_size = sum(map(math.prod, hidden))
        # Neighbours of one shape lie end to end, so they are treated in one go.
        stacks = [(len(list(same)), *shape) for shape, same in groupby(hidden[1:])]
        self.stacks: Shapes = {str(place): shape for place, shape in enumerate(hidden[:1] + stacks)}

    def direction(self, gradient: Array, step: int) -> Array:
        mean, square, end = self.state["mean"], self.state["square"], self.hidden_size
        mean[:end] *= MUON_MOMENTUM
        mean[:end] += gradient[:end]
        gradient[:end] += MUON_MOMENTUM * mean[:end]  # Nesterov's look ahead
        for matrix in views(gradient, self.stacks).values():
            # Scaled to the size of a usual Adam step, so that the two can share a learning rate.
            matrix[:] = orthogonalise(matrix) * (ADAM_STEP_SIZE * max(matrix.shape[-2:]) ** 0.5)
        gradient[end:] = _adam(mean[end:], square[end:], gradient[end:], step)
        return gradient


def orthogonalise(matrix: Array) -> Array:
    """Push the singular values towards 1 with Newton-Schulz steps X ← (a + bG + cG²) X, G = XXᵀ."""
    *_, rows, columns = matrix.shape
    if rows > columns:
        return orthogonalise(matrix.mT).mT
    x = matrix / ((matrix * matrix).sum(axis=(-2, -1), keepdims=True) ** 0.5 + EPSILON)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        x = A * x + (B * gram + C * gram @ gram) @ x
    return x


def _library(array: Array) -> ModuleType:
    """NumPy or PyTorch, which spell these few functions alike."""
    return import_module(type(array).__module__)


def _adam(mean: Array, square: Array, gradient: Array, step: int) -> Array:
    mean *= BETA_1
    mean += (1 - BETA_1) * gradient
    gradient *= gradient
    gradient *= 1 - BETA_2
    square *= BETA_2
    square += gradient
    # Both means start at 0 and so come out too small at first; 1 − βᵗ corrects that.
    root = (square * (1 / (1 - BETA_2**step))) ** 0.5
    root += EPSILON
    root *= 1 - BETA_1**step
    return mean / root


OPTIMISERS: dict[OptimiserName, type[SGD]] = {
    "sgd": SGD,
    "momentum": Momentum,
    "adamw": Adam,
    "muon": Muon,
}
