"""Every value inside a network, worked out from its weights, which are only read."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.layers.layer import Pass
from mlp_core.models.model import Model

Unit = tuple[int, int]  # its layer, counted from 1, and its place in that layer, from 0


class Block(NamedTuple):
    """Arrays of (images, units). Without a normalisation, x, x_hat and y are the same."""

    input: np.ndarray  # (images, units of the layer before)
    x: np.ndarray  # the weighted sum
    x_hat: np.ndarray  # (x − mean) / √(variance + ε)
    y: np.ndarray  # γ x̂ + β
    output: np.ndarray  # after the activation and any skip; in the last layer, the model's outputs


def trace(
    model: Model, inputs: np.ndarray, batch_size: int | None = None, silenced: Collection[Unit] = ()
) -> list[Block]:
    """A forward pass that keeps everything. Of an ensemble, it follows the first member.

    With `batch_size`, BatchNorm is in training mode: each group of that many images is normalised
    with its own statistics. Silenced units put out 0.
    """
    model = model.member()
    p, blocks, a = Pass(model.weights, bool(batch_size)), [], model.standardise(inputs)
    a = a.reshape(-1, batch_size or len(a), a.shape[-1])  # batches side by side
    for number, block in enumerate(model.blocks, start=1):
        output, (linear, *rest) = block(p, a), block.layers
        x = x_hat = y = p.outputs[linear.name]
        for norm in (layer for layer in rest if layer.name in p.notes):
            x_hat, y = p.notes[norm.name][0], p.outputs[norm.name]
        if number == len(model.blocks):
            for layer in model.network.layers[1:]:  # a regression's way back to its unit
                output = layer(p, output)
        if off := [unit for layer, unit in silenced if layer == number]:
            output = output.copy()
            output[..., off] = 0
        blocks.append(Block(*(v.reshape(len(inputs), -1) for v in (a, x, x_hat, y, output))))
        a = output
    return blocks


def gradients(
    model: Model, inputs: np.ndarray, labels: np.ndarray, training: bool = False
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Each block's output, and ∂(mean loss) / ∂ that output."""
    model = model.member()
    p, task = Pass(model.weights, training), model.task
    targets = task.targets(labels)
    model.network.learn(p, model.standardise(inputs), lambda y: task.gradient(y, targets))
    names = [block.name for block in model.blocks]
    return [p.outputs[name] for name in names], [p.deltas[name] for name in names]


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
