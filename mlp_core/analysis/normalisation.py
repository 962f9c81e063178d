"""Experiments with BatchNorm's statistics."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlp_core.analysis.layers import Block, trace
from mlp_core.data.description import Split
from mlp_core.models.activations import ACTIVATIONS, ActivationName
from mlp_core.models.layers.batchnorm import EPSILON, mean_gap
from mlp_core.models.model import Model
from mlp_core.models.tasks import softmax
from mlp_core.numbers import rounded_for


class NormStatistics(NamedTuple):
    """One BatchNorm layer: a number for each unit."""

    running_mean: np.ndarray
    running_var: np.ndarray
    batch_mean: np.ndarray
    batch_var: np.ndarray
    gamma: np.ndarray
    beta: np.ndarray

    @property
    def gap(self) -> float:
        return mean_gap(self.batch_mean, self.batch_var, self.running_mean)

    def of_units(self, units: slice) -> "NormStatistics":
        return NormStatistics(*(numbers[units] for numbers in self))


def norm_statistics(model: Model, blocks: list[Block]) -> list[NormStatistics]:
    """What each layer has stored, beside what reached it in a forward pass."""
    result = []
    for i in model.architecture.norm_layers:
        names = ("running_mean", "running_var", "gamma", "beta")
        mean, var, gamma, beta = (model.weights[f"norm{i}.{name}"] for name in names)
        x = blocks[i - 1].x
        result.append(NormStatistics(mean, var, x.mean(axis=0), x.var(axis=0, ddof=1), gamma, beta))
    return result


def worked_sums(
    activation: ActivationName, x: float, mean: float, var: float, gamma: float, beta: float
) -> list[float]:
    """These five values, then x̂, y and the output, rounded so that the sums work by hand."""

    def normalise(x: float, mean: float, var: float) -> float:
        return float((x - mean) / np.sqrt(var + EPSILON))

    x, mean, var = rounded_for(normalise, x, mean, var)
    x_hat = round(normalise(x, mean, var), 3)
    gamma, beta = rounded_for(lambda gamma, beta: gamma * x_hat + beta, gamma, beta)
    y = round(gamma * x_hat + beta, 3)
    output = round(float(ACTIVATIONS[activation].function(np.array(y))), 3)
    return [x, mean, var, gamma, beta, x_hat, y, output]


def reestimate(model: Model, images: np.ndarray) -> Model:
    """A copy whose running statistics are those of these images. It needs no labels."""
    weights, in_training_mode = dict(model.weights), trace(model, images, len(images))
    for i, layer in enumerate(norm_statistics(model, in_training_mode), start=1):
        weights |= {
            f"norm{i}.running_mean": layer.batch_mean,
            f"norm{i}.running_var": layer.batch_var,
        }
    return replace(model, weights=weights)


def answer_in_batch(model: Model, image: np.ndarray, mates: np.ndarray) -> np.ndarray:
    """An image's probabilities in training mode, in one batch with its mates."""
    batch = np.concatenate([image[None], mates])
    return softmax(trace(model, batch, len(batch))[-1].output[0])


def training_mode_accuracy(model: Model, pool: Split, size: int, one_class: bool) -> float | None:
    """Accuracy in batches of `size`, mixed or each of one class. None if no batch can be filled."""
    labels = pool.labels
    groups = (
        [np.flatnonzero(labels == c) for c in np.unique(labels)]
        if one_class
        else [np.arange(len(labels))]
    )
    rows = np.concatenate([group[: len(group) // size * size] for group in groups])
    if not len(rows):
        return None
    logits = trace(model, pool.inputs[rows], size)[-1].output
    return float((logits.argmax(axis=1) == labels[rows]).mean())
