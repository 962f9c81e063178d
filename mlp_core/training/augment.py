"""Random changes that keep an image's class, applied to many images at once on their device."""

from functools import cache

import torch
from torch import Generator, Tensor
from torch.nn.functional import grid_sample

from mlp_core.data.digits import SIDE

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


def flip_and_shift(images: Tensor, reach: int, generator: Generator) -> Tensor:
    """Mirror half the pictures and move each by up to `reach` pixels. (N, 32, 32, 3)."""
    count, side, device = len(images), images.shape[1], images.device
    shift = torch.randint(-reach, reach + 1, (2, count, 1), generator=generator, device=device)
    rows, columns = (torch.arange(side, device=device) + shift).clamp(0, side - 1)
    mirrored = torch.rand(count, 1, generator=generator, device=device) < 0.5
    columns = torch.where(mirrored, side - 1 - columns, columns)
    source = (rows[:, :, None] * side + columns[:, None, :]).view(count, -1, 1)
    return images.view(count, -1, 3).gather(1, source.expand(-1, -1, 3)).view_as(images)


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
