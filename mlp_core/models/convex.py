"""The constraint of the input-output convex network (Sivaprasad et al., arXiv 2006.05103).

Two facts make every logit a convex function of the input:

1. a sum of convex functions with non-negative weights is convex;
2. a convex, non-decreasing function of a convex function is convex.

The first layer is affine, so it is convex whatever its weights. Biases are free everywhere.
"""

from typing import Any

import numpy as np

from mlp_core.models.architecture import Architecture

OFFSET = 5


def constrained_names(architecture: Architecture) -> list[str]:
    """The parameters that must not be negative: weights and γ after the first block."""
    if not architecture.convex:
        return []
    weights = [f"linear{i}.weight" for i in range(2, architecture.depth + 2)]
    return weights + [f"norm{i}.gamma" for i in architecture.norm_layers[1:]]


def make_non_negative(w: Any) -> None:
    """Replace each negative weight of an array or a tensor with exp(w − 5), in place."""
    if isinstance(w, np.ndarray):
        np.exp(w - OFFSET, out=w, where=w < 0)
    else:
        w.copy_(w.where(w >= 0, (w - OFFSET).exp()))
