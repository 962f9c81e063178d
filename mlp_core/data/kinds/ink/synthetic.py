"""Synthetic digits in styles that MNIST seldom has, such as slashed zeros and footed ones.

A style is a few pen strokes through points on a 10 × 10 grid, y downwards. A space separates
points on one smooth curve; a bar starts a new stroke or makes a corner.
"""

from functools import cache

import numpy as np

from mlp_core.data.description import Split
from mlp_core.data.kinds.ink.strokes import Stroke, fit_strokes

BLOCK = 200  # digits are made, and cached, this many at a time

_OVAL = "5,0 2.6,1.6 2,5 2.7,8.6 5,10 7.3,8.4 8,5 7.3,1.5 5,0"
_SMALL_OVAL = "5,1.8 3,2.9 2.4,5 3,7.3 5,8.2 7,7.1 7.6,5 7,2.7 5,1.8"
_NINE_LOOP = "7.4,1 5,0 2.6,1.3 2.4,3.6 4.6,4.7 6.7,3.6 7.5,1"

STYLES: dict[int, list[str]] = {
    0: [
        _OVAL,
        f"{_OVAL} 3.4,1.4",
        f"{_OVAL} | 8.6,0 1.4,10",
        f"{_OVAL} | 7,2 3,8",
        f"{_SMALL_OVAL} | 9,0 1,10",
        f"{_SMALL_OVAL} | 10,1 0,9",
        f"{_SMALL_OVAL} | 6.5,-1 3.5,11",
        f"{_SMALL_OVAL} | 9,-2 1,12",
        f"{_OVAL} | 2,0.5 8,9.5",
        "4,0.5 2,4 2.4,8.5 5,10 7.6,7.6 8,3.4 6.4,0.6",
        "5,1 1,3 0,6.4 3.4,8.6 8,7.6 10,4 8,1.4 3.6,1.6",
    ],
    1: [
        "5,0 5,5 5,10",
        "4.8,0 5,5 5,10 | 5,10 5.8,9",
        "3.4,1.8 5,0 | 5,0 5,10",
        "2.4,3.2 4.2,1.8 5.6,0 | 5.6,0 5.4,10",
        "1,5.6 3.6,3 6,0 | 6,0 5.8,10",
        "1.6,8 3.8,4 5.6,0 | 5.6,0 6,10",
        "3,2 5,0 | 5,0 5,10 | 2.4,10 7.6,10",
        "2,3.4 5,0 | 5,0 5,9.8 | 1,10 9,9.6",
        "4,1 5,0 | 5,0 5,10 | 3,10 7,10",
        "5,0 5,10 | 2.4,10 7.6,10",
    ],
    2: [
        "2.4,2 4.6,0 7.2,1.6 6,5.4 2,10 | 2,10 5,9.6 8.4,9.8",
        "2,0.4 7.4,0 | 7.4,0 2.2,10 | 2.2,10 8.4,9.6",
        "2.4,1.6 5,0 7,2.6 5.6,7.4 3,10 1.4,8.6 3.2,7 6,8.4 8.6,10",
        "3.4,1.4 5,0 6.4,1.4 5.4,5.4 3.4,9.4 4.4,10 7,9.4",
        "1,2 3.4,1 5,2.6 3.6,5.6 1,8 | 1,8 5,7.6 10,7.8",
        "4,3.4 2.6,2 4.6,0 7,1.6 6,5.6 2.4,9.8 | 2.4,9.8 4.4,8.8 6.4,10 8.4,9",
    ],
    3: [
        "2.6,1.2 5,0 7,1.8 4.4,4.6 | 4.4,4.6 7.4,6.2 6.6,9.2 4,10 2,8.8",
        "2.4,0 7.4,0 | 7.4,0 4.2,4 | 4.2,4 7.4,5.6 6.8,9 4,10 2,9",
        "2,0.6 5.6,0 6.4,1.6 2.8,4.6 | 2.8,4.6 7,4.8 8,7 5.4,9.2 2,10",
        "3.4,0.6 5.4,0 6,2 4.2,4.6 | 4.2,4.6 6.4,6.4 5.6,9 3,10",
    ],
    4: [
        "2.6,0.4 2,5.4 | 2,5.4 8.4,5 | 7,0 6.6,10",
        "6.4,0 1.4,6.6 | 1.4,6.6 9,6.6 | 6.4,0 6.4,10",
        "5,0 3,4 1.6,7 4.6,7.2 9,6.8 | 5.8,4.4 5.6,10",
        "3.4,0 2.4,6.6 | 2.4,6.6 8,6.4 | 5.6,3.6 5.4,10",
        "2.4,0 2.2,3.6 4,5 6.4,3.8 7.2,0 | 7.2,0 6.8,10",
        "1.4,1 0.8,5 3.4,5.6 10,4.6 | 5.6,0.6 5.4,10",
    ],
    5: [
        "3.2,0.2 2.6,4.4 | 2.6,4.4 5.4,3.8 7.4,6.4 5.8,9.6 2.2,9 | 3.2,0.2 8,0",
        "7.6,0 4,0.6 2.8,3 6.4,5.4 7,8.4 4.4,10 2,9",
        "2.6,1 2.2,4.4 | 2.2,4.4 5,5.2 5.4,8.2 3,10 0.8,9 | 3,1.4 10,0",
        "3.6,0 3.4,4 | 3.4,4 6.2,5.4 6,8.6 3,10 | 4.6,0.8 8.4,0.2",
        "8,0 3,0.2 | 3,0.2 2.6,3.6 | 2.6,3.6 6.6,4 7.6,7.6 5,10 2.4,9 2,7.4",
    ],
    6: [
        "6.8,0 3.8,2.6 2.4,7 4.2,10 7,8.8 6.8,5.8 4.4,5.8 2.6,7.8",
        "7.4,1 5.4,0 3,2.6 2.6,7.6 5,10 7.6,7.8 5.8,5 2.8,6.2",
        "3.4,0 1.6,4.6 2.6,9 6.4,9.8 9,7 7.4,5 5,7 4.8,10",
        "6,0 4,4 3.2,8.4 4.6,10 6.4,8.4 5.6,6.8 3.4,7.8",
    ],
    7: [
        "2,0.2 8,0 | 8,0 5.6,5 4,10",
        "2,0.2 7.6,0 | 7.6,0 4.4,10 | 3,5.2 8.8,5",
        "2,0.6 5,0.2 6.4,0.6 5.8,5 5,10 | 2.4,5.6 9,5",
        "0.6,0.8 5.6,0 | 5.6,0 4.2,10 | 1,5.6 10,4.6",
        "2,2.6 2.2,0.2 | 2.2,0.2 7.8,0 | 7.8,0 5.6,10",
        "2,2.2 2.4,0.2 | 2.4,0.2 7.6,0 | 7.6,0 5,10 | 3.6,5.6 8.6,5.2",
        "2.6,0.6 5.6,0 7,1 6.4,5 5.6,10",
    ],
    8: [
        "7,1.2 5,0 2.8,1.8 5,4.8 7.2,7.8 5,10 2.6,8 5,4.8 7.2,1.4",
        "5,0 3,2.2 5,4.4 7,2.2 5,0 | 5,4.4 2.4,7.2 5,10 7.6,7.2 5,4.4",
        "6,0.2 3.4,0.6 2.8,2.6 5.4,6 5.4,9.4 3,9.6 3,7 6,3.4 9,0.6",
        "5.6,0 3.8,1.6 5.2,5 6.2,8.4 4.6,10 3.6,8 5.2,4.6 6.6,1.6 5.6,0",
    ],
    9: [
        f"{_NINE_LOOP} | 7.5,1 7,10",
        f"{_NINE_LOOP} | 7.5,1 7.6,6 6.6,9.2 4.4,10 2.2,8.8",
        f"{_NINE_LOOP} | 7.5,1 7.4,6.4 6.2,9.6 3.6,10",
        f"{_NINE_LOOP} | 7.5,1 7.6,7 7,9.8 | 7,9.8 1.6,9.8",
        f"{_NINE_LOOP} | 7.5,1 6.4,6 3.6,10",
        "7,1.4 4,0 0.8,1.8 0.6,4 3.6,4.2 7,1.6 | 7,1.6 7.6,6 8.6,10",
        "6.4,0 3.8,0.8 3,3 4.6,3.6 6.6,2 | 6.6,2 6.4,7 5.4,9.8 3.4,9.2",
    ],
}


@cache
def synthetic_block(number: int) -> Split:
    """Block `number` of an endless, fixed series of synthetic digits."""
    rng = np.random.default_rng(number)
    labels = np.arange(BLOCK) % len(STYLES)
    styles = [STYLES[label][rng.integers(len(STYLES[label]))] for label in labels.tolist()]
    images = [fit_strokes(write(style, rng), pen=rng.uniform(1.8, 3)) for style in styles]
    return Split(np.stack(images), labels)


def write(style: str, rng: np.random.Generator) -> list[Stroke]:
    """One digit in a style, with a slant, a width and an unsteady hand of its own."""
    frame = np.array(
        [[np.exp(rng.normal(0, 0.2)), rng.normal(0, 0.06)], [rng.normal(-0.1, 0.2), 1]]
    )
    waves, phases = rng.normal(0, 0.35, (2, 2)), rng.uniform(0, 2 * np.pi, 2)
    strokes = []
    for points in _points(style):
        points = points + 0.7 * np.sin(points @ waves + phases) + rng.normal(0, 0.2, points.shape)
        strokes.append(_spline(len(points)) @ points @ frame)
    return strokes


@cache
def _points(style: str) -> list[np.ndarray]:
    return [np.array([p.split(",") for p in part.split()], float) for part in style.split("|")]


@cache
def _spline(points: int) -> np.ndarray:
    """The matrix that turns a stroke's points into a smooth curve through them (Catmull-Rom)."""
    knots = np.eye(points)[[0, *range(points), points - 1]]
    curve = [knots[1]]
    for i in range(points - 1):
        a, b, c, d = knots[i : i + 4]
        cubic = [2 * b, c - a, 2 * a - 5 * b + 4 * c - d, 3 * b - a - 3 * c + d]
        curve += [sum(term * t**k for k, term in enumerate(cubic)) / 2 for t in (1 / 3, 2 / 3, 1)]
    return np.array(curve)
