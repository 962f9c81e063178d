"""Recognise a picture that already is an image like MNIST's, which preparing would only change."""

import numpy as np
from PIL import Image

from mlp_core.data.kinds.ink.scanning.filters import cropped, grown, resized
from mlp_core.data.kinds.ink.strokes import BOX, SIDE

# MNIST's training images meet all of these, nearly always even after a trip through JPEG.
FAINTEST_INKS = (1, 64)  # in a lossless file, and above JPEG's ripple
FULL_INK = 230  # the least that the brightest pixel has
SMALLEST_BOX = BOX - 2  # a stroke's soft edge may be fainter still
OFF_CENTRE = 0.75  # pixels; MNIST centres its digits by whole pixels
RIPPLE = 4  # the most that the ground around the digit has, on average


def as_mnist_image(grey: np.ndarray) -> np.ndarray | None:
    """The (28, 28) pixels, if grey levels from 0 to 1 show a digit that is fitted and centred.

    It may be inverted, or enlarged with sharp pixels.
    """
    image = _without_enlargement(grey)
    if image is None:
        return None
    for candidate in (image, 255 - image):
        if any(_has_mnist_form(candidate, faintest) for faintest in FAINTEST_INKS):
            return candidate
    return None


def _without_enlargement(grey: np.ndarray) -> np.ndarray | None:
    """The 28 × 28 squares that a picture is made of, if each is one grey at four places in it."""
    if grey.shape[0] != grey.shape[1] or len(grey) < SIDE:
        return None
    samples = resized(grey, (2 * SIDE, 2 * SIDE), Image.Resampling.NEAREST)
    squares = (samples * 255).round().astype(np.uint8).reshape(SIDE, 2, SIDE, 2)
    first = squares[:, 0, :, 0].copy()
    others = squares[:, 0, :, 1], squares[:, 1, :, 0], squares[:, 1, :, 1]
    return first if all((other == first).all() for other in others) else None


def _has_mnist_form(image: np.ndarray, faintest_ink: int) -> bool:
    """Bright ink on black, as large as a 20 × 20 box allows, with its mass in the centre."""
    if image.max() < FULL_INK:
        return False
    ink = image >= faintest_ink
    if not SMALLEST_BOX <= max(cropped(ink).shape) <= BOX:
        return False
    masses = np.array([(image * ink).sum(axis=axis) for axis in (0, 1)], float)
    if np.abs(masses @ np.arange(SIDE) / masses[0].sum() - SIDE / 2).max() > OFF_CENTRE:
        return False
    return not image[~ink].any() or image[~grown(ink, 1)].mean() <= RIPPLE
