"""Operations on grey pictures, as arrays."""

from typing import NamedTuple

import numpy as np
import scipy  # loads `ndimage` at its first use, which drawings and tables need not wait for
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
    numbers, _ = scipy.ndimage.label(mask, np.ones((3, 3)))
    boxes = [(y.start, x.start, y.stop, x.stop) for y, x in scipy.ndimage.find_objects(numbers)]
    return Patches(numbers, *np.hsplit(np.array(boxes, int).reshape(-1, 4), 2))


def grown(array: np.ndarray, radius: int) -> np.ndarray:
    """The largest value in the square of that radius round each pixel."""
    return scipy.ndimage.maximum_filter(array, 2 * radius + 1, mode="nearest")


def shrunk(array: np.ndarray, radius: int) -> np.ndarray:
    """The smallest."""
    return scipy.ndimage.minimum_filter(array, 2 * radius + 1, mode="nearest")


def closed(grey: np.ndarray, radius: int) -> np.ndarray:
    """Growing the light and shrinking it again wipes out what is dark and thin."""
    return shrunk(grown(grey, radius), radius)


def blurred(grey: np.ndarray) -> np.ndarray:
    """Each pixel mixed with its neighbours, 1 : 2 : 1 both ways."""
    return scipy.ndimage.convolve(grey, np.outer([1, 2, 1], [1, 2, 1]) / 16, mode="nearest")


def distances(mask: np.ndarray) -> np.ndarray:
    """From each pixel to the nearest in the mask."""
    return scipy.ndimage.distance_transform_edt(~mask)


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
