"""Operations on grey pictures, as arrays.

SciPy has them all, and tests hold these against it. But importing it takes longer than all the
rest of reading one picture.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

Window = tuple[slice, slice]  # rows and columns


class Patches(NamedTuple):
    """The connected parts of a mask. Pixels that meet at a corner are connected."""

    numbers: np.ndarray  # of each pixel's patch, from 1; 0 outside the mask
    low: np.ndarray  # (patches, 2): the first row and column of each
    high: np.ndarray  # and one past its last

    @property
    def extents(self) -> np.ndarray:
        """The longer side of each patch's box."""
        return (self.high - self.low).max(axis=1)

    @property
    def inside(self) -> np.ndarray:
        """Whether each patch is clear of the picture's edge."""
        return np.minimum(self.low, self.numbers.shape - self.high).min(axis=1) > 0

    def mask(self, chosen: np.ndarray) -> np.ndarray:
        return np.concatenate([[False], chosen]).take(self.numbers)


def patches(mask: np.ndarray) -> Patches:
    """Find the runs of pixels along each row, and join those that touch in the next row."""
    stride = mask.shape[1] + 2
    flat = padded(mask, 1).ravel()
    starts, stops = (np.flatnonzero(flat[1:] != flat[:-1]) + 1).reshape(-1, 2).T
    first = np.searchsorted(stops, starts + stride)
    counts = np.searchsorted(starts, stops + stride, side="right") - first
    upper = np.arange(len(starts)).repeat(counts)
    lower = np.arange(len(upper)) + (first + counts - counts.cumsum()).repeat(counts)

    roots = np.arange(len(starts))  # each run points to the first run of its patch
    while ((a := roots[upper]) != (b := roots[lower])).any():
        np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
        while ((further := roots[roots]) != roots).any():
            roots = further
    is_first = roots == np.arange(len(roots))
    owners = is_first.cumsum()[roots] - 1

    numbers = np.zeros(mask.shape, np.int32)
    numbers[mask] = (owners + 1).repeat(stops - starts)
    low, high = np.full((is_first.sum(), 2), flat.size), np.zeros((is_first.sum(), 2), int)
    np.minimum.at(low, owners, np.stack(np.divmod(starts, stride), axis=1) - 1)
    np.maximum.at(high, owners, np.stack(np.divmod(stops - 1, stride), axis=1))
    return Patches(numbers, low, high)


def grown(array: np.ndarray, radius: int) -> np.ndarray:
    """The largest value in the square of that radius round each pixel."""
    return _spread(np.maximum, padded(array, radius, array.min()), radius)


def shrunk(array: np.ndarray, radius: int) -> np.ndarray:
    """The smallest."""
    return _spread(np.minimum, padded(array, radius, array.max()), radius)


def closed(grey: np.ndarray, radius: int) -> np.ndarray:
    """Growing the light and shrinking it again wipes out what is dark and thin."""
    return shrunk(grown(grey, radius), radius)


def _spread(choose: np.ufunc, array: np.ndarray, radius: int) -> np.ndarray:
    """Each pass doubles how many pixels a value stands for, so a wide square costs little more."""
    for _ in ("down", "across"):
        covered = 1
        while step := min(covered, 2 * radius + 1 - covered):
            array, covered = choose(array[:-step], array[step:]), covered + step
        array = array.T
    return array


def blurred(grey: np.ndarray) -> np.ndarray:
    """Each pixel mixed with its neighbours, 1 : 2 : 1 both ways."""
    sums = np.pad(grey, 1, mode="edge")
    for _ in range(2):
        sums = sums[1:] + sums[:-1]
        sums = sums[:, 1:] + sums[:, :-1]
    return sums / 16


def medians(grey: np.ndarray, radius: int) -> np.ndarray:
    """Of the square round each pixel. For small pictures only."""
    side = 2 * radius + 1
    squares = sliding_window_view(np.pad(grey, radius, mode="symmetric"), (side, side))
    return np.sort(squares.reshape(*grey.shape, -1))[..., side**2 // 2]


def distances(mask: np.ndarray) -> np.ndarray:
    """From each pixel to the nearest in the mask: first along its column, then over all columns."""
    rows, columns = (np.arange(side, dtype=np.float32) for side in mask.shape)
    rows = rows[:, None]
    above = np.maximum.accumulate(np.where(mask, rows, -np.inf))
    below = np.minimum.accumulate(np.where(mask, rows, np.inf)[::-1])[::-1]
    upright = np.minimum(rows - above, below - rows) ** 2
    across = (columns[:, None] - columns) ** 2
    return np.sqrt((upright.T[:, :, None] + across[:, None, :]).min(axis=0))


def edge_of(array: np.ndarray) -> np.ndarray:
    return np.concatenate([array[0], array[-1], array[:, 0], array[:, -1]])


def window_of(ink: np.ndarray, margin: int = 0) -> Window:
    """The box round all that is not 0."""
    rows, columns = (
        slice(max(0, int(found[0]) - margin), int(found[-1]) + 1 + margin)
        for found in (np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0)))
    )
    return rows, columns


def cropped(ink: np.ndarray) -> np.ndarray:
    return ink[window_of(ink)]


def padded(array: np.ndarray, margin: int, value: float = 0) -> np.ndarray:
    """On a small picture np.pad takes ten times as long."""
    height, width = array.shape
    larger = np.full((height + 2 * margin, width + 2 * margin), value, array.dtype)
    larger[margin : margin + height, margin : margin + width] = array
    return larger


def quantile(values: np.ndarray, share: float) -> float:
    """On a small picture np.quantile takes ten times as long."""
    return float(np.sort(values, axis=None)[int(share * values.size)])


def fitted(array: np.ndarray, side: int) -> np.ndarray:
    """Scaled so that its longer side has this length."""
    height, width = (max(1, round(n * side / max(array.shape))) for n in array.shape)
    return resized(array, (height, width))


def resized(
    array: np.ndarray, shape: tuple[int, ...], how: Image.Resampling = Image.Resampling.BILINEAR
) -> np.ndarray:
    picture = Image.fromarray(np.ascontiguousarray(array, np.float32))
    return np.asarray(picture.resize((shape[1], shape[0]), how))
