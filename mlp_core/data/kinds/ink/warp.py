"""Random warps that keep what is written, applied to many images at once on their device."""

from functools import cache

import torch
from torch import Generator, Tensor
from torch.nn.functional import grid_sample

from mlp_core.data.kinds.ink.strokes import SIDE

BUMPS = 4  # an elastic warp is a BUMPS × BUMPS grid of smooth pushes


def warp_digits(images: Tensor, strength: float, generator: Generator) -> Tensor:
    """Turn, stretch, slant, move and bend digits, and vary the pen. (N, 28, 28), 0-255."""
    count, device = len(images), images.device
    basis, spread, identity = _warp_basis(device)
    noise = torch.randn(count, *spread.shape, generator=generator, device=device)
    # Some digits change little and some a lot, so that plain ones stay familiar.
    amount = strength * 1.5 * torch.rand(count, 1, 1, generator=generator, device=device)
    grid = (identity + amount * spread * noise) @ basis  # (N, 2, pixels): where each pixel reads
    grid = grid.view(count, 2, SIDE, SIDE).permute(0, 2, 3, 1)
    warped = grid_sample(images[:, None].float(), grid, align_corners=False)[:, 0]
    floor = 70 * strength * torch.rand(count, 1, 1, generator=generator, device=device)
    gain = 1 + 0.4 * strength * torch.rand(count, 1, 1, generator=generator, device=device)
    return warped.sub_(floor).mul_(gain * 255 / (255 - floor)).clamp_(0, 255)


@cache
def _warp_basis(device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """Fields x, y, 1 and the bumps; how much of each a warp takes; the mix that changes nothing."""
    axis = (torch.arange(SIDE) + 0.5) / SIDE * 2 - 1
    y, x = torch.cartesian_prod(axis, axis).T
    centres = torch.cartesian_prod(*[torch.linspace(-0.6, 0.6, BUMPS)] * 2)
    bumps = torch.exp(-((x - centres[:, :1]) ** 2 + (y - centres[:, 1:]) ** 2) / (2 * 0.25**2))
    basis = torch.cat([torch.stack([x, y, torch.ones_like(x)]), bumps])
    affine = torch.tensor([[0.15, 0.2, 0.04], [0.13, 0.08, 0.04]])
    spread = torch.cat([affine, torch.full((2, BUMPS**2), 0.07)], dim=1)
    return basis.to(device), spread.to(device), torch.eye(*spread.shape, device=device)
