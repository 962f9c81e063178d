"""An ensemble: networks of one shape side by side, whose outputs are averaged.

Each weight gains a first axis, with a place for each member. The layers need not know: their
products are then batched ones.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from mlp_core.models.arrays import Array
from mlp_core.models.layers.chain import Chain
from mlp_core.models.layers.layer import OnnxGraph, Pass, Weight


@dataclass
class Members(Chain):
    """y = Σ fₖ(x) / count"""

    count: int

    def arrays(self) -> dict[str, Weight]:
        each = super().arrays().items()
        return {name: w._replace(shape=(self.count, *w.shape)) for name, w in each}

    def forward(self, p: Pass, x: Array) -> Array:
        return self.each(p, x).mean(axis=-3)

    def backward(self, p: Pass, x: Array, y: Array, delta: Array) -> Array:
        """∂loss/∂x = Σ δ fₖ′(x) / count"""
        return super().backward(p, x, y, delta[..., None, :, :] / self.count).sum(axis=-3)

    def each(self, p: Pass, x: Array) -> Array:
        """Every member's outputs: (members, batch, outputs)."""
        return super().forward(p, x[..., None, :, :])

    def learn(self, p: Pass, x: Array, loss_gradient: Callable[[Array], Array]) -> Array:
        """Each member learns from its own loss. Their mistakes then differ, and average out."""
        y = self.each(p, x)
        super().backward(p, x, y, loss_gradient(y.swapaxes(0, -3)).swapaxes(0, -3))
        return y.mean(axis=-3)

    def numpy_code(self) -> list[str]:
        kinds = tuple(dict.fromkeys(re.split(r"\d", name)[0] for name in super().arrays()))
        weights = f"{{name: w[name][k] for name in w if name.startswith({kinds})}}"
        return [
            "def member(w, x):",
            *(f"    {line}" for line in super().numpy_code()),
            "    return x",
            "",
            f"members = [{weights} for k in range({self.count})]",
            "answers = np.stack([member(weights, x) for weights in members])",
            *self.joining_code(),
        ]

    def joining_code(self) -> list[str]:
        """For exports: from x and the members' `answers` to the output."""
        return ["x = answers.mean(axis=0)"]

    def onnx(self, graph: OnnxGraph, x: str) -> str:
        answers = [Chain.onnx(self, graph.member(k), x) for k in range(self.count)]
        return self.joining_onnx(graph, x, answers)

    def joining_onnx(self, graph: OnnxGraph, x: str, answers: list[str]) -> str:
        return graph("Mean", *answers)
