"""The constraint of the input-output convex network (Sivaprasad et al., arXiv 2006.05103).

Two facts make every logit a convex function of the input:

1. a sum of convex functions with non-negative weights is convex;
2. a convex, non-decreasing function of a convex function is convex.

The first layer is affine, so it is convex whatever its weights. Biases are free everywhere.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from mlp_core.models.arrays import Array, library

Constraint = Literal["exp", "clip", "abs"]

OFFSET = 5

# What a negative weight becomes.
CONSTRAINTS: dict[Constraint, Callable[[Array], Array]] = {
    "exp": lambda w: library(w).exp(w - OFFSET),
    "clip": lambda w: 0 * abs(w),
    "abs": abs,
}


def make_non_negative(w: Array, constraint: Constraint = "exp") -> None:
    """Replace each negative weight, in place."""
    if isinstance(w, np.ndarray):
        negative = w < 0
        w[negative] = CONSTRAINTS[constraint](w[negative])
    else:  # picking them out would wait for a GPU to count them
        w[...] = library(w).where(w < 0, CONSTRAINTS[constraint](w.clip(max=0)), w)
