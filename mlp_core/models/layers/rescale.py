"""The end of a regression, which learns labels of mean 0 and deviation 1."""

from dataclasses import dataclass

from mlp_core.models.arrays import Array
from mlp_core.models.layers.layer import Layer, OnnxGraph, Pass, Weight


@dataclass
class Rescale(Layer):
    """y = x · deviation + mean, which is in the label's own unit. Both are the training labels'."""

    name: str = "output"

    def arrays(self) -> dict[str, Weight]:
        return {
            f"{self.name}.mean": Weight((1,), learned=False),
            f"{self.name}.std": Weight((1,), 1, learned=False, non_negative=True),
        }

    def forward(self, p: Pass, x: Array) -> Array:
        mean, deviation = self.own(p.weights)
        return x * deviation + mean

    def backward(self, p: Pass, x: Array, y: Array, delta: Array) -> Array:
        """∂loss/∂x = δ · deviation"""
        return delta * self.own(p.weights)[1]

    def numpy_code(self) -> list[str]:
        return [f'x = x * w["{self.name}.std"] + w["{self.name}.mean"]']

    def onnx(self, graph: OnnxGraph, x: str) -> str:
        mean, deviation = self.names
        return graph("Add", graph("Mul", x, deviation), mean)
