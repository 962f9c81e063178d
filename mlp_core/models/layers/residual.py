"""A residual block (He et al., arXiv 1512.03385): its layers learn what to add to their input."""

from mlp_core.models.arrays import Array
from mlp_core.models.layers.chain import Chain
from mlp_core.models.layers.layer import OnnxGraph, Pass


class Residual(Chain):
    """y = x + f(x)"""

    def forward(self, p: Pass, x: Array) -> Array:
        return x + super().forward(p, x)

    def backward(self, p: Pass, x: Array, y: Array, delta: Array) -> Array:
        """∂loss/∂x = δ + δ f′(x), so δ gets through however little f lets pass."""
        return delta + super().backward(p, x, y, delta)

    def numpy_code(self) -> list[str]:
        return ["skip = x", *super().numpy_code(), "x = skip + x"]

    def torch_code(self) -> list[str]:
        return ["skip = x", *super().torch_code(), "x = skip + x"]

    def onnx(self, graph: OnnxGraph, x: str) -> str:
        return graph("Add", x, super().onnx(graph, x))
