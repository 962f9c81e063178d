"""Find the part of a picture that is written on: inside a frame, or a sheet that lies on a desk."""

import numpy as np

from mlp_core.data.kinds.ink.scanning.filters import (
    Window,
    closed,
    cropped,
    edge_of,
    fitted,
    grown,
    patches,
    quantile,
    resized,
    shrunk,
    window_of,
)
from mlp_core.data.kinds.ink.scanning.paper import DIMMEST_PAPER

FRAME_REACH = 0.08  # of the shorter side: how far in a frame may lie
FRAME_LENGTH = 0.85  # of its side of the picture
MARKED = 1 / 4  # of the picture's contrast
CLEAR_IN_BOX = 0.5  # of the pixels next to a frame of four sides
CLEAR_IN_FRAME = 0.99  # and of fewer, which may be a 7's bar

SMALLEST_PICTURE = 100  # pixels; a smaller one is all paper
LOOKED_AT = 160  # pixels a side. The radii below are at this size
WRITING = 2  # strokes up to this radius do not cut a sheet in two
NARROWEST_SHEET, BROADEST_WRITING = 6, 24
RIM = 2  # a sheet's blurred edge, and its shadow
LARGEST_SHEET = 0.95  # of the picture
DESK_CONTRAST = 0.12
BLACK = 0.05  # added to each grey, or the noise in black would have the largest ratios
FAINTEST_WRITING = 0.04
FAINTEST_BESIDE = 1 / 3  # of the writing's darkness: what counts as more of it
CONVEX = 0.95  # how much of its hull a sheet fills
RECTANGULAR = 0.88  # and of the smallest rectangle round it
MOST_SIDES_REACHED = 2  # by a card. A rectangle that reaches three may end at a shadow
DIRECTIONS = 64  # in which a shape is measured
COUNTER_SHARE, COUNTER_FILL = 0.03, 0.9  # the hole in a bold 0 is large, and has no dents


def inside_frame(grey: np.ndarray) -> Window:
    """Without the thin lines along its sides that a screenshot or a form's box leaves."""
    height, width = grey.shape
    whole = slice(0, height), slice(0, width)
    reach, step = round(FRAME_REACH * min(grey.shape)), 1 + min(grey.shape) // LOOKED_AT
    ground, span = quantile(grey[::step, ::step], 0.5), np.ptp(grey)
    marked = np.abs(grey - ground) > MARKED * span
    sides = marked, marked[::-1], marked.T, marked.T[::-1]
    top, bottom, left, right = cuts = [_frame_depth(side[: reach + 1]) for side in sides]
    window = slice(top, height - bottom), slice(left, width - right)
    if not any(cuts) or not marked[window].any():
        return whole
    clear = 1 - edge_of(marked[window]).mean()
    return window if clear >= (CLEAR_IN_BOX if all(cuts) else CLEAR_IN_FRAME) else whole


def _frame_depth(rows: np.ndarray) -> int:
    """How many rows to cut: to the last line that runs right across, and one for its soft edge."""
    lines = rows.sum(axis=1) >= FRAME_LENGTH * rows.shape[1]
    return int(np.flatnonzero(lines)[-1]) + 2 if lines.any() and not lines[-1] else 0


def on_sheet(grey: np.ndarray) -> tuple[Window, np.ndarray] | None:
    """The box of a sheet with writing on it, and its grey with bare paper in place of the desk."""
    if min(grey.shape) < SMALLEST_PICTURE:
        return None
    small = fitted(grey, LOOKED_AT)
    for is_dark in (False, True):  # paper on a desk, or a blackboard on a wall
        lit = 1 - small if is_dark else small
        if (sheet := _light_sheet(lit)) is not None:
            inside = resized(sheet, grey.shape) > 0.5
            window = window_of(inside)
            paper = resized(closed(lit, NARROWEST_SHEET), grey.shape)[window]
            beyond = _continued(1 - paper if is_dark else paper, inside[window])
            return window, np.where(inside[window], grey[window], beyond)
    return None


def _light_sheet(grey: np.ndarray) -> np.ndarray | None:
    """A light, convex area with writing on it."""
    if edge_of(grey).min() > grey.max() - DESK_CONTRAST:  # no desk shows
        return None
    widened = np.pad(grey, WRITING, mode="edge")  # a sliver of desk along the edge is no stroke
    bare = closed(widened, WRITING)[WRITING:-WRITING, WRITING:-WRITING]
    area = _broadest_light_area(bare)
    if area is None or not (sheet := shrunk(np.pad(area, 1), RIM)[1:-1, 1:-1]).any():
        return None
    hull, rectangle = _areas_round(area)
    if area.sum() < CONVEX * hull:
        return None
    darkness = np.where(sheet, closed(grey, BROADEST_WRITING) - grey, 0)
    if darkness.max() < FAINTEST_WRITING:
        return None
    writing = darkness > darkness.max() / 2
    middle = shrunk(sheet, RIM)
    if not (writing & middle).any():
        return None
    if area.sum() > RECTANGULAR * rectangle and _sides_reached(area) <= MOST_SIDES_REACHED:
        return sheet
    # Any other shape may be the sunlit part of a page, and then the writing goes on beyond it.
    beside = np.where(grown(area, RIM), 0, (bare - grey) / np.maximum(bare, DIMMEST_PAPER))
    goes_on = (writing & ~middle).any() or beside.max() > FAINTEST_BESIDE * darkness.max()
    return None if goes_on or _are_counters(writing, area.sum()) else sheet


def _sides_reached(mask: np.ndarray) -> int:
    return sum(bool(side.any()) for side in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))


def _broadest_light_area(bare: np.ndarray) -> np.ndarray | None:
    """With its holes filled in. By ratios, paper in shadow is more like paper than like a desk."""
    ratios = np.log(bare + BLACK)
    light = ratios > _dividing_level(ratios)
    broad = grown(shrunk(light, NARROWEST_SHEET), NARROWEST_SHEET)
    if not broad.any() or light.all():
        return None
    if quantile(bare[light], 0.5) - quantile(bare[~light], 0.5) < DESK_CONTRAST:
        return None
    numbers = patches(light).numbers
    area = _filled(numbers == np.bincount(numbers[broad]).argmax())
    return area if area.mean() < LARGEST_SHEET else None


def _dividing_level(grey: np.ndarray) -> float:
    """Otsu's: the level that leaves the darker and the lighter pixels furthest apart."""
    levels = np.sort(grey, axis=None)
    darker = np.arange(1, len(levels))
    sums = (levels - levels.mean()).cumsum(dtype=float)[:-1]
    split = (sums**2 / (darker * (len(levels) - darker))).argmax()
    return float(levels[split : split + 2].mean())


def _filled(mask: np.ndarray) -> np.ndarray:
    """Every pixel that has the mask on all four sides."""
    sides = [
        np.logical_or.accumulate(mask[::way, ::way], axis)[::way, ::way]
        for axis in (0, 1)
        for way in (1, -1)
    ]
    return np.logical_and.reduce(sides)


def _areas_round(mask: np.ndarray) -> tuple[float, float]:
    """Of the shape's convex hull, and of the smallest rectangle that holds it at any angle."""
    points = np.argwhere(mask & ~(shrunk(mask, 1) & np.pad(mask[1:-1, 1:-1], 1)))
    angles = np.arange(2 * DIRECTIONS) * np.pi / DIRECTIONS
    reaches = points @ [np.cos(angles), np.sin(angles)]
    y, x = points[reaches.argmax(axis=0)].T
    hull = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2  # the shoelace formula
    widths = np.ptp(reaches, axis=0) + 1
    return hull, (widths * np.roll(widths, DIRECTIONS // 2)).min()


def _are_counters(writing: np.ndarray, area: float) -> bool:
    """Whether these are the holes of a bold 0 or 8, which is itself the light area."""
    holes = patches(writing).numbers
    largest = cropped(holes == np.bincount(holes[writing]).argmax())
    is_solid = largest.sum() > COUNTER_FILL * _areas_round(np.pad(largest, 1))[0]
    return bool(is_solid and writing.sum() > COUNTER_SHARE * area)


def _continued(paper: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Each row goes on beyond the sheet as it ends, so that uneven light leaves no step."""
    first = inside.argmax(axis=1)[:, None]
    last = inside.shape[1] - 1 - inside[:, ::-1].argmax(axis=1)[:, None]
    return np.take_along_axis(paper, np.arange(paper.shape[1]).clip(first, last), axis=1)
