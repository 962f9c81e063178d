"""Gather marks into digits, and put the digits in reading order.

A mark is a pen stroke, or a connected patch of ink. Gaps alone do not tell digits apart: the bar
of a 5 may float further from its body than the next digit stands. So two marks of one height join
only if they touch, and the less a mark looks like a digit of its own, the further it reaches.
"""

import numpy as np

POINTS = 64  # that stand for a mark when gaps are measured
MOST_MARKS = 150  # more than that is a scribble or a texture

# Lengths are shares of the height of the taller of two marks.
LEVEL = (0.3, 0.45, 0.7)  # how much of their joint height both cover ...
REACH = (0.5, 0.17, 0.035)  # ... and the gap that they then bridge
STACKED = 0.1  # marks that share less of their height are one above the other
RINGS_REACH, LINES_REACH = 0.65, 0.12  # between such marks, in an 8 and in lines of writing
STEM_WIDTH, STEM_BELOW, STEM_REACH = 0.3, 0.17, 0.5  # a 4's or a 9's, beside the rest of it
STRAIGHT = 0.05  # a stem's deviation from a line
ARM_BELOW, ARM_WIDTH = 0.12, 0.25  # an open 4's L: how far its stem goes on, and its least width
ARM_CORNER = (0.5, 0.62)  # an L has no ink so far right and so high up, as shares of its box
NESTED, NESTED_REACH = 0.4, 0.3  # for a mark with so much of its width within the other's
FOOT, FOOT_REACH = 0.2, 0.25  # for a mark beside the lowest part of the other
TALLEST = 1.3  # times the tallest mark, or two digits joined by mistake would reach for a third
SHORTEST = 0.3  # of the usual digit's height
FLATTEST = 3.0  # a digit's width over its height


def digits_of(points: np.ndarray) -> list[list[list[int]]]:
    """Lines from the top, each with its digits from the left, each as the numbers of its marks.

    A mark is (POINTS, 2): x to the right, y downwards. Dots and dashes that belong to no digit
    are left out.
    """
    groups, low, high = _joined(points)
    width, height = (high - low).T
    usual = np.median(height[height >= SHORTEST * height.max()])
    digits = np.flatnonzero((height >= SHORTEST * usual) & (width < FLATTEST * height))
    return [[groups[i] for i in digits[line]] for line in _lines(low[digits], high[digits])]


def gap_between(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.hypot(one[:, :1] - other[:, 0], one[:, 1:] - other[:, 1]).min())


def lean_of(mark: np.ndarray, straight: float = STRAIGHT) -> tuple[float, bool]:
    """How far a mark goes right for each step up, and whether it is straight."""
    x, y = (mark - mark.mean(axis=0)).T
    lean = -(x @ y) / max(y @ y, 1)
    return float(lean), bool((x + lean * y).std() < straight * np.ptp(y) * np.hypot(1, lean))


def _is_open_four(arm: np.ndarray, stem: np.ndarray) -> bool:
    """An L that points at the middle of a stem, however both lean. A 6 or a 2 is no L."""
    lean, is_straight = lean_of(stem)
    (top, bottom), x, y = (stem[:, 1].min(), stem[:, 1].max()), arm @ [1, lean], arm[:, 1]
    tall = bottom - top
    if not (is_straight and top + tall / 3 < y.max() < bottom - ARM_BELOW * tall):
        return False
    if np.ptp(x) < ARM_WIDTH * tall or x.mean() > (stem @ [1, lean]).mean():
        return False
    right, low = ARM_CORNER
    is_upper = y < y.min() + low * np.ptp(y)
    if np.ptp(y) < SHORTEST * tall or x[is_upper].max() > x.min() + right * np.ptp(x):
        return False
    return lean_of(arm[is_upper], 2 * STRAIGHT)[1]


def _joined(points: np.ndarray) -> tuple[list[list[int]], np.ndarray, np.ndarray]:
    """Join the two groups that are best within reach, until none is. Also gives their corners."""
    groups = [[number] for number in range(len(points))]
    low, high = points.min(axis=1), points.max(axis=1)
    gaps = _gaps(points, low, high)
    heights = (high - low)[:, 1]
    for arm, stem in np.argwhere(gaps < STEM_REACH * heights):
        has_no_other = gaps[arm, stem] == gaps[arm, heights > heights[stem] / 2].min()
        if has_no_other and _is_open_four(points[arm], points[stem]):
            gaps[arm, stem] = gaps[stem, arm] = 0
    tallest = TALLEST * max(1, heights.max())
    while (strain := gaps / _reaches(low, high, tallest)).min() < 1:
        a, b = sorted(divmod(int(strain.argmin()), len(groups)))
        groups[a] = sorted(groups[a] + groups.pop(b))
        low[a], high[a] = np.minimum(low[a], low[b]), np.maximum(high[a], high[b])
        gaps[a] = gaps[:, a] = np.minimum(gaps[a], gaps[b])
        gaps[a, a] = np.inf
        rest = np.arange(len(low)) != b
        low, high, gaps = low[rest], high[rest], gaps[rest][:, rest]
    return groups, low, high


def _gaps(points: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The distance between every two marks; infinite where even their boxes are out of reach."""
    between_boxes = np.maximum(low[:, None] - high, low - high[:, None]).max(axis=2)
    near = between_boxes < (high - low).max()
    gaps = np.full(near.shape, np.inf)
    for a, b in zip(*np.nonzero(np.triu(near, 1)), strict=True):
        gaps[a, b] = gaps[b, a] = gap_between(points[a], points[b])
    return gaps


def _reaches(low: np.ndarray, high: np.ndarray, tallest: float) -> np.ndarray:
    """For every two marks, the widest gap at which they are parts of one digit."""
    (left, top), (right, bottom) = low.T, high.T
    height = np.maximum(bottom - top, 1)
    taller, shorter = np.maximum.outer(height, height), np.minimum.outer(height, height)
    shared = np.minimum.outer(bottom, bottom) - np.maximum.outer(top, top)
    level = shared / (taller + shorter - shared)
    taller = np.minimum(taller, tallest)
    reach = np.interp(level, LEVEL, REACH)

    # Rows are stems, and columns what hangs on their left.
    hangs = (bottom[:, None] - bottom > STEM_BELOW * taller) & (left[:, None] > left)
    hangs &= (right - left < STEM_WIDTH * height)[:, None] & (level < LEVEL[-1])
    reach = np.where(hangs | hangs.T, np.maximum(reach, STEM_REACH), reach)

    apart = np.maximum.outer(left, left) - np.minimum.outer(right, right)
    nested = -apart > NESTED * np.minimum.outer(right - left, right - left)
    reach = np.where(nested, np.maximum(reach, NESTED_REACH), reach)

    # A 5's bar floats beside its top, but a piece beside a digit's foot may well be the next one's.
    by_foot = (top[:, None] > bottom - FOOT * height) & (apart > 0)
    reach = np.where(by_foot | by_foot.T, np.minimum(reach, FOOT_REACH), reach)

    # One above the other is an 8 if there is nothing else, or a digit stands beside both.
    beside = ((level > 2 * STACKED) & (apart < taller)).astype(np.float32)
    rings = (beside @ beside > 0) | (len(height) == 2)
    stacked = (level < STACKED) & (shorter > SHORTEST * taller)
    return taller * np.where(stacked, np.where(rings, RINGS_REACH, LINES_REACH), reach)


def _lines(low: np.ndarray, high: np.ndarray) -> list[list[int]]:
    """From the left, each digit goes on the line whose last digit it is most level with."""
    top, bottom = low[:, 1], high[:, 1]
    lines: list[list[int]] = []
    for digit in np.argsort(low[:, 0] + high[:, 0], kind="stable").tolist():
        last = [line[-1] for line in lines]
        shared = np.minimum(bottom[last], bottom[digit]) - np.maximum(top[last], top[digit])
        shared /= np.minimum(bottom[last] - top[last], bottom[digit] - top[digit])
        if lines and shared.max() > SHORTEST:
            lines[shared.argmax()].append(digit)
        else:
            lines.append([digit])
    return sorted(lines, key=lambda line: (top[line] + bottom[line]).mean())
