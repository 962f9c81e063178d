"""From an array of pictures, as people save one, to uint8 as (N, rows, columns[, channels])."""

import math

import numpy as np

from mlp_core.data.pictures import check_size
from mlp_core.errors import LabError

CHANNELS = (1, 3, 4)
SMALLEST_SIDE = 5
SMALLEST_FLAT_SIDE = 16  # shorter rows are more often a table's: the iris flowers have 2 × 2
OVERSHOOT = 0.02  # of the full scale, which resizing leaves behind
NUMBERS_AT_ONCE = 2**20


def as_pictures(name: str, array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "buif":
        raise LabError(f"{name} must hold numbers, and it holds {array.dtype.name}.")
    pictures = _shaped(name, array)
    check_size(pictures.shape[2], pictures.shape[1])
    return _as_bytes(name, pictures)


def _shaped(name: str, array: np.ndarray) -> np.ndarray:
    given = array.shape
    if array.ndim == 2:
        array = _unflattened(name, array)
    if array.ndim == 4 and array.shape[3] not in CHANNELS:
        array = array.transpose(0, 2, 3, 1)  # channels first, as PyTorch has them
    if array.ndim == 4 and array.shape[3] == 1:
        array = array[..., 0]
    has_channels = array.ndim == 4 and array.shape[3] in CHANNELS
    if not (array.ndim == 3 or has_channels) or min(array.shape[1:3]) < SMALLEST_SIDE:
        raise LabError(
            f"{name} has the shape {given}. Pictures need one like (N, 28, 28) or (N, 32, 32, 3)."
        )
    return array


def _unflattened(name: str, rows: np.ndarray) -> np.ndarray:
    count, length = rows.shape
    if (side := math.isqrt(length)) ** 2 == length and side >= SMALLEST_FLAT_SIDE:
        return rows.reshape(count, side, side)
    if 3 * (side := math.isqrt(length // 3)) ** 2 == length and side >= SMALLEST_FLAT_SIDE:
        # CIFAR's own files hold all red, all green, all blue; a reshape leaves them mixed.
        planes = rows.reshape(count, 3, side, side).transpose(0, 2, 3, 1)
        return min(rows.reshape(count, side, side, 3), planes, key=_roughness)
    raise LabError(
        f"{name} has {length:,} numbers a row, which looks like a table and not like pictures. "
        "Save a table as CSV, and pictures with a shape like (N, 28, 28)."
    )


@np.errstate(all="ignore")  # gaps are refused later
def _roughness(pictures: np.ndarray) -> float:
    """In the right order, neighbouring pixels are alike."""
    few = pictures[:50].astype(np.float32)
    return float(sum(np.abs(np.diff(few, axis=axis)).sum() for axis in (1, 2)))


def _as_bytes(name: str, pictures: np.ndarray) -> np.ndarray:
    low, high = float(pictures.min()), float(pictures.max())
    if not math.isfinite(low + high):
        raise LabError(f"{name} has gaps: some pixels are NaN or infinite.")
    scales = (1, 255, 65535) if pictures.dtype == np.uint16 else (1, 255)
    full = next((scale for scale in scales if high <= scale * (1 + OVERSHOOT)), 0)
    if not full or low < -OVERSHOOT * min(full, high):
        raise LabError(
            f"Pixels must run from 0 to 1 or from 0 to 255, and those of {name} run from {low:g} "
            f"to {high:g}. Save them before they are centred or standardised."
        )
    if pictures.dtype == np.uint8 and full == 255:
        return pictures
    scaled, step = np.empty(pictures.shape, np.uint8), 1 + NUMBERS_AT_ONCE // pictures[0].size
    for start in range(0, len(pictures), step):
        some = pictures[start : start + step].astype(np.float32) * (255 / full)
        scaled[start : start + step] = some.round().clip(0, 255)
    return scaled
