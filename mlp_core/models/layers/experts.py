"""A mixture of experts (Jacobs et al., 1991): for each input, a gate decides whose answer counts.

Convex experts can so follow a shape that is not convex, each in its own region. Their shares depend
on the input, so the whole is not convex.
"""

from collections.abc import Callable
from dataclasses import dataclass

from mlp_core.models.arrays import Array
from mlp_core.models.layers.chain import Chain
from mlp_core.models.layers.layer import Layer, OnnxGraph, Pass, Weight
from mlp_core.models.layers.linear import Linear
from mlp_core.models.layers.members import Members
from mlp_core.models.tasks import softmax


@dataclass
class Experts(Members):
    """y = Σ gₖ fₖ(x), where the shares are g = softmax(gate(x))."""

    gate: Linear

    def arrays(self) -> dict[str, Weight]:
        return super().arrays() | self.gate.arrays()

    def forward(self, p: Pass, x: Array) -> Array:
        answers, shares = self.each(p, x), softmax(self.gate(p, x)).mT[..., None]
        if p.keeps:
            p.notes[self.name] = answers, shares
        return (shares * answers).sum(axis=-3)

    def backward(self, p: Pass, x: Array, y: Array, delta: Array) -> Array:
        """∂loss/∂fₖ = gₖ δ,  ∂loss/∂gateₖ = gₖ δ · (fₖ − y)

        An expert learns as much as it counted. Its share grows where it beat the mixture.
        """
        answers, shares = p.notes[self.name]
        own = shares * delta[..., None, :, :]
        by_gate = self.gate.back(p, (own * (answers - y[..., None, :, :])).sum(axis=-1).mT)
        by_experts = Chain.backward(self, p, x, y, own)
        return None if p.gradients else by_gate + by_experts.sum(axis=-3)

    def learn(self, p: Pass, x: Array, loss_gradient: Callable[[Array], Array]) -> Array:
        """All learn from one loss, as the layers of one network do."""
        return Layer.learn(self, p, x, loss_gradient)

    def joining_code(self) -> list[str]:
        return [
            *self.gate.numpy_code(),
            "shares = np.exp(x - x.max(axis=1, keepdims=True))",
            "x = (shares.T[..., None] * answers).sum(axis=0) / shares.sum(axis=1, keepdims=True)",
        ]

    def joining_onnx(self, graph: OnnxGraph, x: str, answers: list[str]) -> str:
        shares = graph("Softmax", self.gate.onnx(graph, x), axis=1)
        places = (graph("Constant", value_ints=[k]) for k in range(self.count))
        own = (graph("Gather", shares, place, axis=1) for place in places)
        return graph("Sum", *[graph("Mul", *pair) for pair in zip(own, answers, strict=True)])
