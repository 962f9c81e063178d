"""Choose the marks that are writing, among specks and page edges: one symbol, or several digits."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from mlp_core.data.kinds.ink.grouping import MOST_MARKS, POINTS, gap_between
from mlp_core.data.kinds.ink.scanning.filters import Patches, Window, grown, patches, window_of
from mlp_core.data.kinds.ink.scanning.pen import saturated, stroke_width
from mlp_core.data.kinds.ink.signs import Layout, arrange, is_doodle, is_number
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

# A mark that is no digit counts if the digits' own pen made it, near them.
SAME_PEN = 0.6  # of their darkness
SMALLEST_DOT = 0.3  # of the square on a stroke's width
BESIDE = 1.2  # times a digit's height


class Writing(NamedTuple):
    ink: np.ndarray  # of one symbol alone, cropped to it
    window: Window  # where that is in the picture
    line: int = 0
    signs: str = ""


def lone_symbol(ink: np.ndarray, loose_marks: bool, also: np.ndarray | bool = False) -> Writing:
    """The heaviest mark and those near it, and `also` these pixels."""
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
    kept |= also
    window = window_of(kept)
    return Writing(ink[window] * kept[window], window)


def written_number(ink: np.ndarray) -> tuple[list[Writing], bool]:
    """The digits in reading order, and whether they are a number with nothing left over."""
    strong = ink > STRONG * ink.max()
    marks = patches(ink > FAINT * ink.max())
    mass = _masses(marks, ink, strong)
    is_large = mass > FAINTEST_MARK * mass.max()
    is_penned = _penned(marks, ink, mass) if len(mass) > 1 else is_large
    numbers = np.flatnonzero(is_large | is_penned)
    if not 1 < len(numbers) <= MOST_MARKS:
        return [lone_symbol(ink, False)], True
    points = [_points(marks, number) for number in numbers.tolist()]
    found = arrange(points, (~is_large[numbers]).tolist())
    writings = [_writing(ink, marks, numbers[digit.marks]) for digit in found.digits]
    alike = _alike(writings, max(FEWEST_ROWS, SMALLEST_DIGIT * max(ink.shape)))
    layout = _without_smudges(found, alike, is_penned[numbers], points)
    if layout.digits and is_doodle(layout, points):
        every = [*layout.stray, *(mark for digit in layout.digits for mark in digit.marks)]
        return [_writing(ink, marks, numbers[every])], False
    if not layout.digits:
        return [lone_symbol(ink, False)], bool(is_penned.sum() < 2)
    if len(layout.digits) == 1 and not layout.digits[0].signs:
        own = numbers[layout.digits[0].marks]
        low, high = marks.low[own].min(axis=0), marks.high[own].max(axis=0)
        within = ((marks.low >= low) & (marks.high <= high)).all(axis=1)
        return [lone_symbol(ink, False, marks.mask(within & is_penned))], not layout.stray
    lines = sorted({digit.line for digit in layout.digits})
    return [
        writing._replace(line=lines.index(digit.line), signs="".join(digit.signs.values()))
        for writing, digit in zip(compress(writings, alike), layout.digits, strict=True)
    ], is_number(layout)


def _penned(marks: Patches, ink: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """Which marks are as dark and as broad as the main one's stroke, as no speck or smudge is."""
    main = mass.argmax()
    window = tuple(map(slice, marks.low[main], marks.high[main]))
    own = saturated(ink[window] * (marks.numbers[window] == main + 1))
    dark = ink > SAME_PEN * np.median(ink[window][own > 1 / 2])
    areas = np.bincount(marks.numbers[dark], minlength=len(mass) + 1)[1:]
    return (areas > SMALLEST_DOT * stroke_width(np.pad(own, 1)) ** 2) & marks.inside


def _without_smudges(
    layout: Layout, alike: list[bool], is_penned: np.ndarray, points: list[np.ndarray]
) -> Layout:
    """What is unlike the digits is stray if their pen made it near them, and else is nothing."""
    digits = [
        digit._replace(signs={mark: sign for mark, sign in digit.signs.items() if is_penned[mark]})
        for digit in compress(layout.digits, alike)
    ]
    unlike = compress(layout.digits, np.logical_not(alike))
    rest = [*layout.stray, *(mark for digit in unlike for mark in (*digit.marks, *digit.signs))]
    inks = [np.vstack([points[mark] for mark in digit.marks]) for digit in digits]

    def is_near(mark: np.ndarray) -> bool:
        size = np.ptp(mark, axis=0).max()
        return any(gap_between(mark, ink) < BESIDE * max(size, np.ptp(ink[:, 1])) for ink in inks)

    return Layout(digits, [mark for mark in rest if is_penned[mark] and is_near(points[mark])])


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


def _writing(ink: np.ndarray, marks: Patches, numbers: np.ndarray) -> Writing:
    top, left = marks.low[numbers].min(axis=0).tolist()
    bottom, right = marks.high[numbers].max(axis=0).tolist()
    window = slice(top, bottom), slice(left, right)
    return Writing(ink[window] * np.isin(marks.numbers[window], numbers + 1), window)


def _alike(digits: list[Writing], fewest_rows: float) -> list[bool]:
    """One pen wrote the number: a smudge beside it is paler, and a speck is smaller."""
    tall = np.flatnonzero([len(digit.ink) >= fewest_rows for digit in digits])
    alike = np.zeros(len(digits), bool)
    if len(tall):
        mass = np.array([np.square(digits[place].ink).sum() for place in tall])
        dark = np.array([digits[place].ink.max() for place in tall])
        usual = mass.argsort()[len(mass) * 2 // 3]
        alike[tall] = (mass > LIGHTEST_DIGIT * mass[usual]) & (dark > PALEST_DIGIT * dark[usual])
    return alike.tolist()
