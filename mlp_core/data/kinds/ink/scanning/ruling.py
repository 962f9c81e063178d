"""Find the lines of ruled or squared paper, so that they are not taken for ink."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mlp_core.data.kinds.ink.scanning.filters import closed, grown, quantile

THUMBNAIL = 64  # pixels; a picture with a shorter side
STEEPEST = 0.21  # 12° off level
THICKNESS = 3  # pixels; a line is found if it stays within a band this high
SAMPLES = 48  # columns at which a line is looked for
FAINTEST_LINE = 0.02
BROKEN, USUAL = 0.12, 0.6  # quantiles along a line: it may have short gaps, and ink crosses it
FEWEST_LINES, DARKEST_LINE = 3, 0.75
BOLDER = 1.5  # times the usual line's darkness: a stroke
MARGIN = 1.2

THUMBNAIL_SLOPES = np.linspace(-STEEPEST, STEEPEST, 15)
DIP = 0.1  # of a thumbnail's contrast: how much darker than the paper beside it a line is
LEFT_OVER = 0.8  # of that: what a usual pixel keeps, if lines were all that was there


def without_fine_ruling(grey: np.ndarray) -> np.ndarray:
    """In a thumbnail, lines are as broad as strokes. Take away what is the same all along them."""
    for _ in ("level", "upright"):
        dip = DIP * np.ptp(grey)
        if min(_dips(grey[:, 0], dip), _dips(grey[:, -1], dip)) >= FEWEST_LINES:
            tries = (grey - _stripes(grey, slope) for slope in THUMBNAIL_SLOPES)
            rest = min(tries, key=lambda rest: np.abs(rest).sum())
            if np.median(np.abs(rest)) < LEFT_OVER * dip:
                grey = (rest + grey.mean()).clip(0, 1).astype(np.float32)
        grey = grey.T
    return grey


def _dips(column: np.ndarray, depth: float) -> int:
    return _count(closed(column[:, None], 2) - column[:, None] > depth)


def _stripes(grey: np.ndarray, slope: float) -> np.ndarray:
    """The median grey along the line of this slope through each pixel."""
    rows, width = np.arange(len(grey)), grey.shape[1]
    rises = slope * (np.arange(width) - width / 2)
    along = [np.interp(rows + rise, rows, grey[:, x]) for x, rise in enumerate(rises)]
    return np.interp(rows[:, None] - rises, rows, np.median(along, axis=0))


def ruling_in(ink: np.ndarray) -> np.ndarray | None:
    """The ink that belongs to the lines, with a margin of safety, if there are any."""
    if min(ink.shape) < THUMBNAIL:
        return None
    level, upright = (_without_bars(_lines_across(way), ink.max()) for way in (ink, ink.T))
    count = max(_count(level), _count(upright))
    ruling = np.maximum(level, upright.T)
    # The bars of a tightly cropped digit run right across too, but they are few, and darkest.
    if not ruling.any() or (count < FEWEST_LINES and ruling.max() > DARKEST_LINE * ink.max()):
        return None
    return MARGIN * grown(ruling, 1)


def _without_bars(lines: np.ndarray, darkest: float) -> np.ndarray:
    """Among ruled lines, a digit's bar that runs right across is far darker than the others."""
    if _count(lines) < FEWEST_LINES:
        return lines
    bars = lines > max(BOLDER * quantile(lines[lines > 0], 0.5), DARKEST_LINE * darkest)
    return lines * ~grown(bars, THICKNESS)


def _count(lines: np.ndarray) -> int:
    middle = lines[:, lines.shape[1] // 2] > 0
    return int(middle[0] + (middle[1:] & ~middle[:-1]).sum())


def _lines_across(ink: np.ndarray) -> np.ndarray:
    """Try every slope at every height, and keep those that meet ink nearly all the way."""
    height, width = ink.shape
    slopes = np.arange(-STEEPEST, STEEPEST, THICKNESS / width)
    rises = np.rint(slopes[:, None] * (np.arange(width) - width / 2)).astype(int)
    margin, step = np.abs(rises).max(), width // SAMPLES
    columns = np.pad(ink[:, ::step].T, ((0, 0), (1, 1)))
    columns = np.maximum.reduce([columns[:, :-2], columns[:, 1:-1], columns[:, 2:]])
    columns = np.pad(columns, ((0, 0), (2 * margin, 2 * margin)), constant_values=np.inf)
    shifts = rises[:, ::step] + margin

    def along_every_line(mask: np.ndarray) -> np.ndarray:
        shifted = sliding_window_view(mask, height + 2 * margin, axis=1)
        return shifted[np.arange(len(mask))[:, None], shifts.T].sum(axis=0, dtype=np.uint8)

    seen, gaps = along_every_line(columns < np.inf), along_every_line(columns <= FAINTEST_LINE)
    slope, start = np.nonzero((seen > len(columns) / 4) & (gaps <= BROKEN * seen))
    along = np.sort(columns[np.arange(len(columns)), start[:, None] + shifts[slope]])
    low, usual = (
        along[np.arange(len(along)), (share * seen[slope, start]).astype(int)]
        for share in (BROKEN, USUAL)
    )
    is_even = low > usual / 2
    ruling = np.zeros((height + 4 * margin, width), ink.dtype)
    rows = start[is_even, None] + rises[slope[is_even]] + margin
    places = (rows * width + np.arange(width)).ravel()
    np.maximum.at(ruling.ravel(), places, usual[is_even].repeat(width))
    return ruling[2 * margin : 2 * margin + height]
