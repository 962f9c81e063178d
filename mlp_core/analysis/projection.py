"""Many units, seen in two dimensions."""

from typing import NamedTuple

import numpy as np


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
    variances, vectors = np.linalg.eigh(centred.T @ centred)
    missing = max(0, 2 - len(variances))  # a layer of one unit has no second direction
    directions = np.pad(vectors[:, ::-1][:, :2], ((0, 0), (0, missing)))
    directions *= np.where(directions.sum(axis=0) < 0, -1, 1)  # either sign would do; fix one
    explained = np.pad(variances[::-1][:2], (0, missing)) / max(variances.sum(), 1e-30)
    return Projection(centre, directions, explained)
