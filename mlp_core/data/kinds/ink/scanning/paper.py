"""Tell ink from paper: how much ink each pixel holds, whatever the light and the colours."""

import numpy as np
import scipy
from PIL import Image

from mlp_core.data.kinds.ink.scanning.brightness import GLANCE
from mlp_core.data.kinds.ink.scanning.filters import (
    blurred,
    closed,
    edge_of,
    fitted,
    grown,
    patches,
    quantile,
    resized,
    shrunk,
    window_of,
)
from mlp_core.data.kinds.ink.scanning.ruling import THUMBNAIL, ruling_in, without_fine_ruling
from mlp_core.errors import LabError

BLANK = "The picture is blank: no ink stands out from the paper."
FAINTEST_INK = 0.07  # how much darker than its paper
DIMMEST_PAPER = 0.5  # on darker paper, noise would count as ink
PHOTO_SIDE = 200  # pixels; a smaller picture is taken for a drawing or a scan

SAME_GREY = 0.1  # of the picture's contrast
PLAIN_EDGE, PLAIN_GROUND = 0.9, 0.5  # the shares of edge and picture that are of one grey
CELLS = 20  # a side, for the grey of a pixel's surroundings
CROWDED = 0.12  # with more ink than this, the surroundings are not paper
NARROW = 3  # the longer side over the shorter
BAR_SHAPE, BAR_CONTRAST = 1.8, 0.9
CORNERS_WEIGHT, BARE_PAPER = 0.7, 0.98  # the latter is a quantile
EVEN_LIGHT = 0.02

# The radius of the broadest stroke, as a share of the picture's side.
MARKER, BESIDE_BALLPOINT, BALLPOINT = 1 / 8, 1 / 32, 1 / 80
BROADER_THAN_ANY = 1 / 6
LONG_LINE = 6 * BALLPOINT
BESIDE_STROKE = (3, 6)  # pixels from a stroke, where there should be paper
ONE_SIDED = 0.3  # of those pixels


def ink_in(grey: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each pixel, given its brightness."""
    if min(grey.shape) < 2 or np.ptp(grey) < FAINTEST_INK / 2:
        raise LabError(BLANK)
    if min(grey.shape) >= PHOTO_SIDE:
        grey = blurred(grey)  # against sensor noise
    ink = _ink_on_plain_ground(grey)
    if ink is None:
        if min(grey.shape) < THUMBNAIL:
            grey = without_fine_ruling(grey)
        surroundings = _surroundings(grey)
        is_tight = _is_tight_crop(grey, surroundings)
        ink = _ink_of_tight_crop(grey) if is_tight else _ink_on_page(grey, surroundings)
    if ink.max() < FAINTEST_INK:
        raise LabError(BLANK)
    return ink


def _ink_on_plain_ground(grey: np.ndarray) -> np.ndarray | None:
    """A short cut, since a data set has thousands: an even edge shows that the paper is even.

    A large picture may be ruled with fine lines, so nothing at all may cross its edge.
    """
    ground = quantile(edge_of(grey), 0.5)
    is_ground = np.abs(grey - ground) < SAME_GREY * np.ptp(grey)
    plain_edge = PLAIN_EDGE if max(grey.shape) < PHOTO_SIDE else 1
    if edge_of(is_ground).mean() < plain_edge or is_ground.mean() < PLAIN_GROUND:
        return None
    if grey.max() - ground > ground - grey.min():
        grey, ground = 1 - grey, 1 - ground
    return _darkness(grey, ground) * ~is_ground


def _surroundings(grey: np.ndarray) -> np.ndarray:
    """The usual grey in the quarter of the picture round each pixel."""
    coarse = resized(grey, tuple(min(n, CELLS) for n in grey.shape), Image.Resampling.NEAREST)
    return resized(scipy.ndimage.median_filter(coarse, CELLS // 2 + 1), grey.shape)


def _is_tight_crop(grey: np.ndarray, surroundings: np.ndarray) -> bool:
    if max(grey.shape) > NARROW * min(grey.shape) or _is_bold_bar(grey):
        return True
    stands_out = np.abs(grey - surroundings) > np.ptp(grey) / 2
    return bool(stands_out.mean() > CROWDED) and not _has_broad_area(grey)


def _has_broad_area(grey: np.ndarray) -> bool:
    """Whether what would be the ink is far broader than any stroke, as a sheet on a desk is."""
    if max(grey.shape) < PHOTO_SIDE:
        return False
    ink = _ink_of_tight_crop(fitted(grey, GLANCE))
    solid = closed(ink, 1) > ink.max() / 2
    return bool(shrunk(np.pad(solid, 1), round(BROADER_THAN_ANY * GLANCE)).any())


def _is_bold_bar(grey: np.ndarray) -> bool:
    """A bold, tightly cropped 1: an upright picture that is nearly all ink but for its corners."""
    if grey.shape[0] <= BAR_SHAPE * grey.shape[1]:
        return False
    return bool(abs(np.median(_corners(grey)) - quantile(grey, 0.5)) > BAR_CONTRAST * np.ptp(grey))


def _ink_of_tight_crop(grey: np.ndarray) -> np.ndarray:
    """A tight crop may hold more ink than paper, but not in its corners and along its edge."""
    ground = CORNERS_WEIGHT * _corners(grey).mean() + (1 - CORNERS_WEIGHT) * edge_of(grey).mean()
    grey = 1 - grey if ground < (grey.min() + grey.max()) / 2 else grey
    return _darkness(grey, quantile(grey, BARE_PAPER))


def _corners(grey: np.ndarray) -> np.ndarray:
    return grey[[0, 0, -1, -1], [0, -1, 0, -1]]


def _ink_on_page(grey: np.ndarray, surroundings: np.ndarray) -> np.ndarray:
    """Ink is what is thin and stands out from its surroundings; shadows and desks are broad."""
    is_photo = max(grey.shape) >= PHOTO_SIDE and np.ptp(surroundings) > EVEN_LIGHT
    stroke = BESIDE_BALLPOINT if is_photo and _has_fine_line(grey) else MARKER
    grey, paper = _as_dark_ink(grey, surroundings, stroke, is_photo)
    ink = _darkness(grey, paper)
    if stroke != MARKER:
        ink = _with_broad_strokes(ink, _darkness(grey, _paper(grey, MARKER, is_photo)))
    ink = _without_ruling(ink, grain=quantile(ink[::3, ::3], 0.5))
    if min(grey.shape) >= PHOTO_SIDE and _is_edge_of_sheet(ink, grey):
        raise LabError(BLANK)
    return ink


def _has_fine_line(grey: np.ndarray) -> bool:
    """Whether there is a ballpoint's line, beside which even the shadow of a finger is broad."""
    fine = _paper(grey, BALLPOINT, True) - grey > max(np.ptp(grey) / 4, FAINTEST_INK)
    return bool(patches(fine).extents.max(initial=0) > LONG_LINE * max(grey.shape))


def _as_dark_ink(
    grey: np.ndarray, surroundings: np.ndarray, stroke: float, is_photo: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The picture and its bare paper, both inverted if the thin things in it are light."""

    def weight(grey: np.ndarray, paper: np.ndarray, surroundings: np.ndarray) -> float:
        darker = (np.minimum(paper, surroundings) - grey).clip(0)
        return float(np.square(np.square(darker)).sum())  # so that a little strong ink decides

    inverse = 1 - grey
    paper, board = _paper(grey, stroke, is_photo), _paper(inverse, stroke, is_photo)
    is_chalk = weight(inverse, board, 1 - surroundings) > weight(grey, paper, surroundings)
    return (inverse, board) if is_chalk else (grey, paper)


def _paper(grey: np.ndarray, stroke: float, is_photo: bool) -> np.ndarray:
    """The brightness of the bare paper. What is dark along a photo's edge goes on beyond it."""
    radius = max(2, int(stroke * max(grey.shape)))
    levels = (grey * 255 + 0.5).astype(np.uint8)  # bytes are four times as quick
    levels = np.pad(levels, radius, mode="edge" if is_photo else "reflect")
    return closed(levels, radius)[radius:-radius, radius:-radius] / np.float32(255)


def _darkness(grey: np.ndarray, paper: np.ndarray | float) -> np.ndarray:
    """Relative to the paper, since a shadow darkens paper and ink alike."""
    return (paper - grey).clip(0) / np.maximum(paper, DIMMEST_PAPER, dtype=np.float32)


def _with_broad_strokes(fine: np.ndarray, broad: np.ndarray) -> np.ndarray:
    """A chisel tip leaves both kinds of line. A shadow is paler, or comes in from the edge."""
    dark = patches(broad > fine.max() / 2)
    return np.where(dark.mask(dark.inside), broad, fine)


def _without_ruling(ink: np.ndarray, grain: float) -> np.ndarray:
    ruling = ruling_in(ink - grain)
    if ruling is None:
        return (ink - 2 * grain).clip(0)
    ink = (ink - 2 * grain - ruling).clip(0)
    if ink.max() < ruling.max() / 2:
        raise LabError(BLANK)
    return ink


def _is_edge_of_sheet(ink: np.ndarray, grey: np.ndarray) -> bool:
    """A stroke stands out on both its sides; the slanting edge of a sheet, on one only."""
    near, far = BESIDE_STROKE
    if not (core := ink > ink.max() / 2).any():
        return False
    window = window_of(core, far)
    core, grey = core[window], grey[window]
    beside = grown(core, far) & ~grown(core, near)
    contrast = (grey - shrunk(np.where(core, grey, 1), far))[beside]
    return bool(contrast.size and (contrast < contrast.max() / 4).mean() > ONE_SIDED)
