"""Experiments with BatchNorm's statistics."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlp_core.analysis.layers import LayerValues, trace
from mlp_core.data.description import Split
from mlp_core.models.activations import Activation
from mlp_core.models.layers.batchnorm import EPSILON, BatchNorm, mean_gap
from mlp_core.models.model import Model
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


def norm_statistics(model: Model, blocks: list[LayerValues]) -> list[NormStatistics]:
    """What each layer has stored, beside what reached it in a forward pass."""
    result = []
    for block, values in zip(model.blocks, blocks, strict=True):
        for layer in block.all(BatchNorm):
            gamma, beta, mean, var = layer.own(model.member().weights)
            batch = values.x.mean(axis=0), values.x.var(axis=0, ddof=1)
            result.append(NormStatistics(mean, var, *batch, gamma, beta))
    return result


def worked_sums(
    activation: Activation, x: float, mean: float, var: float, gamma: float, beta: float
) -> list[float]:
    """These five values, then x̂, y and the output, rounded so that the sums work by hand."""

    def normalise(x: float, mean: float, var: float) -> float:
        return float((x - mean) / np.sqrt(var + EPSILON))

    x, mean, var = rounded_for(normalise, x, mean, var)
    x_hat = round(normalise(x, mean, var), 3)
    gamma, beta = rounded_for(lambda gamma, beta: gamma * x_hat + beta, gamma, beta)
    y = round(gamma * x_hat + beta, 3)
    output = round(float(activation.function(np.array(y))), 3)
    return [x, mean, var, gamma, beta, x_hat, y, output]


def reestimate(model: Model, images: np.ndarray) -> Model:
    """A copy whose running statistics are those of these images. It needs no labels."""
    model = model.member()
    weights, measured = (
        dict(model.weights),
        norm_statistics(model, trace(model, images, len(images))),
    )
    for layer, seen in zip(model.network.all(BatchNorm), measured, strict=True):
        *_, mean, var = layer.names
        weights |= {mean: seen.batch_mean, var: seen.batch_var}
    return replace(model, weights=weights)


def outputs_in_batch(model: Model, image: np.ndarray, mates: np.ndarray) -> np.ndarray:
    """The model's outputs for an image in training mode, in one batch with its mates."""
    batch = np.concatenate([image[None], mates])
    return np.asarray(trace(model, batch, len(batch))[-1].output[0])


def training_mode_score(model: Model, examples: Split, size: int, alike: bool) -> float | None:
    """The score in batches of `size`, or None if no batch can be filled.

    They are mixed or, if `alike`, each of one class or of neighbouring amounts.
    """
    labels = examples.labels
    if alike and model.dataset.classes:
        groups = [np.flatnonzero(labels == c) for c in np.unique(labels)]
    else:
        count = len(labels) // size * size  # cut before sorting, or the highest would go
        groups = [np.argsort(labels[:count]) if alike else np.arange(count)]
    rows = np.concatenate([group[: len(group) // size * size] for group in groups])
    if not len(rows):
        return None
    return model.task.score(
        trace(model, examples.inputs[rows], size)[-1].output, labels[rows]
    ).value
