"""Four ways to turn a gradient into an update.

All parameters lie end to end in one flat vector, so an update is a few operations however many
layers there are. They work in place: a new array for each line would take longer than the sums.
"""

import math
from itertools import groupby

from mlp_core.models.arrays import Array, Weights, library
from mlp_core.training.recipe import OptimiserName

Shape = tuple[int, ...]

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8
MUON_MOMENTUM = 0.75
NEWTON_SCHULZ_STEPS = 3
# Of s ← a s + b s³ + c s⁵, which Jordan et al. fitted to lift small singular values s quickly.
A, B, C = 3.4445, -4.775, 2.0315
ADAM_STEP_SIZE = 0.2  # the root mean square of a usual Adam direction


def views(flat: Array, shapes: dict[str, Shape]) -> Weights:
    """Each parameter as a window on the flat vector. Runs side by side have a row of it each."""
    result, start = {}, 0
    for name, shape in shapes.items():
        end = start + math.prod(shape)
        result[name], start = flat[..., start:end].reshape(*flat.shape[:-1], *shape), end
    return result


class SGD:
    """w ← w − rate · g"""

    memory: tuple[str, ...] = ()

    def __init__(self, flat: Array, hidden: list[Shape], precision: object = None) -> None:
        """The flat vector begins with the `hidden` layers' matrices."""
        self.state = {name: library(flat).zeros_like(flat) for name in self.memory}

    def update(self, flat: Array, gradient: Array, rate: Array, count: Array) -> None:
        """Take step number `count`, from 1. It uses the gradient up."""
        self.turn(gradient, count)
        gradient *= rate
        flat -= gradient

    def turn(self, gradient: Array, count: Array) -> None:
        """Put the direction to go in the gradient's place."""


class Momentum(SGD):
    """v ← 0.9 v + g, then w ← w − rate · v"""

    memory: tuple[str, ...] = ("velocity",)

    def turn(self, gradient: Array, count: Array) -> None:
        velocity = self.state["velocity"]
        velocity *= BETA_1
        velocity += gradient
        gradient[...] = velocity


class Adam(SGD):
    """The running mean of g over the root of the running mean of g² (Kingma and Ba).

    The step decays weights apart from the gradient, which makes this AdamW.
    """

    memory: tuple[str, ...] = ("mean", "square")

    def turn(self, gradient: Array, count: Array, start: int = 0) -> None:
        g, mean, square = (a[..., start:] for a in (gradient, *self.state.values()))
        mean *= BETA_1
        mean += (1 - BETA_1) * g
        g *= g
        g *= 1 - BETA_2
        square *= BETA_2
        square += g
        # Both means start at 0 and so come out too small at first; 1 − βᵗ corrects that.
        first, second = 1 - BETA_1**count, 1 - BETA_2**count
        root = library(g).sqrt(square, out=g)
        root *= first / second**0.5
        root += first * EPSILON
        library(g).divide(mean, root, out=g)


class Muon(Adam):
    """Orthogonalised momentum (Jordan et al.) for the hidden weight matrices, Adam for the rest.

    A gradient is dominated by a few directions. Setting all its singular values near 1 lets the
    network learn along the others too.
    """

    def __init__(self, flat: Array, hidden: list[Shape], precision: object = None) -> None:
        super().__init__(flat, hidden)
        self.hidden_size, self.precision = sum(map(math.prod, hidden)), precision or flat.dtype
        # Neighbours of one shape lie end to end, so they are treated in one go.
        runs = ((len(list(same)), shape) for shape, same in groupby(hidden))
        self.stacks = {str(i): (n,) * (n > 1) + shape for i, (n, shape) in enumerate(runs)}

    def turn(self, gradient: Array, count: Array, start: int = 0) -> None:
        g, velocity = (a[..., : self.hidden_size] for a in (gradient, self.state["mean"]))
        velocity *= MUON_MOMENTUM
        velocity += g
        g += MUON_MOMENTUM * velocity  # Nesterov's look ahead
        for matrix in views(g, self.stacks).values():
            matrix[...] = orthogonalise(matrix, self.precision)
            # To the size of a usual Adam step, so that the two can share a learning rate.
            matrix *= ADAM_STEP_SIZE * max(matrix.shape[-2:]) ** 0.5
        super().turn(gradient, count, start=self.hidden_size)


def orthogonalise(matrix: Array, precision: object = None) -> Array:
    """Push the singular values towards 1 with Newton-Schulz steps X ← (a + bG + cG²) X, G = XXᵀ."""
    xp, (rows, columns) = library(matrix), matrix.shape[-2:]
    if rows > columns:
        return orthogonalise(matrix.mT, precision).mT
    x = matrix / (xp.linalg.matrix_norm(matrix)[..., None, None] + EPSILON)
    x = xp.asarray(x, dtype=precision)
    identity = xp.eye(rows, dtype=x.dtype, device=x.device)
    a, b = A * identity, B * identity
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        x = (a + (b + C * gram) @ gram) @ x
    return x


OPTIMISERS: dict[OptimiserName, type[SGD]] = {
    "sgd": SGD,
    "momentum": Momentum,
    "adamw": Adam,
    "muon": Muon,
}
