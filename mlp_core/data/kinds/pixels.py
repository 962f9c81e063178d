"""What the two kinds of pictures share."""

from typing import Any

import numpy as np

from mlp_core.data.description import Dataset
from mlp_core.errors import LabError

# Noise or sharpening may carry pixels a little past 0 or 255. These mark another scale altogether.
UNIT_PEAK = 1.5  # no pixel above this: 0 to 1
CENTRED_MEAN = 4  # negative pixels, and a mean below this: −1 to 1, or standardised
FAR_BEYOND = 2 * 255  # a pixel past this: 16 bits


def fit(dataset: Dataset, stored: np.ndarray) -> Dataset:
    return dataset


def encode(dataset: Dataset, stored: np.ndarray) -> np.ndarray:
    """Pictures are stored as the models receive them."""
    return stored


def as_inputs(dataset: Dataset, data: Any) -> np.ndarray:
    """A picture may also be one flat row, as in a table of pixels."""
    images = np.asarray(data)
    if images.shape[1:] not in (dataset.shape, (dataset.in_size,)):
        expected = f"{dataset.noun}s shaped (N, {', '.join(map(str, dataset.shape))})"
        raise LabError(f"This model takes {expected}, not {images.shape}.")
    check_scale(images)
    return images.reshape(len(images), *dataset.shape)


def check_scale(images: np.ndarray) -> None:
    """Refuse a stack that is plainly not on the 0-255 scale: its answers would look like any."""
    if images.dtype.kind not in "uif" or not np.isfinite(images).all():
        raise LabError("Pixels must be finite numbers on a scale of 0 to 255.")
    if not images.any():
        return
    low, high = float(images.min()), float(images.max())
    if max(-low, high) > FAR_BEYOND:
        advice = "If they have 16 bits, divide them by 257."
    elif low < 0 and images.mean(dtype=np.float64) < CENTRED_MEAN:
        advice = "Do not centre or standardise them: the model does that itself."
    elif high <= UNIT_PEAK:
        advice = "Multiply them by 255."
    else:
        return
    raise LabError(
        f"Pixels must be on a scale of 0 to 255, and these run from {low:g} to {high:g}. {advice}"
    )
