"""Every value inside a network, worked out from its weights, which are only read."""

from collections.abc import Collection
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.layers import Layer, Norm
from mlp_core.models.model import Model
from mlp_core.models.numpy_mlp import NumpyMLP, cross_entropy_gradient

Unit = tuple[int, int]  # its layer, counted from 1, and its place in that layer, from 0


class Block(NamedTuple):
    """Arrays of (images, units). Without BatchNorm, x, x_hat and y are the same."""

    input: np.ndarray  # (images, units of the layer before)
    x: np.ndarray  # the weighted sum
    x_hat: np.ndarray  # (x − mean) / √(variance + ε)
    y: np.ndarray  # γ x̂ + β
    output: np.ndarray  # after the activation; in the last layer, the logits


def trace(
    model: Model, inputs: np.ndarray, batch_size: int | None = None, silenced: Collection[Unit] = ()
) -> list[Block]:
    """A forward pass that keeps everything.

    With `batch_size`, BatchNorm is in training mode: each group of that many images is normalised
    with its own statistics. Silenced units put out 0.
    """
    blocks, a = [], model.standardise(inputs)
    for block, (linear, *rest) in groupby(_layers(model, batch_size), lambda layer: layer.block):
        output = x = x_hat = y = linear.forward(model.weights, a)
        for layer in rest:
            output = layer.forward(model.weights, output)
            if isinstance(layer, Norm):
                x_hat, y = layer.normalise(model.weights, x), output
        if off := [unit for layer, unit in silenced if layer == block]:
            output = output.copy()
            output[:, off] = 0
        blocks.append(Block(a, x, x_hat, y, output))
        a = output
    return blocks


def gradients(
    model: Model, inputs: np.ndarray, labels: np.ndarray, training: bool = False
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Each block's output, and ∂(mean cross-entropy) / ∂ that output."""
    network = NumpyMLP(_layers(model, len(inputs) if training else None), model.weights)
    values = network.forward(model.standardise(inputs))
    deltas = network.backward(values, cross_entropy_gradient(values[-1], labels, smoothing=0))
    ends = {layer.block: place for place, layer in enumerate(network.layers)}.values()
    return [values[end + 1] for end in ends], [deltas[end] for end in ends]


def saturated_share(model: Model, output: np.ndarray) -> float:
    """The share of values on a flat end of the activation, where next to no gradient passes."""
    return float(ACTIVATIONS[model.architecture.activation].is_flat(output).mean())


def dead_share(model: Model, output: np.ndarray) -> float:
    """The share of units that are on a flat end for every image, and so cannot learn."""
    return float(ACTIVATIONS[model.architecture.activation].is_flat(output).all(axis=0).mean())


def most_helpful(model: Model, image: np.ndarray, layer: int, count: int) -> list[Unit]:
    """The units of a layer whose silence, to first order, would hurt the answer most."""
    outputs, slopes = gradients(model, image[None], model.logits(image[None]).argmax(axis=1))
    harm = -(slopes[layer - 1] * outputs[layer - 1])[0]
    return [(layer, int(unit)) for unit in np.argsort(-harm)[:count]]


def _layers(model: Model, batch_size: int | None) -> list[Layer]:
    layers = model.architecture.layers
    return [replace(x, batch_size=batch_size) if isinstance(x, Norm) else x for x in layers]
