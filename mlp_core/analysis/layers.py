"""Every value inside a network, worked out from its weights, which are only read."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from mlp_core.models.activations import Activation
from mlp_core.models.layers.activate import Activate
from mlp_core.models.layers.batchnorm import BatchNorm
from mlp_core.models.layers.chain import Chain
from mlp_core.models.layers.layer import Pass
from mlp_core.models.layers.layernorm import LayerNorm
from mlp_core.models.layers.linear import Linear
from mlp_core.models.model import Model

Unit = tuple[int, int]  # its layer, counted from 1, and its place in that layer, from 0
STILL = 0.05  # a unit that stays this near to one value tells the next layer next to nothing


class LayerValues(NamedTuple):
    """Arrays of (images, units). Without a normalisation, x, x_hat and y are the same."""

    input: np.ndarray  # (images, units of the layer before)
    x: np.ndarray  # the weighted sum
    x_hat: np.ndarray  # (x − mean) / √(variance + ε)
    y: np.ndarray  # γ x̂ + β
    activated: np.ndarray  # after the activation
    output: np.ndarray  # with any skip added; in the last layer, the model's outputs


def norm_of(block: Chain) -> BatchNorm | LayerNorm | None:
    return next((each for each in block.leaves() if isinstance(each, BatchNorm | LayerNorm)), None)


def activation_of(block: Chain) -> Activation | None:
    return next((layer.activation for layer in block.all(Activate)), None)


def weights_of(model: Model, layer: int) -> list[np.ndarray]:
    """The matrix and the biases of a layer, counted from 1."""
    return model.blocks[layer - 1].all(Linear)[0].own(model.weights)


def trace(
    model: Model, inputs: np.ndarray, batch_size: int | None = None, silenced: Collection[Unit] = ()
) -> list[LayerValues]:
    """A forward pass that keeps everything. Of an ensemble, it follows the first member.

    With `batch_size`, BatchNorm is in training mode: each group of that many images is normalised
    with its own statistics. Silenced units put out 0.
    """
    model = model.member()
    p, blocks, a = Pass(model.weights, bool(batch_size)), [], model.standardise(inputs)
    a = a.reshape(-1, batch_size or len(a), a.shape[-1])  # batches side by side
    for number, block in enumerate(model.blocks, start=1):
        output = block(p, a)
        (linear,) = block.all(Linear)
        x = x_hat = y = p.outputs[linear.name]
        activated = p.outputs[block.layers[-1].name]
        if norm := norm_of(block):
            x_hat, y = p.notes[norm.name][0], p.outputs[norm.name]
        if number == len(model.blocks):
            for layer in model.network.layers[1:]:  # a regression's way back to its unit
                output = layer(p, output)
        if off := [unit for layer, unit in silenced if layer == number]:
            output = output.copy()
            output[..., off] = 0
        values = p.inputs[linear.name], x, x_hat, y, activated, output
        blocks.append(LayerValues(*(each.reshape(len(inputs), -1) for each in values)))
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


def saturated_share(activation: Activation, activated: np.ndarray) -> float:
    """The share of values on a flat end of the activation, where next to no gradient passes."""
    return float(activation.is_flat(activated).mean())


def dead_share(activation: Activation, activated: np.ndarray) -> float:
    """The share of units that are on a flat end for every image, or that hardly move."""
    flat, still = activation.is_flat(activated).all(axis=0), np.ptp(activated, axis=0) <= 2 * STILL
    return float((flat | still).mean())


def most_helpful(model: Model, image: np.ndarray, layer: int, count: int) -> list[Unit]:
    """The units of a layer whose silence, to first order, would hurt the answer most.

    An amount is hurt by a change in either direction.
    """
    model = model.member()
    answer, is_amount = (
        model.task.answers(model.unchecked_logits(image[None])),
        not model.dataset.classes,
    )
    # At its own answer a squared error has no slope. At any other, it has that of the answer.
    outputs, slopes = gradients(model, image[None], 2 * abs(answer) + 1 if is_amount else answer)
    harm = -(slopes[layer - 1] * outputs[layer - 1])[0]
    return [(layer, int(unit)) for unit in np.argsort(-(abs(harm) if is_amount else harm))[:count]]
