"""A sheet that is held up to a camera, without the fingers on it and the room behind it.

A room is no desk: its wall may be as light as the paper. But a sheet is held so that its writing
is in the middle, and the paper round that has no edges.
"""

import numpy as np
import scipy
from PIL import Image

from mlp_core.data.kinds.ink.scanning.filters import (
    Window,
    closed,
    edge_of,
    grown,
    patches,
    resized,
    shrunk,
)
from mlp_core.data.kinds.ink.scanning.paper import FAINTEST_INK
from mlp_core.errors import LabError

LOOKED_AT = 160  # pixels a side. The radii below are at this size
WRITING = 2  # strokes up to this radius do not cut the sheet in two
RIM = 2  # a blurred edge
LIGHT = 3  # the light on the sheet is averaged over this radius
EDGE = 0.045  # a larger step between neighbours, in any colour, ends the sheet
TINT = 0.05  # and so does a colour that is this far from its middle's
STRONG = 0.4  # of the darkest ink in the middle: what makes a mark
NEAR = (0.4, 1.0)  # of the writing's size: how far above and beside it more of it may be


def held_sheet(picture: Image.Image) -> Image.Image:
    """The same picture with bare paper all round the writing, which stays where it is."""
    small = picture.convert("RGB").reduce(max(1, round(max(picture.size) / LOOKED_AT)))
    glance = np.asarray(small.convert("L")) / 255
    colours = np.stack([closed(np.asarray(band), WRITING) for band in small.split()]) / 255
    even = np.max([grown(band, 1) - shrunk(band, 1) for band in colours], axis=0) < EDGE
    if edge_of(even).all():  # nothing but paper shows
        return picture
    bare = _paper_in_middle(colours, even)
    paper = _light_on(bare, closed(glance, WRITING))
    written = _writing(np.abs(glance - paper), shrunk(np.pad(_with_bold_marks(bare), 1), RIM))
    if not written.any():
        raise LabError("No writing is in the middle of the picture.")
    grey = np.asarray(picture.convert("L")) / np.float32(255)
    marks = (grey - resized(paper, grey.shape)) * resized(written, grey.shape)
    levels = 255 * (paper[written].mean() + marks).clip(0, 1)
    return Image.fromarray(levels.astype(np.uint8)).convert("RGBA")


def _middle(shape: tuple[int, ...]) -> Window:
    rows, columns = (slice(side // 3, side - side // 3) for side in shape[-2:])
    return rows, columns


def _paper_in_middle(colours: np.ndarray, even: np.ndarray) -> np.ndarray:
    """The even area of one colour that takes up most of the middle."""
    middle = _middle(colours.shape)
    tints = colours - colours.mean(axis=0)
    usual = np.median(tints[:, *middle], axis=(1, 2), keepdims=True)
    even = even & (np.abs(tints - usual).max(axis=0) < TINT)
    numbers = patches(even).numbers
    return even & (numbers == np.bincount(numbers[middle][even[middle]], minlength=1).argmax())


def _with_bold_marks(bare: np.ndarray) -> np.ndarray:
    """A hole in the middle is writing. One further out is a thing in front of the wall."""
    holes = patches(~bare)
    centres = (holes.low + holes.high) / 2 / bare.shape
    return bare | holes.mask(holes.inside & (np.abs(centres - 0.5) < 1 / 8).all(axis=1))


def _light_on(bare: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """The grey of the bare paper near each pixel, or of all of it where none is near."""
    weights = np.where(bare, 1, 1e-4)
    values = np.where(bare, grey, np.average(grey, weights=weights))
    total, weight = (scipy.ndimage.gaussian_filter(a, LIGHT) for a in (values * weights, weights))
    return total / weight


def _writing(ink: np.ndarray, sheet: np.ndarray) -> np.ndarray:
    """Where the marks in the middle are, and those that follow on from them."""
    sheet, middle = sheet[1:-1, 1:-1], _middle(ink.shape)
    darkest = (ink * sheet)[middle].max()
    marks = patches(ink > max(STRONG * darkest, FAINTEST_INK))
    numbers = np.arange(1, len(marks.low) + 1)
    on_sheet = ~np.isin(numbers, marks.numbers[~sheet])
    kept = on_sheet & np.isin(numbers, marks.numbers[middle])
    if not kept.any():
        return np.zeros_like(sheet)
    reach = np.multiply(NEAR, marks.extents[kept].max())
    while True:
        low, high = marks.low[kept].min(axis=0) - reach, marks.high[kept].max(axis=0) + reach
        near = on_sheet & ((marks.high > low) & (marks.low < high)).all(axis=1)
        if near.sum() == kept.sum():
            return grown(marks.mask(kept), 2 * RIM) & sheet
        kept = near
