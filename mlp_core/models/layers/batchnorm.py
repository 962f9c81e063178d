"""Batch normalisation (Ioffe and Szegedy, arXiv 1502.03167)."""

from dataclasses import dataclass

import numpy as np

from mlp_core.errors import LabError
from mlp_core.models.arrays import Array
from mlp_core.models.layers.layer import Layer, OnnxGraph, Pass, Weight

EPSILON = 1e-5  # keeps it from dividing by zero


@dataclass
class BatchNorm(Layer):
    """y = γ x̂ + β, where x̂ = (x − mean) / √(variance + ε), for each unit on its own.

    Training takes the mean and the unbiased variance from the batch, and follows them with
    running = (1 − m) · running + m · batch. Evaluation uses the running values, so that an
    answer does not depend on the other examples in the batch.
    """

    name: str
    size: int
    momentum: float = 0.1
    non_negative: bool = False

    def arrays(self) -> dict[str, Weight]:
        shape = (self.size,)
        return {
            f"{self.name}.gamma": Weight(shape, 1, non_negative=self.non_negative),
            f"{self.name}.beta": Weight(shape, is_shift=True),
            f"{self.name}.running_mean": Weight(shape, learned=False),
            f"{self.name}.running_var": Weight(shape, 1, learned=False, non_negative=True),
        }

    def forward(self, p: Pass, x: Array) -> Array:
        gamma, beta, *running = (array[..., None, :] for array in self.own(p.weights))
        mean, variance = batch_statistics(x) if p.training else running
        if p.training and p.gradients:
            for kept, new in zip(running, (mean, variance), strict=True):
                kept += self.momentum * (new - kept)
        deviation = (variance + EPSILON) ** 0.5
        x_hat = (x - mean) / deviation
        if p.keeps:
            p.notes[self.name] = x_hat, deviation
        return gamma * x_hat + beta

    def backward(self, p: Pass, x: Array, y: Array, delta: Array) -> Array:
        """∂loss/∂γ = Σ δ x̂,  ∂loss/∂β = Σ δ,  ∂loss/∂x = δ γ / deviation

        In training, x moves the mean and the variance too. That takes away the part of δ that
        would shift the whole batch, and the part that would stretch it.
        """
        (gamma, *_), (x_hat, deviation) = self.own(p.weights), p.notes[self.name]
        shift, stretch = delta.sum(axis=-2), (delta * x_hat).sum(axis=-2)
        if p.gradients:
            d_gamma, d_beta = self.own(p.gradients)
            d_gamma[...], d_beta[...] = stretch, shift
        if p.training:
            count = x.shape[-2]
            delta = delta - shift[..., None, :] / count
            delta -= x_hat * (stretch[..., None, :] / (count - 1))
        return delta * (gamma[..., None, :] / deviation)

    def numpy_code(self) -> list[str]:
        gamma, beta, mean, variance = (f'w["{name}"]' for name in self.names)
        return [f"x = (x - {mean}) / np.sqrt({variance} + {EPSILON})", f"x = {gamma} * x + {beta}"]

    def torch_module(self) -> str:
        return f"nn.BatchNorm1d({self.size})"

    def onnx(self, graph: OnnxGraph, x: str) -> str:
        return graph("BatchNormalization", x, *self.names, epsilon=EPSILON)


def batch_statistics(x: Array) -> tuple[Array, Array]:
    """Each unit's mean and unbiased variance."""
    if (count := x.shape[-2]) < 2:
        raise LabError("A batch of one has no variance, so BatchNorm cannot train on it.")
    mean = x.mean(axis=-2, keepdims=True)
    return mean, ((x - mean) ** 2).sum(axis=-2, keepdims=True) / (count - 1)


def mean_gap(batch_mean: np.ndarray, batch_var: np.ndarray, running_mean: np.ndarray) -> Array:
    """|batch mean − running mean| in deviations of the batch, averaged over the units."""
    return (np.abs(batch_mean - running_mean) / np.sqrt(batch_var + EPSILON)).mean(axis=-1)
