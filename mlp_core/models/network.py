"""From an architecture to its layers, and to the weights that they start from."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.architecture import Architecture
from mlp_core.models.arrays import Weights
from mlp_core.models.convex import make_non_negative
from mlp_core.models.layers.activate import Activate
from mlp_core.models.layers.batchnorm import BatchNorm
from mlp_core.models.layers.chain import Chain
from mlp_core.models.layers.dropout import Dropout
from mlp_core.models.layers.experts import Experts
from mlp_core.models.layers.layer import Layer, Weight
from mlp_core.models.layers.layernorm import LayerNorm
from mlp_core.models.layers.linear import Linear
from mlp_core.models.layers.members import Members
from mlp_core.models.layers.rescale import Rescale
from mlp_core.models.layers.residual import Residual
from mlp_core.models.layers.soft_clip import SoftClip


@lru_cache(maxsize=256)
def blocks_of(net: Architecture) -> list[Chain]:
    """A block is a Linear and the layers up to the next one. They are counted from 1."""
    blocks: list[Chain] = []
    for i, (in_size, out_size) in enumerate(pairwise(net.sizes), start=1):
        is_hidden, is_held = i <= net.depth, net.convex and i > 1
        # A deviation of 1 / √fan-in keeps a sum about as large as its terms. Weights of one sign
        # never cancel, so between hidden layers they shrink with the fan-in itself.
        deviation = in_size ** (-1.0 if is_held and is_hidden else -0.5)
        learns_bias = not (is_hidden and net.batchnorm)
        layers: list[Layer] = [SoftClip()] if net.soft_clip and i == 1 else []
        layers += [Linear(f"linear{i}", in_size, out_size, deviation, i == 1, is_held, learns_bias)]
        if is_hidden and net.batchnorm:
            layers.append(BatchNorm(f"norm{i}", out_size, net.batchnorm_momentum, is_held))
        if is_hidden and net.layernorm:
            layers.append(LayerNorm(f"norm{i}", out_size))
        if i in net.active_layers:
            layers.append(Activate(f"act{i}", ACTIVATIONS[net.activation]))
        if is_hidden:
            layers.append(Dropout(f"dropout{i}", i))
        blocks.append((Residual if i in net.residual_layers else Chain)(f"block{i}", layers))
    return blocks


@lru_cache(maxsize=256)
def body_of(net: Architecture) -> Chain:
    """All that learns."""
    if net.has_gate:
        gate = Linear("gate", net.in_size, net.members, net.in_size**-0.5, is_first=True)
        return Experts("body", blocks_of(net), net.members, gate)
    if net.members > 1:
        return Members("body", blocks_of(net), net.members)
    return Chain("body", blocks_of(net))


@lru_cache(maxsize=256)
def network_of(net: Architecture) -> Chain:
    """From standardised inputs to a logit for each class, or to an amount in its own unit."""
    return Chain("network", [body_of(net), Rescale()] if net.is_regression else [body_of(net)])


def parameters_of(net: Architecture) -> dict[str, Weight]:
    """What gradient descent learns, in the order of a checkpoint: matrices, biases, the rest."""
    learned = [item for item in body_of(net).arrays().items() if item[1].learned]
    return dict(sorted(learned, key=lambda i: (not i[1].decays, not i[0].endswith(".bias"))))


def initial_weights(net: Architecture, seed: int, scale: float = 1, beta: float = 0) -> Weights:
    """The random weights are `scale` times as large as their layers ask, and β starts at `beta`."""
    rng, weights = np.random.default_rng(seed), {}
    for name, w in body_of(net).arrays().items():
        if w.deviation:
            values = rng.normal(w.start, scale * w.deviation, w.shape)
        else:
            values = np.full(w.shape, float(beta if w.is_shift else w.start))
        if w.non_negative:
            make_non_negative(values, net.constraint)
        weights[name] = values.astype(net.dtype)
    return weights
