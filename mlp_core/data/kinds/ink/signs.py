"""Give every mark its place in a number: part of a digit, a sign before one, or none.

The networks know only digits, so a minus sign, a point, a comma and a slash are read by their
shape and by where they stand beside the digits.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlp_core.data.kinds.ink.grouping import POINTS, digits_of, gap_between, lean_of

NUMBER = re.compile(r"-?0*[.,]?0+")  # with 0 for any digit

# Lengths are shares of a digit's height, and levels run from 0 at its top to 1 at its foot.
SMALL, FLAT = 0.5, 0.5  # a sign is lower than a digit, and a dash is lower than it is wide
DOT, NARROW, LONGEST_DASH = 0.17, 0.25, 1.5  # a comma is narrow
DASH_LEVELS, POINT_LEVELS = (0.27, 0.75), (0.72, 1.3)
CLEAR, FARTHEST = 0.07, 1.2  # from the ink beside a sign
SLIP = 0.15  # a dot this close to a digit is the pen landing or lifting
ALONE = 0.25  # and one this far from everything is no piece of a broken stroke
SLASH_LEAN = 0.3  # to the right, for each step up
MOSTLY_STRAY = 0.75  # of the digits' size


class Digit(NamedTuple):
    marks: list[int]
    line: int
    signs: dict[int, str]  # by mark, from the left: those that stand just before it


class Layout(NamedTuple):
    digits: list[Digit]  # in reading order
    stray: list[int]  # the marks that are neither in a digit nor a sign


def arrange(marks: Sequence[np.ndarray], specks: Sequence[bool]) -> Layout:
    """Marks are as for `digits_of`. `specks` says which are too small to be part of a digit."""
    points = np.array(marks, np.float32)
    sizes = np.ptp(points, axis=1)
    (widths, heights), tallest = sizes.T, sizes[:, 1].max()
    dots = np.array(specks)
    for mark in np.flatnonzero(~dots & (sizes.max(axis=1) < DOT * tallest)).tolist():
        dots[mark] = _clearance(points, mark) > ALONE * tallest
    small = (heights < SMALL * tallest) & ((heights < FLAT * widths) | (widths < NARROW * tallest))
    digits = _digits(points, ~(small | dots))
    signs = {
        mark: found
        for mark in np.flatnonzero(small | dots).tolist()
        if (found := _sign(mark, points, digits))
    }
    free = ~dots & ~np.isin(range(len(points)), list(signs))
    anchors = {mark: digits[place].marks[0] for mark, (place, _) in signs.items()}
    if (small & free).any():  # the bar of a 5, say
        digits = _digits(points, free)
    for mark in sorted(signs, key=lambda mark: points[mark, :, 0].mean()):
        for digit in digits:
            if anchors[mark] in digit.marks:
                digit.signs[mark] = signs[mark][1]
    digits = _with_slashes(digits, points)
    placed = {mark for digit in digits for mark in (*digit.marks, *digit.signs)}
    rest = (mark for mark in range(len(points)) if mark not in placed)
    inks = [np.concatenate(points[digit.marks]) for digit in digits]
    stray = [m for m in rest if not (dots[m] and any(_is_slip(points[m], ink) for ink in inks))]
    return Layout(digits, stray)


def is_number(layout: Layout) -> bool:
    """Whether each line is one, and nothing is left over."""
    lines = {digit.line: "" for digit in layout.digits}
    for digit in layout.digits:
        lines[digit.line] += "".join(digit.signs.values()) + "0"
    return not layout.stray and all(map(NUMBER.fullmatch, lines.values()))


def is_doodle(layout: Layout, marks: Sequence[np.ndarray]) -> bool:
    """Whether so much is stray that the rest are no digits either, like the eyes over a smile."""
    sizes = np.linalg.norm(np.ptp(marks, axis=1), axis=1)
    in_digits = sum(sizes[digit.marks].sum() for digit in layout.digits)
    return bool(sizes[layout.stray].sum() > MOSTLY_STRAY * in_digits)


def _digits(points: np.ndarray, chosen: np.ndarray) -> list[Digit]:
    numbers = np.flatnonzero(chosen)
    lines = digits_of(points[numbers]) if len(numbers) else []
    return [Digit(numbers[marks].tolist(), n, {}) for n, line in enumerate(lines) for marks in line]


def _sign(mark: int, points: np.ndarray, digits: list[Digit]) -> tuple[int, str] | None:
    """The place of the digit that a mark stands before, and what sign it is."""
    own, (x, y) = points[mark], points[mark].mean(axis=0)
    width, height = np.ptp(own, axis=0)
    for place, digit in enumerate(digits):
        ink = np.concatenate(points[digit.marks])
        (left, top), bottom = ink.min(axis=0), ink[:, 1].max()
        before = digits[place - 1] if place and digits[place - 1].line == digit.line else None
        previous = np.concatenate(points[before.marks]) if before else ink
        tall = max(bottom - top, 1)
        level = (y - top) / tall
        previous_level = (y - previous[:, 1].min()) / max(np.ptp(previous[:, 1]), 1)
        if DOT * tall < width < LONGEST_DASH * tall and height < FLAT * width:
            sign, (highest, lowest) = "-", DASH_LEVELS
        elif width < NARROW * tall:
            is_comma = height > DOT * tall and own[:, 1].max() > bottom
            if height > DOT * tall and not is_comma:
                continue
            sign, (highest, lowest) = "," if is_comma else ".", POINT_LEVELS
        else:
            continue
        is_between = previous[:, 0].mean() < x < ink[:, 0].mean() if before else x < left
        is_level = highest < (level + previous_level) / 2 < lowest and previous_level > highest
        if is_between and is_level and left - own[:, 0].max() < FARTHEST * tall:
            return (place, sign) if _clearance(points, mark) > CLEAR * tall else None
    return None


def _clearance(points: np.ndarray, mark: int) -> float:
    """From a small mark to the nearest ink of another."""
    others = np.delete(points, mark, axis=0).reshape(-1, 2)
    nearest = np.abs(others - points[mark].mean(axis=0)).sum(axis=1).argsort()[: 4 * POINTS]
    return gap_between(points[mark], others[nearest])


def _with_slashes(digits: list[Digit], points: np.ndarray) -> list[Digit]:
    """Unlike a 1, a slash leans more than the digits on both sides, and reaches past them."""
    digits = list(digits)
    for place in range(len(digits) - 2, 0, -1):
        trio = digits[place - 1 : place + 2]
        if len(trio) < 3 or trio[0].line != trio[2].line or len(trio[1].marks) > 1:
            continue
        first, own, last = (np.concatenate(points[digit.marks]) for digit in trio)
        lean, is_straight = lean_of(own)
        beside = np.vstack([first, last])[:, 1]
        leans_more = lean > SLASH_LEAN + max(0, min(lean_of(first)[0], lean_of(last)[0]))
        reaches_past = own[:, 1].min() < beside.min() and own[:, 1].max() > beside.max()
        if is_straight and leans_more and reaches_past:
            signs = trio[1].signs | {trio[1].marks[0]: "/"} | trio[2].signs
            digits[place : place + 2] = [trio[2]._replace(signs=signs)]
    return digits


def _is_slip(dot: np.ndarray, ink: np.ndarray) -> bool:
    is_within = ((dot[0] >= ink.min(axis=0)) & (dot[0] <= ink.max(axis=0))).all()
    return bool(is_within or gap_between(dot, ink) < SLIP * np.ptp(ink[:, 1]))
