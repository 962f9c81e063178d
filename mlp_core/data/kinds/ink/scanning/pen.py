"""Redraw a symbol from a picture with MNIST's pen, whether a ballpoint or a marker wrote it."""

import numpy as np
from PIL import Image

from mlp_core.data.kinds.ink.scanning.filters import cropped, distances, fitted, grown, quantile
from mlp_core.data.kinds.ink.strokes import BOX, FINE, PEN, centre_by_mass

SMALL, LARGE = 2 * BOX, 4 * BOX  # pixels a side at which strokes are measured and redrawn
USUAL_INK = 0.75  # a quantile
INSIDE = 0.4  # of that: a stroke's edge
WIDEST_PEN = PEN + 1
LEAST_GROWTH = 0.1  # pixels


def with_standard_pen(ink: np.ndarray) -> np.ndarray:
    """A symbol's ink, with strokes of about MNIST's width, fitted and centred: (28, 28), uint8."""
    ink = cropped(ink)
    side = LARGE if max(ink.shape) > LARGE else SMALL
    ink = np.pad(saturated(fitted(saturated(ink), side)), side // 10)
    growth = _growth(stroke_width(ink), side)
    if growth < 0:
        ink = _thinned(ink, -growth, side)
    elif growth > LEAST_GROWTH:
        ink = (1 + growth - distances(ink > INSIDE)).clip(0, 1)
    fine = fitted(cropped(ink), BOX * FINE)
    return centre_by_mass(Image.fromarray((fine * (255 / fine.max())).round().astype(np.uint8)))


def saturated(ink: np.ndarray) -> np.ndarray:
    """Scaled so that a usual stroke is 1, however faint the pen."""
    return np.minimum(ink / quantile(ink[ink > 0], USUAL_INK), 1)


def stroke_width(ink: np.ndarray) -> float:
    """A stroke's area is its width times half its outline."""
    outline = np.hypot(np.diff(ink[1:], axis=1), np.diff(ink[:, 1:], axis=0)).sum()
    return float(2 * ink.sum() / outline)


def _growth(width: float, span: int) -> float:
    """How far the edges of strokes this wide should move out, in a symbol that spans so much."""
    length = span - width
    if width > (widest := length * WIDEST_PEN / (BOX - WIDEST_PEN)):
        return (widest - width) / 2
    return max(0, length * PEN / (BOX - PEN) - width) / 2


def _thinned(ink: np.ndarray, by: float, side: int) -> np.ndarray:
    """Move the edges in, but leave the middle of every stroke, or a thin one would vanish."""
    depth = distances(ink <= INSIDE)
    radius = round(PEN / 2 * side / BOX)
    spare = (grown(depth, radius) - radius).clip(0)
    return (depth - np.minimum(min(by, depth.max() / 2), spare)).clip(0, 1)
