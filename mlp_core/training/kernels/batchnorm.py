"""BatchNorm in one operation each way, where the readable layer takes a dozen."""

import torch
from torch import Tensor

from mlp_core.models.layers.batchnorm import EPSILON, BatchNorm
from mlp_core.models.layers.layer import Pass

BACKWARD = torch.ops.aten.native_batch_norm_backward.default


class QuickBatchNorm(BatchNorm):
    """For a pass that learns, and for evaluation with no way back."""

    def forward(self, p: Pass, x: Tensor) -> Tensor:
        gamma, beta, mean, variance = self.own(p.weights)
        if not p.training:  # with the running statistics, it is a gain and a shift
            gain = gamma / (variance + EPSILON).sqrt()
            return torch.addcmul((beta - mean * gain).unsqueeze(-2), x, gain.unsqueeze(-2), out=x)
        # The routine normalises with the biased variance, which is c times the unbiased one.
        # Passing it γ√c and εc cancels the difference.
        c = 1 - 1 / x.shape[-2]
        gamma = gamma * c**0.5
        if x.ndim > 2:
            gamma, beta, mean, variance = (a.flatten() for a in (gamma, beta, mean, variance))
        channels = _as_channels(x)
        y, *batch = torch.native_batch_norm(
            channels, gamma, beta, mean, variance, True, self.momentum, EPSILON * c
        )
        p.notes[self.name] = c, (channels, gamma, mean, variance, *batch)
        return _like(x, y)

    def backward(self, p: Pass, x: Tensor, y: Tensor, delta: Tensor) -> Tensor:
        assert p.gradients
        (c, kept), (d_gamma, d_beta) = p.notes[self.name], self.own(p.gradients)
        delta = _as_channels(delta.to(x.dtype))
        delta, stretch, shift = BACKWARD(delta, *kept, True, EPSILON * c, [True, True, True])
        torch.mul(stretch.view_as(d_gamma), c**0.5, out=d_gamma)
        d_beta.copy_(shift.view_as(d_beta))
        return _like(x, delta)


def _as_channels(x: Tensor) -> Tensor:
    """To the routine, networks side by side are one wide layer: (1, all their units, batch)."""
    return x if x.ndim == 2 else x.mT.reshape(1, -1, x.shape[-2])


def _like(x: Tensor, channels: Tensor) -> Tensor:
    return channels if x.ndim == 2 else channels.view(x.mT.shape).mT
