"""Random warps that keep what is written, applied to many images at once on their device."""

from functools import cache

import torch
from torch import Generator, Tensor

from mlp_core.data.kinds.ink.strokes import SIDE

SHARED_BY = 16  # images take one warp, since working out where each pixel reads is most of the cost
FEWEST_WARPS = 32

# Standard deviations, where the image runs from −1 to 1: of x and of y, by x, by y and by nothing.
AFFINE = ((0.15, 0.2, 0.04), (0.13, 0.08, 0.04))
BUMPS = 4  # an elastic warp is a BUMPS × BUMPS grid of smooth pushes
BUMP_PUSH, BUMP_WIDTH, OUTERMOST_BUMP = 0.07, 0.25, 0.6
MOST_WARP = 1.5  # times those. Some digits change little, so that plain ones stay familiar
THINNING = 70  # grey levels that may be taken off a stroke's soft edge
THICKENING = 0.4  # how much brighter that edge may become


def warp_digits(images: Tensor, strength: float, generator: Generator) -> Tensor:
    """Turn, stretch, slant, move and bend digits, and vary the pen. (N, 28, 28), 0-255."""
    count, device = len(images), images.device
    warps = min(count, max(FEWEST_WARPS, -(-count // SHARED_BY)))
    if spare := -count % warps:
        images = torch.cat([images, images[:spare]])
    # Image i takes warp i % warps, so that a small batch cut from these has many different warps.
    warped = resample(images.reshape(-1, warps * SIDE**2), _grids(warps, strength, generator))
    thin, thick = strength * torch.rand(2, count, 1, 1, generator=generator, device=device)
    floor, gain = THINNING * thin, 1 + THICKENING * thick
    warped = warped.view(-1, SIDE, SIDE)[:count].float()
    return warped.sub_(floor).mul_(gain * 255 / (255 - floor)).clamp_(0, 255)


def resample(rows: Tensor, grids: Tensor) -> Tensor:
    """Read uint8 images where their grids say, to the nearest half pixel.

    A row holds one image for each grid, end to end. Mixing four pixels for each new one, as
    `grid_sample` does, takes several times as long as making the half-way pixels in advance.
    """
    length = rows.shape[1]
    planes = rows.new_zeros(len(rows), 4, length)
    plain, right, down, both = planes.unbind(1)
    plain.copy_(rows)
    for plane, source, step in ((right, plain, 1), (down, plain, SIDE), (both, right, SIDE)):
        halves = source >> 1
        torch.add(halves[:, :-step], halves[:, step:], out=plane[:, :-step])

    places = (grids * SIDE + (SIDE - 1)).round_() / 2  # in pixels
    whole = places.floor()
    (x, y), (half_x, half_y) = whole.unbind(1), (places - whole).unbind(1)
    starts = torch.arange(0, length, SIDE**2, device=rows.device)[:, None]
    index = ((2 * half_x + 4 * half_y) * length + y * SIDE + x).long() + starts
    outside = grids.abs().amax(dim=1) > (SIDE - 0.5) / SIDE
    index.masked_fill_(outside, 4 * length - 1)  # which was left blank
    return planes.flatten(1).gather(1, index.view(1, -1).expand(len(rows), -1))


def _grids(warps: int, strength: float, generator: Generator) -> Tensor:
    """Where each pixel reads, from −1 to 1: (warps, x and y, pixels)."""
    device = generator.device
    basis, spread, identity = _warp_basis(device)
    noise = torch.randn(warps, *spread.shape, generator=generator, device=device)
    amount = strength * MOST_WARP * torch.rand(warps, 1, 1, generator=generator, device=device)
    return (identity + amount * spread * noise) @ basis


@cache
def _warp_basis(device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """Fields x, y, 1 and the bumps; how much of each a warp takes; the mix that changes nothing."""
    axis = (torch.arange(SIDE) + 0.5) / SIDE * 2 - 1
    y, x = torch.cartesian_prod(axis, axis).T
    centres = torch.cartesian_prod(*[torch.linspace(-OUTERMOST_BUMP, OUTERMOST_BUMP, BUMPS)] * 2)
    squares = (x - centres[:, :1]) ** 2 + (y - centres[:, 1:]) ** 2
    bumps = torch.exp(-squares / (2 * BUMP_WIDTH**2))
    basis = torch.cat([torch.stack([x, y, torch.ones_like(x)]), bumps])
    spread = torch.cat([torch.tensor(AFFINE), torch.full((2, BUMPS**2), BUMP_PUSH)], dim=1)
    return basis.to(device), spread.to(device), torch.eye(*spread.shape, device=device)
