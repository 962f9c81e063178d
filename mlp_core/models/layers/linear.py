"""Each unit's weighted sum of the layer before."""

from dataclasses import dataclass

from mlp_core.models.arrays import Array
from mlp_core.models.layers.layer import Layer, OnnxGraph, Pass, Weight


@dataclass
class Linear(Layer):
    """y = x Wᵀ + b"""

    name: str
    in_size: int
    out_size: int
    deviation: float  # of the weights at the start
    is_first: bool = False  # nothing before it learns
    non_negative: bool = False
    learns_bias: bool = True  # BatchNorm would subtract it away again, with the mean

    def arrays(self) -> dict[str, Weight]:
        shape = self.out_size, self.in_size
        matrix = Weight(shape, 0, self.deviation, decays=True, non_negative=self.non_negative)
        return {f"{self.name}.weight": matrix, f"{self.name}.bias": Weight((self.out_size,))}

    def forward(self, p: Pass, x: Array) -> Array:
        weight, bias = self.own(p.weights)
        return x @ weight.mT + bias[..., None, :]

    def backward(self, p: Pass, x: Array, y: Array, delta: Array) -> Array:
        """∂loss/∂W = δᵀ x,  ∂loss/∂b = Σ δ,  ∂loss/∂x = δ W"""
        weight, _ = self.own(p.weights)
        if p.gradients:
            d_weight, d_bias = self.own(p.gradients)
            d_weight[...] = delta.mT @ x
            d_bias[...] = delta.sum(axis=-2) if self.learns_bias else 0
        return None if p.gradients and self.is_first else delta @ weight

    def numpy_code(self) -> list[str]:
        return [f'x = x @ w["{self.name}.weight"].T + w["{self.name}.bias"]']

    def torch_module(self) -> str:
        return f"nn.Linear({self.in_size}, {self.out_size})"

    def onnx(self, graph: OnnxGraph, x: str) -> str:
        return graph("Gemm", x, *self.names, transB=1)
