"""The layers of a network in NumPy, each with its derivative beside it.

Predicting, the inspection pages, `numpy-mlp`'s training and every export read these. A layer holds
no weights: it finds its own in `w`, by name. Arrays are (batch, units), and δ is ∂loss/∂output.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mlp_core.errors import LabError
from mlp_core.models.activations import Activation

Weights = dict[str, np.ndarray]
Shapes = dict[str, tuple[int, ...]]

EPSILON = 1e-5  # keeps BatchNorm from dividing by zero


class OnnxNode(NamedTuple):
    """For exports: the operator that takes x and these weights, and gives y."""

    operator: str
    weights: Sequence[str] = ()
    attributes: Sequence[tuple[str, Any]] = ()


@dataclass(frozen=True)
class Linear:
    """y = x Wᵀ + b"""

    block: int  # counted from 1. A block is a Linear and the layers up to the next one
    in_size: int
    out_size: int

    @property
    def name(self) -> str:
        return f"linear{self.block}"

    def shapes(self) -> Shapes:
        weight, bias = (self.out_size, self.in_size), (self.out_size,)
        return {f"{self.name}.weight": weight, f"{self.name}.bias": bias}

    def forward(self, w: Weights, x: np.ndarray) -> np.ndarray:
        return x @ w[f"{self.name}.weight"].T + w[f"{self.name}.bias"]

    def backward(self, w: Weights, x: np.ndarray, y: np.ndarray, delta: np.ndarray) -> np.ndarray:
        """∂loss/∂x = δ W"""
        return delta @ w[f"{self.name}.weight"]

    def gradients(self, x: np.ndarray, delta: np.ndarray) -> Weights:
        """∂loss/∂W = δᵀ x, and ∂loss/∂b = Σ δ"""
        return {f"{self.name}.weight": delta.T @ x, f"{self.name}.bias": delta.sum(axis=0)}

    def numpy_code(self) -> list[str]:
        return [f'x = x @ w["{self.name}.weight"].T + w["{self.name}.bias"]']

    def torch_code(self) -> str:
        return f"nn.Linear({self.in_size}, {self.out_size})"

    def onnx_node(self) -> OnnxNode:
        return OnnxNode("Gemm", list(self.shapes()), [("transB", 1)])


@dataclass(frozen=True)
class Norm:
    """BatchNorm: y = γ x̂ + β, where x̂ = (x − mean) / √(variance + ε)."""

    block: int
    size: int
    batch_size: int | None = None  # training mode: each so many rows use their own statistics

    @property
    def name(self) -> str:
        return f"norm{self.block}"

    def shapes(self) -> Shapes:
        parts = "gamma", "beta", "running_mean", "running_var"
        return {f"{self.name}.{part}": (self.size,) for part in parts}

    def statistics(self, w: Weights, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean, and √(variance + ε)."""
        mean, variance = w[f"{self.name}.running_mean"], w[f"{self.name}.running_var"]
        if self.batch_size == 1:
            raise LabError("A batch of one has no variance, so BatchNorm cannot train on it.")
        if self.batch_size:
            batches = x.reshape(-1, self.batch_size, self.size)
            mean = batches.mean(axis=1).repeat(self.batch_size, axis=0)
            variance = batches.var(axis=1, ddof=1).repeat(self.batch_size, axis=0)
        return mean, np.sqrt(variance + EPSILON)

    def normalise(self, w: Weights, x: np.ndarray) -> np.ndarray:
        mean, deviation = self.statistics(w, x)
        return (x - mean) / deviation

    def forward(self, w: Weights, x: np.ndarray) -> np.ndarray:
        return w[f"{self.name}.gamma"] * self.normalise(w, x) + w[f"{self.name}.beta"]

    def backward(self, w: Weights, x: np.ndarray, y: np.ndarray, delta: np.ndarray) -> np.ndarray:
        """∂loss/∂x = δ γ / deviation. In training mode, for one batch, the statistics move too."""
        if self.batch_size:
            x_hat = self.normalise(w, x)
            along = (delta * x_hat).sum(axis=0) / (len(x) - 1)
            delta = delta - delta.mean(axis=0) - x_hat * along
        return delta * w[f"{self.name}.gamma"] / self.statistics(w, x)[1]

    def numpy_code(self) -> list[str]:
        mean, var = (f'w["{self.name}.running_{part}"]' for part in ("mean", "var"))
        return [
            f"x = (x - {mean}) / np.sqrt({var} + {EPSILON})",
            f'x = w["{self.name}.gamma"] * x + w["{self.name}.beta"]',
        ]

    def torch_code(self) -> str:
        return f"nn.BatchNorm1d({self.size})"

    def onnx_node(self) -> OnnxNode:
        return OnnxNode("BatchNormalization", list(self.shapes()), [("epsilon", EPSILON)])


@dataclass(frozen=True)
class Activate:
    """y = f(x)"""

    block: int
    activation: Activation

    @property
    def name(self) -> str:
        return f"act{self.block}"

    def shapes(self) -> Shapes:
        return {}

    def forward(self, w: Weights, x: np.ndarray) -> np.ndarray:
        return self.activation.function(x)

    def backward(self, w: Weights, x: np.ndarray, y: np.ndarray, delta: np.ndarray) -> np.ndarray:
        """∂loss/∂x = δ f′(x)"""
        return delta * self.activation.slope(y)

    def numpy_code(self) -> list[str]:
        return [f"x = {self.activation.numpy_code}"]

    def torch_code(self) -> str:
        return f"nn.{self.activation.torch_module}()"

    def onnx_node(self) -> OnnxNode:
        return OnnxNode(self.activation.onnx_operator)


@dataclass(frozen=True, eq=False)
class Dropout:
    """y = x · mask, for one training step: 0 for a dropped unit, and 1 / (1 − p) for a kept one."""

    block: int
    mask: np.ndarray

    def forward(self, w: Weights, x: np.ndarray) -> np.ndarray:
        return x * self.mask

    def backward(self, w: Weights, x: np.ndarray, y: np.ndarray, delta: np.ndarray) -> np.ndarray:
        """∂loss/∂x = δ · mask"""
        return delta * self.mask


Layer = Linear | Norm | Activate


def mean_gap(batch_mean: np.ndarray, batch_var: np.ndarray, running_mean: np.ndarray) -> float:
    """|batch mean − running mean| in deviations of the batch, averaged over the units."""
    return float((np.abs(batch_mean - running_mean) / np.sqrt(batch_var + EPSILON)).mean())
