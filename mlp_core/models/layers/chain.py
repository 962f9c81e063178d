"""Layers one after another are a layer too."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from mlp_core.models.arrays import Array
from mlp_core.models.layers.layer import Layer, OnnxGraph, Pass, Weight

Kind = TypeVar("Kind", bound=Layer)


@dataclass
class Chain(Layer):
    name: str
    layers: Sequence[Layer]

    def forward(self, p: Pass, x: Array) -> Array:
        for layer in self.layers:
            x = layer(p, x)
        return x

    def backward(self, p: Pass, x: Array, y: Array, delta: Array) -> Array:
        """The chain rule: each layer hands δ on to the one before it."""
        for layer in reversed(self.layers):
            delta = layer.back(p, delta)
        return delta

    def arrays(self) -> dict[str, Weight]:
        return {name: weight for layer in self.layers for name, weight in layer.arrays().items()}

    def leaves(self) -> Iterator[Layer]:
        return (leaf for layer in self.layers for leaf in layer.leaves())

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [leaf for leaf in self.leaves() if isinstance(leaf, kind)]

    def map(self, change: Callable[[Layer], Layer]) -> Self:
        return replace(self, layers=[layer.map(change) for layer in self.layers])

    def numpy_code(self) -> list[str]:
        return [line for layer in self.layers for line in layer.numpy_code()]

    def torch_code(self) -> list[str]:
        return [line for layer in self.layers for line in layer.torch_code()]

    def onnx(self, graph: OnnxGraph, x: str) -> str:
        for layer in self.layers:
            x = layer.onnx(graph, x)
        return x
