"""What inputs are compared by, so that two which look alike to a person lie close together.

Pixels would not do: move a stroke by its own width, and none of its pixels is left in place.
"""

from functools import cache

import numpy as np

from mlp_core.data.description import Dataset

PICTURES_AT_ONCE = 100  # more would not fit the processor's cache

WRITING_DIRECTIONS, WRITING_CELLS = 12, 6
WRITING_MARGIN = 5 / 28  # of the side, to the middle of the outer cells
WRITING_POWER = 0.4  # below 1, so that having a stroke at all counts for more than its length

PHOTO_DIRECTIONS, PHOTO_CELLS, PHOTO_MARGIN = 8, 2, 1 / 4
COLOUR_LEVELS = 4  # of each of red, green and blue
STEPS = 2.0 ** np.arange(8)  # between neighbouring pixels: from a flat ground to a hard edge


def picture_descriptors(dataset: Dataset, pictures: np.ndarray) -> np.ndarray:
    """(N, descriptors), float32."""
    measure = _of_writing if is_grey(dataset) else _of_photos
    pieces = np.split(pictures, range(PICTURES_AT_ONCE, len(pictures), PICTURES_AT_ONCE))
    return np.concatenate([measure(piece.astype(np.float32)) for piece in pieces])


def crossings(images: np.ndarray) -> np.ndarray:
    """Σ (strokes that a line crosses)², over the rows and columns of each grey picture."""
    peak = np.maximum(images.max(axis=(1, 2), keepdims=True), 1).astype(np.float32)
    ink = (2 * (images / peak) - 0.5).clip(0, 1)  # a stroke counts the same, faint or strong
    crossed = [np.abs(np.diff(ink, axis=axis)).sum(axis=axis) / 2 for axis in (1, 2)]
    return (np.hstack(crossed) ** 2).sum(axis=1)


def is_grey(dataset: Dataset) -> bool:
    return len(dataset.shape) == 2


def _of_writing(images: np.ndarray) -> np.ndarray:
    """Which way the strokes run, and roughly where."""
    return _unit(edges(images, WRITING_DIRECTIONS, WRITING_CELLS, WRITING_MARGIN) ** WRITING_POWER)


def _of_photos(photos: np.ndarray) -> np.ndarray:
    """The colours, the grain and the edges. These tell a photo from a diagram, not cat from fox."""
    grey = photos.mean(axis=3)
    level = photos.clip(0, 255).reshape(len(photos), -1, 3) * ((COLOUR_LEVELS - 1) / 255)
    nearness = 1 - np.abs(level[..., None] - np.arange(COLOUR_LEVELS, dtype=np.float32))
    red, green, blue = np.moveaxis(np.maximum(nearness, 0), 2, 0)
    red_green = (red[..., None] * green[..., None, :]).reshape(*red.shape[:2], -1)
    colours = (red_green.mT @ blue).reshape(len(photos), -1)
    steps = [np.digitize(np.abs(np.diff(grey, axis=axis)), STEPS) for axis in (1, 2)]
    grain = [np.stack([(s == k).sum(axis=(1, 2)) for k in range(len(STEPS))], 1) for s in steps]
    parts = colours, *grain, edges(grey, PHOTO_DIRECTIONS, PHOTO_CELLS, PHOTO_MARGIN)
    return np.hstack([_unit(np.sqrt(part, dtype=np.float32)) for part in parts])


def edges(grey: np.ndarray, directions: int, cells: int, margin: float) -> np.ndarray:
    """How much edge faces each direction in each of cells × cells places: (N, directions · cells²).

    The slope at a pixel is Sobel's, and is shared between the two nearest directions.
    """
    count, side = len(grey), grey.shape[1]
    smooth, differ, pool = _filters(side, cells, margin)
    across, down = smooth @ grey @ differ.T, differ @ grey @ smooth.T
    slope = np.sqrt(across**2 + down**2).reshape(count, 1, -1)
    facing = np.arctan2(down, across).reshape(count, 1, -1) * np.float32(directions / (2 * np.pi))
    before = np.floor(facing)
    planes = np.zeros((count, directions, side * side), np.float32)
    for direction, share in ((before, 1 - (facing - before)), (before + 1, facing - before)):
        np.put_along_axis(planes, direction.astype(int) % directions, share * slope, axis=1)
    by_column = (planes.reshape(-1, side) @ pool.T).reshape(-1, side, cells)
    return (pool @ by_column).reshape(count, -1)


@cache
def _filters(side: int, cells: int, margin: float) -> tuple[np.ndarray, ...]:
    """As matrices: 1 2 1 and −1 0 1, which repeat the border, and a bell around each cell."""
    pixels, same = np.arange(side), np.eye(side)
    before, after = same[np.maximum(pixels - 1, 0)], same[np.minimum(pixels + 1, side - 1)]
    middles, spacing = np.linspace(margin * side, (1 - margin) * side, cells, retstep=True)
    bells = np.exp(-2 * ((pixels - middles[:, None]) / spacing) ** 2)
    return tuple(m.astype(np.float32) for m in (before + 2 * same + after, after - before, bells))


def _unit(rows: np.ndarray) -> np.ndarray:
    """Of length 1, so that a faint picture is like a strong one. A blank one stays 0."""
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
