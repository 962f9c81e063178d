"""Linear, in 16 bits if asked, and by the quickest product that the device has."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import linear

from mlp_core.models.layers.layer import Pass
from mlp_core.models.layers.linear import Linear

# PyTorch's usual float32 product leaves an AMD CPU's AVX-512 unused. oneDNN's is twice as quick.
HAS_ONEDNN = (
    torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
)
ONEDNN_FROM = 2_000_000  # multiplications. With fewer, starting it costs more than it saves


def product(a: Tensor, b: Tensor, bias: Tensor | None = None) -> Tensor:
    """a bᵀ + bias. Where several networks share b, their products are one."""
    if b.ndim > 2:
        return a @ b.mT
    if a.ndim > 2:
        return product(a.reshape(-1, a.shape[-1]), b).view(*a.shape[:-1], -1)
    is_plain = a.is_cpu and a.dtype == torch.float32
    if HAS_ONEDNN and is_plain and a.numel() * b.shape[0] >= ONEDNN_FROM:
        return torch.ops.mkldnn._linear_pointwise.default(a, b, bias, "none", [], "")
    return linear(a, b, bias)


@dataclass
class QuickLinear(Linear):
    precision: torch.dtype | None = None

    def forward(self, p: Pass, x: Tensor) -> Tensor:
        weight, bias = self.own(p.weights)
        if self.precision and p.training:
            x, weight, bias = (each.to(self.precision) for each in (x, weight, bias))
        if x.ndim > 2 and x.shape[:-2].numel() == 1:  # an ensemble's members share it
            x = x.reshape(x.shape[-2:])
        if p.keeps:
            p.notes[self.name] = x, weight
        if weight.ndim == 2:
            return product(x, weight, bias)
        # Side by side, each unit's batch lies in one piece, as the BatchNorm kernel needs it.
        return product(weight, x).add_(bias.unsqueeze(-1)).mT

    def backward(self, p: Pass, x: Tensor, y: Tensor, delta: Tensor) -> Tensor | None:
        x, weight = p.notes[self.name]
        delta = delta.to(weight.dtype) if self.precision else delta
        if p.gradients:
            d_weight, d_bias = self.own(p.gradients)
            d_weight.copy_(product(delta.mT, x.mT))
            d_bias.copy_(delta.sum(-2)) if self.learns_bias else d_bias.zero_()
            if self.is_first:
                return None
        return product(delta, weight.mT) if weight.ndim == 2 else (weight.mT @ delta.mT).mT
