"""Many units, seen in two dimensions."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh


class Projection(NamedTuple):
    centre: np.ndarray  # (units,)
    directions: np.ndarray  # (units, 2)
    explained: np.ndarray  # the share of the variance along each direction

    def place(self, activations: np.ndarray) -> np.ndarray:
        return (activations - self.centre) @ self.directions


def principal_plane(activations: np.ndarray) -> Projection:
    """The two directions of greatest variance. Being linear, it can place a new input exactly."""
    centre = activations.mean(axis=0, dtype=np.float64)
    centred = activations - centre
    units, wanted = centred.shape[1], 2
    # With more units than inputs, the inputs' products with each other are the smaller problem.
    few = len(centred) < units
    products = centred @ centred.T if few else centred.T @ centred
    largest = max(0, len(products) - wanted), len(products) - 1
    variances, vectors = eigh(products, subset_by_index=largest)
    if few:
        vectors = centred.T @ vectors
        vectors /= np.maximum(np.linalg.norm(vectors, axis=0), 1e-30)
    missing = wanted - len(variances)  # a layer of one unit has no second direction
    directions = np.pad(vectors[:, ::-1], ((0, 0), (0, missing)))
    directions *= np.where(directions.sum(axis=0) < 0, -1, 1)  # either sign would do; fix one
    explained = np.pad(variances[::-1], (0, missing)) / max(products.trace(), 1e-30)
    return Projection(centre, directions, explained)
