"""Training on the inputs' principal components, brought to more even sizes.

Neighbouring pixels are nearly alike, so a few broad patterns drown out the edges in a gradient.
Whitening, x → x B, evens that out and leaves the first layer fewer inputs. Since (x B) Wᵀ is
x (W Bᵀ)ᵀ, the trained network folds back into a plain one that takes x itself.
"""

import numpy as np

from mlp_core.caching import remembered
from mlp_core.data.datasets import input_statistics, load_split
from mlp_core.data.description import Dataset

FIRST = "linear1.weight"
BASIS, UNFOLDED = "whitening", "unfolded"  # B and W, as a checkpoint names them

EXAMPLES_A_COMPONENT, LEAST_EXAMPLES = 32, 2000
PASSES = 3
POWER = 0.25  # 0.5 would make all components equally large, which learns more slowly
FLOOR = 0.01  # of the mean variance. It keeps the faintest components, which are noise, faint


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
    x = load_split(dataset, "train").inputs[rows].reshape(len(rows), -1).astype(np.float32)
    mean, std = input_statistics(dataset)
    x /= dataset.scale
    x -= mean
    x /= std
    return whitening_basis(x, components)


def fold(matrix: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """W Bᵀ, which does to x what W does to x B."""
    return matrix @ basis.T


def unfold(matrix: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """The way back, but for rounding: the columns of B are at right angles."""
    return matrix @ basis / (basis**2).sum(axis=0)
