"""The weights that training starts from."""

import numpy as np

from mlp_core.models.architecture import Architecture
from mlp_core.models.convex import constrained_names, make_non_negative
from mlp_core.models.layers import Weights


def initial_weights(
    architecture: Architecture, seed: int, scale: float = 1.0, beta: float = 0.0
) -> Weights:
    """Normal weights of deviation scale / √fan_in, which keeps a sum about as large as its terms.

    Biases and the running means start at 0, β at `beta`, and γ and the running variances at 1.
    """
    rng = np.random.default_rng(seed)
    weights: Weights = {}
    for name, shape in architecture.weight_shapes().items():
        if name.endswith(".weight"):
            weights[name] = rng.normal(0, scale / np.sqrt(shape[1]), shape)
        elif name.endswith(".beta"):
            weights[name] = np.full(shape, beta)
        else:
            weights[name] = np.full(shape, float(name.endswith((".gamma", ".running_var"))))
    if architecture.convex:
        # Weights of one sign never cancel, so between hidden layers they shrink with fan_in itself.
        for layer in range(2, architecture.depth + 1):
            weights[f"linear{layer}.weight"] /= np.sqrt(architecture.sizes[layer - 1])
    for name in constrained_names(architecture):
        make_non_negative(weights[name])
    dtype = np.float64 if architecture.uses_numpy else np.float32
    return {name: value.astype(dtype) for name, value in weights.items()}
