"""Soft clipping of the inputs, as in RealMLP (Holzmüller et al., arXiv 2407.04491).

A table has outliers, and a network of ReLUs carries its last slope on as far as they go.
"""

from dataclasses import dataclass

from mlp_core.models.arrays import Array
from mlp_core.models.layers.layer import Layer, OnnxGraph, Pass

LIMIT = 3  # standard deviations


@dataclass
class SoftClip(Layer):
    """y = x / √(1 + (x / 3)²), which is nearly x for a usual input, and never passes ±3."""

    name: str = "clip"

    def forward(self, p: Pass, x: Array) -> Array:
        return x / _stretch(x)

    def backward(self, p: Pass, x: Array, y: Array, delta: Array) -> Array:
        """∂loss/∂x = δ / √(1 + (x / 3)²)³. In training, no δ comes this far."""
        return None if p.gradients else delta * _stretch(x) ** -3

    def numpy_code(self) -> list[str]:
        return [f"x = x / (1 + (x / {LIMIT}) ** 2) ** 0.5"]

    def torch_code(self) -> list[str]:
        return self.numpy_code()

    def onnx(self, graph: OnnxGraph, x: str) -> str:
        square = graph("Pow", graph("Div", x, LIMIT), 2)
        return graph("Div", x, graph("Sqrt", graph("Add", square, 1)))


def _stretch(x: Array) -> Array:
    return (1 + (x / LIMIT) ** 2) ** 0.5
