"""The constraint of the input-output convex network (Sivaprasad et al., arXiv 2006.05103).

Two facts make every logit a convex function of the input:

1. a sum of convex functions with non-negative weights is convex;
2. a convex, non-decreasing function of a convex function is convex.

The first layer is affine, so it is convex whatever its weights. Biases are free everywhere.
"""

import numpy as np
import torch

from mlp_core.models.architecture import Architecture

OFFSET = 5


def constrained_names(architecture: Architecture) -> list[str]:
    """The parameters that must not be negative: weights and γ after the first block."""
    if not architecture.convex:
        return []
    weights = [f"linear{i}.weight" for i in range(2, architecture.depth + 2)]
    return weights + [f"norm{i}.gamma" for i in architecture.norm_layers[1:]]


def make_non_negative(w: np.ndarray | torch.Tensor) -> None:
    """Replace each negative weight with exp(w − 5), in place. The others stay as they are."""
    if isinstance(w, torch.Tensor):
        w.copy_(torch.where(w < 0, torch.exp(w - OFFSET), w))
    else:
        np.exp(w - OFFSET, out=w, where=w < 0)
