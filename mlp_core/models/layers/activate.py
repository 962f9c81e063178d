"""The bend after a sum. The functions themselves are in `models/activations.py`."""

from dataclasses import dataclass

from mlp_core.models.activations import Activation
from mlp_core.models.arrays import Array
from mlp_core.models.layers.layer import Layer, OnnxGraph, Pass


@dataclass
class Activate(Layer):
    """y = f(x)"""

    name: str
    activation: Activation

    def forward(self, p: Pass, x: Array) -> Array:
        return self.activation.function(x)

    def backward(self, p: Pass, x: Array, y: Array, delta: Array) -> Array:
        """∂loss/∂x = δ f′(x)"""
        return delta * self.activation.slope(x, y)

    def numpy_code(self) -> list[str]:
        return [f"x = {self.activation.numpy_code}"]

    def torch_module(self) -> str:
        return self.activation.torch_module

    def onnx(self, graph: OnnxGraph, x: str) -> str:
        return self.activation.onnx(graph, x)
