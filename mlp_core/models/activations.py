"""The activation functions. Everything that MLP Lab knows about one is in its entry here."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from mlp_core.models.arrays import Array, library
from mlp_core.models.layers.layer import OnnxGraph

ActivationName = Literal["tanh", "relu", "elu", "gelu", "sigmoid", "none"]

SATURATED = 0.97  # of the way to a flat end
GELU_A, GELU_B = math.sqrt(2 / math.pi), 0.044715


class Activation(NamedTuple):
    title: str
    function: Callable[[Array], Array]  # a = f(z)
    slope: Callable[[Array, Array], Array]  # f′(z), given z and a
    is_flat: Callable[[np.ndarray], np.ndarray]  # whether a lies where next to no gradient passes
    convex: bool  # and non-decreasing
    numpy_code: str  # for exports, in terms of x
    torch_module: str
    onnx: Callable[[OnnxGraph, str], str]


def tanh(z: Array) -> Array:
    return library(z).tanh(z)


def relu(z: Array) -> Array:
    return library(z).clip(z, 0, None)


def _gelu_gate(z: Array) -> Array:
    """Close to the normal distribution function (Hendrycks and Gimpel, arXiv 1606.08415)."""
    return (1 + tanh(GELU_A * (z + GELU_B * z * z * z))) / 2


def _gelu_slope(z: Array, a: Array) -> Array:
    gate = _gelu_gate(z)
    return gate + a * (1 - gate) * (2 * GELU_A * (1 + 3 * GELU_B * z * z))


def _gelu_onnx(graph: OnnxGraph, z: str) -> str:
    inner = graph("Add", z, graph("Mul", graph("Pow", z, 3), GELU_B))
    return graph("Mul", z, graph("Sigmoid", graph("Mul", inner, 2 * GELU_A)))


ACTIVATIONS: dict[ActivationName, Activation] = {
    "tanh": Activation(
        "tanh",
        function=tanh,
        slope=lambda z, a: 1 - a * a,
        is_flat=lambda a: np.abs(a) > SATURATED,
        convex=False,
        numpy_code="np.tanh(x)",
        torch_module="nn.Tanh()",
        onnx=lambda graph, z: graph("Tanh", z),
    ),
    "relu": Activation(
        "ReLU",
        function=relu,
        slope=lambda z, a: a > 0,
        is_flat=lambda a: a <= 0,
        convex=True,
        numpy_code="np.maximum(x, 0)",
        torch_module="nn.ReLU()",
        onnx=lambda graph, z: graph("Relu", z),
    ),
    "elu": Activation(
        "ELU",
        function=lambda z: relu(z) + library(z).expm1(-relu(-z)),
        slope=lambda z, a: 1 - relu(-a),
        is_flat=lambda a: a < -SATURATED,
        convex=True,
        numpy_code="np.where(x > 0, x, np.expm1(np.minimum(x, 0)))",
        torch_module="nn.ELU()",
        onnx=lambda graph, z: graph("Elu", z),
    ),
    "gelu": Activation(
        "GELU",
        function=lambda z: z * _gelu_gate(z),
        slope=_gelu_slope,
        is_flat=lambda a: (a <= 0) & (a > SATURATED - 1),
        convex=False,
        numpy_code=f"x * (1 + np.tanh({GELU_A:.8f} * (x + {GELU_B} * x**3))) / 2",
        torch_module='nn.GELU(approximate="tanh")',
        onnx=_gelu_onnx,
    ),
    "sigmoid": Activation(
        "sigmoid",
        function=lambda z: (1 + tanh(z / 2)) / 2,  # 1 / (1 + exp(−z)), which cannot overflow
        slope=lambda z, a: a * (1 - a),
        is_flat=lambda a: np.abs(2 * a - 1) > SATURATED,
        convex=False,
        numpy_code="1 / (1 + np.exp(-x))",
        torch_module="nn.Sigmoid()",
        onnx=lambda graph, z: graph("Sigmoid", z),
    ),
    "none": Activation(
        "linear",
        function=lambda z: z,
        slope=lambda z, a: library(a).ones_like(a),
        is_flat=np.zeros_like,
        convex=True,
        numpy_code="x",
        torch_module="nn.Identity()",
        onnx=lambda graph, z: graph("Identity", z),
    ),
}
