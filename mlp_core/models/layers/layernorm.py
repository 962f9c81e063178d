"""Layer normalisation (Ba, Kiros and Hinton, arXiv 1607.06450)."""

from dataclasses import dataclass

from mlp_core.models.arrays import Array
from mlp_core.models.layers.batchnorm import EPSILON
from mlp_core.models.layers.layer import Layer, OnnxGraph, Pass, Weight


@dataclass
class LayerNorm(Layer):
    """y = γ x̂ + β, where x̂ = (x − mean) / √(variance + ε), for each example on its own.

    The statistics run over the units, so the batch plays no part, and training and evaluation
    are the same.
    """

    name: str
    size: int

    def arrays(self) -> dict[str, Weight]:
        return {
            f"{self.name}.gamma": Weight((self.size,), 1),
            f"{self.name}.beta": Weight((self.size,), is_shift=True),
        }

    def forward(self, p: Pass, x: Array) -> Array:
        gamma, beta = self.own(p.weights)
        centred = x - _mean(x)
        deviation = (_mean(centred**2) + EPSILON) ** 0.5
        x_hat = centred / deviation
        if p.keeps:
            p.notes[self.name] = x_hat, deviation
        return gamma[..., None, :] * x_hat + beta[..., None, :]

    def backward(self, p: Pass, x: Array, y: Array, delta: Array) -> Array:
        """With g = δ γ:  ∂loss/∂x = (g − mean(g) − x̂ · mean(g x̂)) / deviation"""
        (gamma, _), (x_hat, deviation) = self.own(p.weights), p.notes[self.name]
        if p.gradients:
            d_gamma, d_beta = self.own(p.gradients)
            d_gamma[...], d_beta[...] = (delta * x_hat).sum(axis=-2), delta.sum(axis=-2)
        g = delta * gamma[..., None, :]
        return (g - _mean(g) - x_hat * _mean(g * x_hat)) / deviation

    def numpy_code(self) -> list[str]:
        return [
            "x = x - x.mean(axis=1, keepdims=True)",
            f"x = x / np.sqrt(x.var(axis=1, keepdims=True) + {EPSILON})",
            f'x = w["{self.name}.gamma"] * x + w["{self.name}.beta"]',
        ]

    def torch_module(self) -> str:
        return f"nn.LayerNorm({self.size})"

    def onnx(self, graph: OnnxGraph, x: str) -> str:
        return graph("LayerNormalization", x, *self.names, epsilon=EPSILON)


def _mean(x: Array) -> Array:
    return x.mean(axis=-1, keepdims=True)
