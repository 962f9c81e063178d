"""A network's weights as NumPy arrays, in either library: where they start, and the constraint."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mlp_core.exports.script.program.settings import CONSTRAINT, INIT_BETA, INIT_SCALE
from mlp_core.models.convex import OFFSET


def initialise(weights: dict[str, np.ndarray], rng: np.random.Generator) -> None:
    for name, w in weights.items():
        if name.endswith("weight"):
            w[:] = rng.normal(0, INIT_SCALE / np.sqrt(w.shape[1]), w.shape)
        if name.endswith("bias"):
            w[:] = 0
        if INIT_BETA and name.endswith("beta"):
            w[:] = INIT_BETA
    if CONSTRAINT:
        for w in [w for w in weights.values() if w.ndim == 2][1:-1]:
            w /= np.sqrt(w.shape[1])  # weights of one sign never cancel, so they start smaller
        constrain(weights)


def constrain(weights: dict[str, np.ndarray]) -> None:
    """With no negative weight after the first layer, every output is convex in the input."""
    for name, w in weights.items():
        if name.endswith(("weight", "gamma")) and not name.startswith(("linear1.", "norm1.")):
            if CONSTRAINT == "exp":
                w[w < 0] = np.exp(w[w < 0] - OFFSET)
            elif CONSTRAINT == "clip":
                w[w < 0] = 0
            else:
                w[w < 0] *= -1


def layers_in(net: Any) -> list[Any]:
    return [x for part in net for x in layers_in(part)] if isinstance(net, Iterable) else [net]


def weights_of(net: Any) -> dict[str, np.ndarray]:
    """By their names in MLP Lab, such as linear1.weight. A change to one changes the network."""
    linear = {"weight": "weight", "bias": "bias"}
    norm = {"weight": "gamma", "bias": "beta"} | {n: n for n in ("running_mean", "running_var")}
    weights, block = {}, 0
    for layer in layers_in(net):
        block += (is_linear := type(layer).__name__ == "Linear")
        kind, names = ("linear", linear) if is_linear else ("norm", norm)
        for own, name in names.items():
            if (array := getattr(layer, own, None)) is not None:
                weights[f"{kind}{block}.{name}"] = np.asarray(array.data)
    return weights
