"""Choose the marks that are writing, among specks and page edges: one symbol, or several digits."""

from typing import NamedTuple

import numpy as np

from mlp_core.data.kinds.ink.grouping import MOST_MARKS, POINTS, digits_of
from mlp_core.data.kinds.ink.scanning.filters import Patches, Window, grown, patches, window_of
from mlp_core.errors import LabError

STRONG, FAINT = 0.25, 0.15  # of the darkest ink: what makes a mark, and what its soft edge has
SPECK = 1 / 20  # of the main mark's mass
NEAR, LOOSE = 1 / 3, 1.0  # of its extent: how far off a part of it may be

# Shares of the picture's side.
BRIDGE = 1 / 80  # the radius that closes the breaks in a stroke
SMALLEST_SYMBOL, SIZEABLE, RIM_LENGTH = 1 / 20, 1 / 8, 0.9
SMALLEST_DIGIT = 1 / 50  # of several
FEWEST_ROWS = 10  # pixels, in such a digit

TEXTURE_SHARE, TEXTURE_MARKS = 0.1, 50
FAINTEST_MARK = 1 / 50  # of the main mark's mass
LIGHTEST_DIGIT, PALEST_DIGIT = 1 / 8, 0.45  # of the mass and darkness of a usual one


class Writing(NamedTuple):
    ink: np.ndarray  # of one symbol alone, cropped to it
    window: Window  # where that is in the picture
    line: int = 0


def lone_symbol(ink: np.ndarray, loose_marks: bool) -> Writing:
    """The heaviest mark and those near it."""
    side = max(ink.shape)
    strong = ink > STRONG * ink.max()
    marks = patches(grown(strong, max(1, int(BRIDGE * side))))
    mass = _masses(marks, ink, strong)
    main = mass.argmax()
    is_texture = len(mass) > TEXTURE_MARKS and strong.mean() > TEXTURE_SHARE
    if marks.extents[main] < SMALLEST_SYMBOL * side or is_texture:
        raise LabError("No digit found: the picture holds only specks. Crop it to the digit.")
    gaps = np.maximum(marks.low - marks.high[main], marks.low[main] - marks.high).max(axis=1)
    reach = marks.extents[main] * (LOOSE if loose_marks else NEAR)
    kept = marks.mask((mass > SPECK * mass[main]) & (gaps < reach)) & (ink > FAINT * ink.max())
    window = window_of(kept)
    return Writing(ink[window] * kept[window], window)


def separate_digits(ink: np.ndarray) -> list[Writing]:
    """The digits of a number in reading order, or nothing if there are not several."""
    strong = ink > STRONG * ink.max()
    marks = patches(ink > FAINT * ink.max())
    if len(marks.low) < 2:
        return []
    mass = _masses(marks, ink, strong)
    numbers = np.flatnonzero(mass > FAINTEST_MARK * mass.max())
    if not 1 < len(numbers) <= MOST_MARKS:
        return []
    lines = digits_of([_points(marks, number) for number in numbers.tolist()])
    digits = [
        _writing(ink, marks, numbers[digit], place)
        for place, line in enumerate(lines)
        for digit in line
    ]
    digits = _alike(digits, max(FEWEST_ROWS, SMALLEST_DIGIT * max(ink.shape)))
    used = sorted({digit.line for digit in digits})
    return [d._replace(line=used.index(d.line)) for d in digits] if len(digits) > 1 else []


def _masses(marks: Patches, ink: np.ndarray, strong: np.ndarray) -> np.ndarray:
    """Dark ink counts for most. The desk along a page's side counts for nothing."""
    mass = np.bincount(marks.numbers[strong], ink[strong] ** 2, len(marks.low) + 1)[1:]
    if len(mass) > 1:
        sizeable = (marks.extents > SIZEABLE * max(ink.shape)) & (mass > FAINTEST_MARK * mass.max())
        if (marks.inside & sizeable).any():
            mass[~marks.inside & (marks.extents > RIM_LENGTH * min(ink.shape))] = 0
    return mass


def _points(marks: Patches, number: int) -> np.ndarray:
    """Pixels spread over a mark from its top to its bottom, as x and y."""
    (top, left), (bottom, right) = marks.low[number], marks.high[number]
    pixels = np.argwhere(marks.numbers[top:bottom, left:right] == number + 1)
    chosen = np.linspace(0, len(pixels) - 1, POINTS).round().astype(int)
    return pixels[chosen, ::-1] + (left, top)


def _writing(ink: np.ndarray, marks: Patches, numbers: np.ndarray, line: int) -> Writing:
    top, left = marks.low[numbers].min(axis=0).tolist()
    bottom, right = marks.high[numbers].max(axis=0).tolist()
    window = slice(top, bottom), slice(left, right)
    return Writing(ink[window] * np.isin(marks.numbers[window], numbers + 1), window, line)


def _alike(digits: list[Writing], fewest_rows: float) -> list[Writing]:
    """One pen wrote the number: a smudge beside it is paler, and a speck is smaller."""
    digits = [digit for digit in digits if len(digit.ink) >= fewest_rows]
    if not digits:
        return []
    mass = np.array([np.square(digit.ink).sum() for digit in digits])
    darkness = np.array([digit.ink.max() for digit in digits])
    usual = mass.argsort()[len(mass) * 2 // 3]
    alike = (mass > LIGHTEST_DIGIT * mass[usual]) & (darkness > PALEST_DIGIT * darkness[usual])
    return [digit for digit, is_alike in zip(digits, alike, strict=True) if is_alike]
