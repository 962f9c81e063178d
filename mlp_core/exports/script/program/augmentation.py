"""Random changes to pictures that keep their class."""

import numpy as np

from mlp_core.data.kinds.ink.warp import (
    AFFINE,
    BUMP_PUSH,
    BUMP_WIDTH,
    BUMPS,
    MOST_WARP,
    OUTERMOST_BUMP,
    THICKENING,
    THINNING,
)
from mlp_core.exports.script.program.settings import MIRROR, SHIFT, WARP


def warp_fields() -> np.ndarray:
    """For each pixel: its x and its y from -1 to 1, a 1, and the heights of some smooth bumps."""
    x, y = np.meshgrid(*[(np.arange(28) + 0.5) / 14 - 1] * 2)
    centres = np.linspace(-OUTERMOST_BUMP, OUTERMOST_BUMP, BUMPS)
    squares = np.array([(x - a) ** 2 + (y - b) ** 2 for a in centres for b in centres])
    bumps = np.exp(-squares / (2 * BUMP_WIDTH**2))
    return np.array([x, y, np.ones_like(x), *bumps], np.float32).reshape(-1, 28 * 28)


FIELDS = warp_fields()


def warp(images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Turn, stretch, slant, move and bend the writing, and vary the pen."""
    count, spread = len(images), np.hstack([AFFINE, np.full((2, BUMPS**2), BUMP_PUSH)])
    amount = MOST_WARP * WARP * rng.random((count, 1, 1))
    mixes = np.eye(*spread.shape) + amount * spread * rng.normal(size=(count, *spread.shape))
    # Each pixel reads from a place that is a mix of the fields, to the nearest half pixel.
    fine = np.pad(images, ((0, 0), (1, 1), (1, 1))).astype(np.uint16).repeat(2, 1).repeat(2, 2)
    fine = fine[:, :-1] + fine[:, 1:]
    fine = (fine[:, :, :-1] + fine[:, :, 1:]) // 4  # the pixels, and a blend between every two
    x, y = (28 * mixes.astype(np.float32) @ FIELDS + 29.5).astype(int).clip(0, 58).swapaxes(0, 1)
    warped = fine[np.arange(count)[:, None], y, x]
    thin, thick = WARP * rng.random((2, count, 1), np.float32)
    floor, gain = THINNING * thin, 1 + THICKENING * thick  # cut faint edges off, brighten the rest
    return np.clip((warped - floor) * (gain * 255 / (255 - floor)), 0, 255)


def shift(photos: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    count, side = photos.shape[:2]
    moves = rng.integers(-SHIFT, SHIFT + 1, (2, count, 1))
    rows, columns = (np.arange(side) + moves).clip(0, side - 1)
    if MIRROR:
        columns = np.where(rng.random((count, 1)) < 0.5, side - 1 - columns, columns)  # mirrored
    return photos[np.arange(count)[:, None, None], rows[:, :, None], columns[:, None, :]]
