"""Fold BatchNorm into the weights before it.

After training, BatchNorm only scales and shifts each sum, by numbers that no longer change:

    y = γ (w · x + b − μ) / √(σ² + ε) + β  =  (s w) · x + s (b − μ) + β,  with s = γ / √(σ² + ε)

That is a weighted sum again, so the linear layer can do it alone.
"""

from dataclasses import replace

import msgspec
import numpy as np

from mlp_core.models.layers.batchnorm import EPSILON, BatchNorm
from mlp_core.models.layers.linear import Linear
from mlp_core.models.model import Card, Model

STILL_TRUE = ("loss", "threshold")  # the rest of the recipe would train a network with BatchNorm


def fold(model: Model) -> Model:
    """The same answers without BatchNorm. An ensemble's members are folded all at once."""
    net, weights = model.architecture, dict(model.weights)
    for block in model.blocks:
        for linear, norm in zip(block.all(Linear), block.all(BatchNorm), strict=False):
            w, b = linear.own(weights)
            gamma, beta, mean, variance = (weights.pop(name) for name in norm.names)
            scale = gamma / np.sqrt(variance + EPSILON)
            folded = scale[..., None] * w, scale * (b - mean) + beta
            weights.update(zip(linear.names, folded, strict=True))
    recipe = {name: value for name, value in model.card.recipe.items() if name in STILL_TRUE}
    plain = msgspec.structs.replace(net, batchnorm=False)
    return replace(
        model, architecture=plain, weights=weights, card=Card(model.card.metrics, recipe)
    )
