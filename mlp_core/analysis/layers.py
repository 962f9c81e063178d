"""Every value inside a network, worked out from its weights, which are only read."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from mlp_core.errors import LabError
from mlp_core.models.batchnorm import EPSILON
from mlp_core.models.model import Model
from mlp_core.models.numpy_mlp import ACTIVATIONS, cross_entropy_gradient

SATURATED = 0.97

Unit = tuple[int, int]  # its layer, counted from 1, and its place in that layer, from 0


class Layer(NamedTuple):
    """Arrays of (images, units). Without BatchNorm, x, x_hat and y are the same."""

    input: np.ndarray  # (images, units of the layer before)
    x: np.ndarray  # the weighted sum
    x_hat: np.ndarray  # (x − mean) / √(variance + ε)
    y: np.ndarray  # γ x̂ + β
    output: np.ndarray  # after the activation; in the last layer, the logits


def trace(
    model: Model, images: np.ndarray, batch_size: int | None = None, silenced: Collection[Unit] = ()
) -> list[Layer]:
    """A forward pass that keeps everything.

    With `batch_size`, BatchNorm is in training mode: each group of that many images is normalised
    with its own statistics. Silenced units put out 0.
    """
    architecture, w = model.architecture, model.weights
    activate, _ = ACTIVATIONS[architecture.activation]
    layers, a = [], model.inputs(images)
    for i in range(1, architecture.depth + 2):
        x = x_hat = y = a @ w[f"linear{i}.weight"].T + w[f"linear{i}.bias"]
        if i in architecture.norm_layers:
            if batch_size is None:
                mean, variance = w[f"norm{i}.running_mean"], w[f"norm{i}.running_var"]
                x_hat = (x - mean) / np.sqrt(variance + EPSILON)
            else:
                x_hat = _normalise_in_batches(x, batch_size)
            y = w[f"norm{i}.gamma"] * x_hat + w[f"norm{i}.beta"]
        output = activate(y) if i in architecture.active_layers else y
        if off := [unit for layer, unit in silenced if layer == i]:
            output = output.copy()
            output[:, off] = 0
        layers.append(Layer(a, x, x_hat, y, output))
        a = output
    return layers


def gradients(
    model: Model, images: np.ndarray, labels: np.ndarray, training: bool = False
) -> tuple[list[Layer], list[np.ndarray]]:
    """The layers, and ∂(mean cross-entropy) / ∂output for each of them."""
    layers = trace(model, images, len(images) if training else None)
    delta = cross_entropy_gradient(layers[-1].output, labels, smoothing=0)
    return layers, backward(model, layers, delta, training)[1:]


def backward(
    model: Model, layers: list[Layer], delta: np.ndarray, training: bool = False
) -> list[np.ndarray]:
    """From a gradient at the logits to the gradients at the input and at every layer's output."""
    architecture, w = model.architecture, model.weights
    _, slope = ACTIVATIONS[architecture.activation]
    result = [delta]
    for i in range(len(layers), 0, -1):
        layer, delta = layers[i - 1], result[0]
        if i in architecture.active_layers:
            delta = delta * slope(layer.output)
        if i in architecture.norm_layers:
            variance = layer.x.var(axis=0, ddof=1) if training else w[f"norm{i}.running_var"]
            if training:  # the batch's mean and variance depend on x too
                along = (delta * layer.x_hat).sum(axis=0) / (len(delta) - 1)
                delta = delta - delta.mean(axis=0) - layer.x_hat * along
            delta = delta * w[f"norm{i}.gamma"] / np.sqrt(variance + EPSILON)
        result.insert(0, delta @ w[f"linear{i}.weight"])
    return result


def saturated_share(model: Model, output: np.ndarray) -> float:
    """The share of values on a flat end of the activation, where next to no gradient passes."""
    flat = {
        "tanh": np.abs(output) > SATURATED,
        "sigmoid": np.abs(2 * output - 1) > SATURATED,
        "elu": output < -SATURATED,
        "relu": output <= 0,
        "none": np.zeros_like(output),
    }
    return float(flat[model.architecture.activation].mean())


def dead_share(model: Model, output: np.ndarray) -> float:
    """The share of units that are on a flat end for every image, and so cannot learn."""
    return float(np.mean([saturated_share(model, unit) == 1 for unit in output.T]))


def most_helpful(model: Model, image: np.ndarray, layer: int, count: int) -> list[Unit]:
    """The units of a layer whose silence, to first order, would hurt the answer most."""
    layers, slopes = gradients(model, image[None], model.logits(image[None]).argmax(axis=1))
    harm = -(slopes[layer - 1] * layers[layer - 1].output)[0]
    return [(layer, int(unit)) for unit in np.argsort(-harm)[:count]]


def _normalise_in_batches(x: np.ndarray, size: int) -> np.ndarray:
    if size < 2:
        raise LabError("A batch of one has no variance, so BatchNorm cannot train on it.")
    batches = x.reshape(-1, size, x.shape[1])
    centred = batches - batches.mean(axis=1, keepdims=True)
    variance = batches.var(axis=1, ddof=1, keepdims=True)
    return (centred / np.sqrt(variance + EPSILON)).reshape(x.shape)
