"""What every layer does.

Arrays are (batch, units), and δ is ∂loss/∂output. Any axes before those two belong to networks
that run side by side, which is why sums go along axis −2 for the batch and −1 for the units.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from mlp_core.models.arrays import Array, Weights


class Weight(NamedTuple):
    """One of a layer's arrays: its shape, where it starts and how training treats it."""

    shape: tuple[int, ...]
    start: float = 0.0
    deviation: float = 0.0  # of a random start
    is_shift: bool = False  # a β, which starts where the recipe says
    learned: bool = True  # by gradient descent
    decays: bool = False
    non_negative: bool = False


@dataclass
class Pass:
    """One way through a network and back. Layers hold no numbers: they find them here."""

    weights: Weights
    training: bool = False  # BatchNorm takes its statistics from the batch
    masks: dict[int, Array] = field(default_factory=dict)  # of dropout, by block
    gradients: Weights | None = None  # if the network learns, where ∂loss/∂weight is written
    keeps: bool = True  # whether the rest is noted, by the layer's name. Going back needs it
    inputs: dict[str, Array] = field(default_factory=dict)
    outputs: dict[str, Array] = field(default_factory=dict)
    deltas: dict[str, Array] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)


class OnnxGraph(Protocol):
    """What a layer exports itself to. Values and weights go by their names."""

    def __call__(self, operator: str, *inputs: str | float, **attributes: object) -> str:
        """Add a node, and name its output."""

    def member(self, number: int) -> "OnnxGraph":
        """The same graph, with the weights of one of several networks side by side."""


class Layer:
    name: str

    def arrays(self) -> dict[str, Weight]:
        """Its weights, by the names that they have in a file."""
        return {}

    def forward(self, p: Pass, x: Array) -> Array:
        raise NotImplementedError

    def backward(self, p: Pass, x: Array, y: Array, delta: Array) -> Array:
        """From ∂loss/∂y to ∂loss/∂x. On the way, a layer writes its weights' gradients."""
        raise NotImplementedError

    def __call__(self, p: Pass, x: Array) -> Array:
        y = self.forward(p, x)
        if p.keeps:
            p.inputs[self.name], p.outputs[self.name] = x, y
        return y

    def back(self, p: Pass, delta: Array) -> Array:
        """`backward`, for the input that it was last called with."""
        p.deltas[self.name] = delta
        return self.backward(p, p.inputs[self.name], p.outputs[self.name], delta)

    def learn(self, p: Pass, x: Array, loss_gradient: Callable[[Array], Array]) -> Array:
        """Backpropagation: forward to the outputs, which it returns, and back from the loss."""
        y = self(p, x)
        self.back(p, loss_gradient(y))
        return y

    def own(self, weights: Weights) -> list[Array]:
        """Of a whole network's weights or gradients, this layer's, in the order of `arrays`."""
        return [weights[name] for name in self.names if name in weights]

    @cached_property
    def names(self) -> list[str]:
        return list(self.arrays())

    def leaves(self) -> Iterator["Layer"]:
        """The plain layers that it is made of, in order."""
        yield self

    def map(self, change: Callable[["Layer"], "Layer"]) -> "Layer":
        """A copy with each plain layer changed."""
        return change(self)

    def numpy_code(self) -> list[str]:
        """For exports: lines that turn x into the output, with the weights in `w`."""
        raise NotImplementedError

    def torch_module(self) -> str:
        """For exports: the module of torch.nn that does the same, if it takes one."""
        return ""

    def torch_code(self) -> list[str]:
        """For exports: the lines of a module's `forward`."""
        return [f"x = self.{self.name}(x)"]

    def onnx(self, graph: OnnxGraph, x: str) -> str:
        raise NotImplementedError
