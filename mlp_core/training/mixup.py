"""Mixup (Zhang et al.): training on blends of two examples, labelled with the same blend."""

from torch import Tensor
from torch.nn.functional import one_hot


def mix(x: Tensor, labels: Tensor, shares: Tensor, classes: int) -> tuple[Tensor, Tensor]:
    """Each example takes a share, (batch, 1), of the one before it. So does its target."""
    targets = one_hot(labels, classes).to(x.dtype)
    return x.lerp(x.roll(1, dims=0), shares), targets.lerp(targets.roll(1, dims=0), shares)
