"""Dropout (Srivastava et al., 2014). Outside training there is no mask, and it does nothing."""

from dataclasses import dataclass

from mlp_core.models.arrays import Array
from mlp_core.models.layers.layer import Layer, OnnxGraph, Pass


@dataclass
class Dropout(Layer):
    """y = x · mask, which is 0 for a dropped unit, and 1 / (1 − p) for a kept one."""

    name: str
    block: int

    def forward(self, p: Pass, x: Array) -> Array:
        return x * p.masks[self.block] if self.block in p.masks else x

    def backward(self, p: Pass, x: Array, y: Array, delta: Array) -> Array:
        """∂loss/∂x = δ · mask"""
        return self.forward(p, delta)

    def numpy_code(self) -> list[str]:
        return []

    def torch_code(self) -> list[str]:
        return []

    def onnx(self, graph: OnnxGraph, x: str) -> str:
        return x
