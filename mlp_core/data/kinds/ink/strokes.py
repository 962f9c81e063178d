"""Put a digit where MNIST has its digits: fitted to 20 × 20, its mass centred in 28 × 28.

A dense network has one weight for each pixel and no idea that pixels have neighbours. A digit
that is smaller, thinner or further left than the ones it learned from is a new pattern to it.
"""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from mlp_core.errors import LabError

SIDE = 28
BOX = 20
PEN = 2.3  # stroke width in MNIST pixels, whatever the size of the drawing
FINE = 6  # digits are laid out on a grid this many times finer, then averaged down

CANVAS = 280
CANVAS_PEN = 16
SMALLEST_DIGIT = 6  # canvas pixels; anything less is a tap
MOST_OUTSIDE = 1 / 3  # of the pen's path; with more cut off, what is left may be another digit

Stroke = np.ndarray  # (points, 2): x to the right, y downwards


def drawing_to_digit(
    strokes: Sequence[Stroke], centre: bool = True, taps: bool = False
) -> np.ndarray:
    """What the models receive for pen strokes on the canvas: (28, 28), uint8.

    With `centre` off the canvas is only shrunk, so that one can see why the rest matters.
    With `taps`, a dot beside the lines counts: no digit has one, but ! and i do.
    """
    strokes = visible_strokes(strokes)
    if centre:
        return fit_strokes(strokes if taps else without_stray_taps(strokes))
    scale = SIDE * FINE / CANVAS
    page = _ink([stroke * scale for stroke in strokes], CANVAS_PEN * scale, SIDE * FINE)
    return np.array(page.reduce(FINE))


def visible_strokes(strokes: Sequence[Stroke]) -> list[Stroke]:
    """What is on the canvas, if that is enough to read."""
    outside = 0.0
    if not all(len(stroke) and stroke.min() >= 0 and stroke.max() <= CANVAS for stroke in strokes):
        outside = _share_outside(strokes)
        strokes = [_visible(stroke) for stroke in strokes]
    strokes = [stroke for stroke in strokes if len(stroke)]
    if not strokes:
        raise LabError("The drawing is blank.")
    if outside > MOST_OUTSIDE:
        raise LabError("Much of the drawing is outside the canvas. Draw the whole digit inside it.")
    if all(map(is_tap, strokes)):
        raise LabError(
            f"That is only a dot on the {CANVAS} × {CANVAS} canvas. Draw something larger."
        )
    return strokes


def is_tap(stroke: Stroke) -> bool:
    return bool(np.ptp(stroke, axis=0).max() < SMALLEST_DIGIT)


def fit_strokes(strokes: Sequence[Stroke], pen: float = PEN) -> np.ndarray:
    """Scale the pen's path, not its ink, so that every size of drawing has the same pen width."""
    points = np.concatenate(strokes)
    scale = (BOX - pen) * FINE / np.ptp(points, axis=0).max()
    corner = points.min(axis=0)
    fitted = [(stroke - corner) * scale + pen * FINE / 2 for stroke in strokes]
    return centre_by_mass(_ink(fitted, pen * FINE, BOX * FINE))


def centre_by_mass(fine: Image.Image) -> np.ndarray:
    """Place ink from the fine grid so that its centre of mass is at pixel (14, 14), as in MNIST."""
    ink = np.asarray(fine)
    masses = ink.sum(axis=0, dtype=np.uint32), ink.sum(axis=1, dtype=np.uint32)
    x, y = (round(14.5 * FINE - 0.5 - m @ np.arange(len(m)) / m.sum()) for m in masses)
    page = Image.new("L", (SIDE * FINE, SIDE * FINE))
    page.paste(fine, (x, y))
    return np.array(page.reduce(FINE))


def _ink(strokes: Sequence[Stroke], pen: float, side: int) -> Image.Image:
    page = Image.new("L", (side, side))
    draw = ImageDraw.Draw(page)
    for stroke in strokes:
        draw.line(stroke.ravel().tolist(), fill=255, width=round(pen))
        for point in stroke.tolist():
            draw.circle(point, (pen - 1) / 2, fill=255)
    return page


def _visible(stroke: Stroke) -> Stroke:
    """The canvas goes on recording when the pen leaves it; the digit is what one can see."""
    inside = (stroke.min(axis=1) >= 0) & (stroke.max(axis=1) <= CANVAS)
    leaves_or_returns = np.r_[inside[1:], False] | np.r_[False, inside[:-1]]
    return stroke[inside | leaves_or_returns].clip(0, CANVAS)


def _share_outside(strokes: Sequence[Stroke]) -> float:
    """How much of the pen's path is off the canvas, judged at ten places along every step."""
    outside = total = 0.0
    for stroke in strokes:
        places = np.linspace(stroke[:-1], stroke[1:], 10)
        lengths = np.linalg.norm(np.diff(stroke, axis=0), axis=1)
        outside += lengths @ ((places < 0) | (places > CANVAS)).any(axis=2).mean(axis=0)
        total += lengths.sum()
    return outside / total if total else 0.0


def without_stray_taps(strokes: Sequence[Stroke]) -> list[Stroke]:
    """A tap beside the digit would widen its box and shrink it."""
    lines = np.concatenate([s for s in strokes if not is_tap(s)])
    low, high = lines.min(axis=0), lines.max(axis=0)
    return [s for s in strokes if ((s >= low) & (s <= high)).all()]
