"""Synthetic digits: the styles of `styles.py`, each time written by another unsteady hand.

A whole block is written at once. A digit is DOTS places along the pen's path, (digits, DOTS, 2).
"""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mlp_core.data.description import Split
from mlp_core.data.kinds.ink.strokes import BOX, SIDE
from mlp_core.data.kinds.ink.styles import STYLES

BLOCK = 200  # digits are made, and cached, this many at a time
DOTS = 96
HANDLES = 24  # room for a style's points, and for one more handle that moves each whole stroke
CURVE_STEPS = 8  # between two points of a style

# How hands differ: standard deviations, in units of the styles' 10 × 10 grid.
TREMOR = 0.28  # of each point
MISPLACING = 0.3  # of each stroke
WIDTH, TILT, SLANT, USUAL_SLANT = 0.22, 0.08, 0.2, -0.1
USUAL_FRAME, FRAME_SPREAD = ((0, 0), (USUAL_SLANT, 1)), ((WIDTH, TILT), (SLANT, 0))
WAVE_HEIGHT, WAVE_NUMBER = 0.7, 0.35
# A quick pen lands and lifts while it moves, which leaves a hook, or it lifts too soon.
HOOK_DOTS, HOOK_SHARE, HOOK_LENGTH = 5, 0.2, (0.5, 2.5)
HOOK_ANGLES = ((1.8, 1.2), (-1.0, 0.6))  # radians clockwise from the right: mean and deviation
CUT_SHARE, LONGEST_CUT = 0.3, 0.07  # of the path
PENS = (1.8, 3.0)  # pixels

SHARPNESS = 4.0  # of the soft minimum in `draw`
FAINTEST = -40.0  # an exponent; the product of two such dots is still an ordinary float32


class _Style(NamedTuple):
    handles: np.ndarray  # (HANDLES, 2)
    spread: np.ndarray  # (HANDLES, 1): how far each handle strays
    path: np.ndarray  # (dots, HANDLES): path @ handles gives the dots
    down: np.ndarray  # (dots − 1,): whether the pen is on the paper between two dots


@cache
def synthetic_block(number: int) -> Split:
    """Block `number` of an endless, fixed series of synthetic digits."""
    rng = np.random.default_rng(number)
    labels = np.arange(BLOCK) % len(STYLES)
    ways = [STYLES[label] for label in labels.tolist()]
    choices = rng.integers([len(styles) for styles in ways]).tolist()
    dots, down = write([styles[n] for styles, n in zip(ways, choices, strict=True)], rng)
    return Split(draw(dots, down, rng.uniform(*PENS, BLOCK)), labels)


def write(styles: list[str], rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The dots of one digit in each style, and whether the pen is down from each to the next."""
    count = len(styles)
    handles, spread, path, down = map(np.array, zip(*map(_parsed, styles), strict=True))
    dots = path @ (handles + spread * rng.normal(size=handles.shape))
    waves = rng.normal(0, WAVE_NUMBER, (count, 2, 2))
    dots += WAVE_HEIGHT * np.sin(dots @ waves + rng.uniform(0, 2 * np.pi, (count, 1, 2)))
    frames = rng.normal(np.array(USUAL_FRAME), np.array(FRAME_SPREAD), (count, 2, 2))
    frames[:, 0, 0] = np.exp(frames[:, 0, 0])
    return _with_hasty_ends(dots @ frames, down, rng)


def draw(dots: np.ndarray, down: np.ndarray, pens: np.ndarray) -> np.ndarray:
    """What `fit_strokes` would give for each path, to within a little, and several times as fast.

    A pixel's ink depends on its distance d to the path. Summed along the path, exp(−k d²) is all
    but that of the nearest place. And exp(−k d²) = exp(−k Δy²) exp(−k Δx²), so that the sum for
    every pixel is one matrix product.
    """
    middles, pens = (dots[:, 1:] + dots[:, :-1]) / 2, pens[:, None, None]
    lengths = np.linalg.norm(np.diff(dots, axis=1), axis=2, keepdims=True) * down[..., None]
    centres = (middles * lengths).sum(axis=1, keepdims=True) / lengths.sum(axis=1, keepdims=True)
    inked = np.where(down[..., None], middles - centres, 0)
    scales = (BOX - pens) / np.ptp(inked, axis=1).max(axis=1)[:, None, None]
    places = (inked * scales + SIDE / 2).astype(np.float32)
    x, y = (_bells(places[..., axis]) for axis in (0, 1))
    y *= (lengths * scales * np.sqrt(SHARPNESS / np.pi)).astype(np.float32)
    nearness = (y.mT @ x).clip(np.exp(FAINTEST), 1)
    distances = np.sqrt(np.log(nearness) / -SHARPNESS)
    return _centred((255 * (pens / 2 + 0.5 - distances).clip(0, 1)).round().astype(np.uint8))


def _centred(images: np.ndarray) -> np.ndarray:
    """By whole pixels, as in MNIST: a path that is retraced has another centre than its ink."""
    masses = np.stack([images.sum(axis=2), images.sum(axis=1)], axis=1)
    shifts = (SIDE / 2 - masses @ np.arange(SIDE) / masses.sum(axis=2)).round().astype(int)
    for row in np.flatnonzero(shifts.any(axis=1)):
        images[row] = np.roll(images[row], shifts[row], axis=(0, 1))
    return images


def _bells(places: np.ndarray) -> np.ndarray:
    """exp(−k Δ²) from every dot to every row or column of pixels."""
    bells = np.square(places[..., None] - np.arange(SIDE, dtype=np.float32))
    bells *= -SHARPNESS
    return np.exp(bells.clip(FAINTEST, 0, out=bells), out=bells)


def _with_hasty_ends(
    dots: np.ndarray, down: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    count, steps = down.shape
    chance = rng.random((2, count, 1))  # for the first end and the last
    hooked, cut = chance < HOOK_SHARE, chance > 1 - CUT_SHARE
    first, last = cut * rng.uniform(0, LONGEST_CUT * steps, chance.shape)
    down = down & (np.arange(steps) >= first) & (np.arange(steps)[::-1] >= last)
    angles = np.array([rng.normal(*angle, (count, 1)) for angle in HOOK_ANGLES])
    along = rng.uniform(*HOOK_LENGTH, chance.shape) * np.arange(1, HOOK_DOTS + 1) / HOOK_DOTS
    landing, lifting = np.stack([along * np.cos(angles), along * np.sin(angles)], axis=-1)
    landed, lifted = hooked.repeat(HOOK_DOTS, axis=2)
    dots = np.hstack([dots[:, :1] + landing[:, ::-1], dots, dots[:, -1:] + lifting])
    return dots, np.hstack([landed, down, lifted])


@cache
def _parsed(style: str) -> _Style:
    parts = [part.split() for part in style.split("|")]
    names = list(dict.fromkeys(name for part in parts for name in part))
    handles, spread = np.zeros((HANDLES, 2)), np.full((HANDLES, 1), MISPLACING)
    handles[: len(names)] = np.array([name.split(",") for name in names], float)
    spread[: len(names)] = TREMOR
    strokes = np.cumsum([0, *(before[-1] != after[0] for before, after in pairwise(parts))])
    each = np.eye(HANDLES)
    curves = [
        _spline(len(part)) @ each[[names.index(name) for name in part]] + each[len(names) + stroke]
        for part, stroke in zip(parts, strokes, strict=True)
    ]
    path, strokes = np.vstack(curves), strokes.repeat([len(curve) for curve in curves])
    # The dots are spread evenly over the way that the pen goes on the paper.
    steps = np.linalg.norm(np.diff(path @ handles, axis=0), axis=1) * (np.diff(strokes) == 0)
    way = np.concatenate([[0], steps.cumsum()])
    at = np.interp(np.linspace(0, way[-1], DOTS - 2 * HOOK_DOTS), way, np.arange(len(way)))
    before = np.minimum(at.astype(int), len(way) - 2)
    dots = path[before] + (at - before)[:, None] * (path[before + 1] - path[before])
    return _Style(handles, spread, dots, np.diff(strokes[at.round().astype(int)]) == 0)


@cache
def _spline(points: int) -> np.ndarray:
    """The matrix that turns a stroke's points into a smooth curve through them (Catmull-Rom)."""
    knots = np.eye(points)[[0, *range(points), points - 1]]
    powers = (np.arange(1, CURVE_STEPS + 1)[:, None] / CURVE_STEPS) ** np.arange(4)
    curve = [knots[1]]
    for i in range(points - 1):
        a, b, c, d = knots[i : i + 4]
        curve += [powers @ [2 * b, c - a, 2 * a - 5 * b + 4 * c - d, 3 * b - a - 3 * c + d] / 2]
    return np.vstack(curve)
