"""Training on the inputs' principal components, brought to more even sizes.

Neighbouring pixels are nearly alike, so a few broad patterns drown out the edges in a gradient.
Whitening, x → x B, evens that out and leaves the first layer fewer inputs. Since (x B) Wᵀ is
x (W Bᵀ)ᵀ, the trained network folds back into a plain one that takes x itself.
"""

from collections.abc import Callable

import numpy as np

from mlp_core.caching import remembered
from mlp_core.data.datasets import input_statistics, load_split
from mlp_core.data.description import Dataset
from mlp_core.models.arrays import Array, Weights
from mlp_core.models.model import standardise
from mlp_core.models.network import body_of
from mlp_core.training.recipe import Recipe

BASIS, UNFOLDED = "whitening", "unfolded"  # B and W, as a checkpoint names them

EXAMPLES_A_COMPONENT, LEAST_EXAMPLES = 32, 2000
PASSES = 3
POWER = 0.25  # 0.5 would make all components equally large, which learns more slowly
FLOOR = 0.01  # of the mean variance. It keeps the faintest components, which are noise, faint


class Whitening:
    """Between the network that trains and the plain one. Switched off, it changes nothing."""

    def __init__(self, recipe: Recipe, convert: Callable[[np.ndarray], Array]) -> None:
        self.first, self.basis = body_of(recipe.architecture).names[0], np.empty(0)
        self._convert, self._dtype = convert, recipe.architecture.dtype
        self._members = recipe.architecture.members
        if recipe.whitening:
            self._use(basis_of(recipe.dataset, recipe.train_size, recipe.whitening))

    def apply(self, x: Array) -> Array:
        return x @ self._on_device if self.basis.size else x

    def fold(self, weights: Weights) -> Weights:
        """W Bᵀ does to x what W does to x B."""
        if not self.basis.size:
            return weights
        return weights | {self.first: weights[self.first] @ self.basis.T}

    def state(self, weights: Weights) -> Weights:
        """Unfolding rounds, and so does finding B, so an exact resume needs both as they are."""
        if not self.basis.size:
            return {}
        runs = weights[self.first].shape[: -2 - (self._members > 1)]
        basis = np.broadcast_to(self.basis, (*runs, *self.basis.shape))
        return {BASIS: basis, UNFOLDED: weights[self.first]}

    def unfold(self, weights: Weights, state: Weights) -> Weights:
        """The way back. The columns of B are at right angles."""
        if not self.basis.size:
            return weights
        self._use(basis := state.get(BASIS, self.basis))
        nearly = weights[self.first] @ basis / (basis**2).sum(axis=0)
        return weights | {self.first: state.get(UNFOLDED, nearly)}

    def _use(self, basis: np.ndarray) -> None:
        self.basis, self._on_device = basis, self._convert(basis.astype(self._dtype))


def whitening_basis(x: np.ndarray, components: int) -> np.ndarray:
    """B, (in_size, components), for standardised rows x. The numbers in x B have mean square 1."""
    axes = np.random.default_rng(0).standard_normal((x.shape[1], components), np.float32)
    for _ in range(PASSES):  # each turns the axes towards those along which x is largest
        axes = np.linalg.qr(x.T @ (x @ axes)).Q
    along = x @ axes
    variances, turn = np.linalg.eigh(along.T @ along / len(x))
    if not variances.any():  # every input is blank
        return axes
    gains = (variances + FLOOR * variances.mean()) ** -POWER
    return axes @ turn * (gains / np.sqrt((variances * gains**2).mean()))


@remembered
def basis_of(dataset: Dataset, train_size: int, components: int) -> np.ndarray:
    """From an even sample of the examples that a run trains on, without augmentation."""
    enough = max(LEAST_EXAMPLES, EXAMPLES_A_COMPONENT * components)
    rows = np.linspace(0, train_size - 1, min(train_size, enough), dtype=int)
    inputs = load_split(dataset, "train").inputs[rows]
    x = standardise(dataset, inputs, *input_statistics(dataset), np.dtype(np.float32))
    return whitening_basis(x, components)
