"""Activations that work in place, and go back in one operation."""

from collections.abc import Callable
from functools import cached_property

import torch
from torch import Tensor

from mlp_core.models.activations import ACTIVATIONS, Activation
from mlp_core.models.layers.activate import Activate
from mlp_core.models.layers.layer import Pass

aten = torch.ops.aten
MINUS_ONE = torch.tensor(-1.0)
MANY = 10_000  # numbers. With fewer, starting an operation costs more than doing it


def _tanh(z: Tensor) -> Tensor:
    """tanh(z) = 2 sigmoid(2z) − 1, which takes half as long as PyTorch's own on an AMD CPU."""
    if not z.is_cpu or z.numel() < MANY:
        return z.tanh_()
    return torch.add(MINUS_ONE, z.add_(z).sigmoid_(), alpha=2, out=z)


# The function, and the way back through it from δ, given the output a.
SUPPORTED: dict[Activation, tuple[Callable[..., Tensor], Callable[..., Tensor]]] = {
    ACTIVATIONS["tanh"]: (_tanh, aten.tanh_backward.default),
    ACTIVATIONS["sigmoid"]: (torch.sigmoid_, aten.sigmoid_backward.default),
    ACTIVATIONS["relu"]: (torch.relu_, lambda delta, a: aten.threshold_backward(delta, a, 0)),
    ACTIVATIONS["elu"]: (aten.elu_, lambda delta, a: aten.elu_backward(delta, 1, 1, 1, True, a)),
}


class QuickActivate(Activate):
    @cached_property
    def routines(self) -> tuple[Callable[..., Tensor], Callable[..., Tensor]]:
        return SUPPORTED[self.activation]

    def forward(self, p: Pass, x: Tensor) -> Tensor:
        return self.routines[0](x)

    def backward(self, p: Pass, x: Tensor, y: Tensor, delta: Tensor) -> Tensor:
        return self.routines[1](delta, y)
