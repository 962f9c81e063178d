"""Synthetic digits: the styles of `styles.py`, each time written by another unsteady hand.

A whole block is written at once. A digit is DOTS places along the pen's path, (digits, DOTS, 2).
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from mlp_core.data.description import Split
from mlp_core.data.kinds.ink.strokes import BOX, SIDE
from mlp_core.data.kinds.ink.styles import STYLES

BLOCK = 200  # digits are made, and cached, this many at a time
DOTS = 96
POINTS, STROKES = 18, 4  # that a style may have
# Catmull-Rom: (1, t, t², t³) @ SPLINE @ four points is the curve from the second to the third.
SPLINE = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2

# How hands differ: standard deviations, in units of the styles' 10 × 10 grid.
TREMOR = 0.28  # of each point
MISPLACING = 0.3  # of each stroke
DRIFT = 0.45  # of the hand, from the start of the path to its end: loops overshoot, or stay open
WAIST, TAPER = 0.6, 0.18  # the middle moves up or down, and the top is wider than the bottom
CARELESSNESS = (0.6, 1.4)  # the range of a hand's own factor on these
WIDTH, TILT, SLANT, USUAL_SLANT = 0.22, 0.08, 0.2, -0.1
USUAL_FRAME, FRAME_SPREAD = ((0, 0), (USUAL_SLANT, 1)), ((WIDTH, TILT), (SLANT, 0))
WAVE_HEIGHT, WAVE_NUMBER = 0.7, 0.35
# A quick pen lands and lifts while it moves, which leaves a hook, or it lifts too soon.
HOOK_DOTS, HOOK_SHARE, HOOK_LENGTH = 5, 0.2, (0.5, 2.5)
HOOK_ANGLES = ((1.8, 1.2), (-1.0, 0.6))  # radians clockwise from the right: mean and deviation
CUT_SHARE, LONGEST_CUT = 0.3, 0.07  # of the path
PENS = (1.8, 3.0)  # pixels

DRAWN_AT_ONCE = 10  # digits; more would not fit the processor's cache
SHARPNESS = 4.0  # of the soft minimum in `draw`
FAINTEST = -40.0  # an exponent; the product of two such dots is still an ordinary float32


class _Style(NamedTuple):
    points: np.ndarray  # (POINTS, 2)
    spans: np.ndarray  # (POINTS, 4): the four points that shape each piece of curve
    strokes: np.ndarray  # (POINTS,): the stroke that each piece belongs to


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
    points, spans, strokes = map(np.array, zip(*map(_parsed, styles), strict=True))
    careless, each = rng.uniform(*CARELESSNESS, (count, 1, 1)), np.arange(count)[:, None]
    points += careless * rng.normal(0, TREMOR, points.shape)
    dots, pieces = _along(points[each[..., None], spans])
    strokes = strokes[each, pieces]
    dots += careless * rng.normal(0, MISPLACING, (count, STROKES, 2))[each, strokes]
    way = np.linspace(0, 1, dots.shape[1])[:, None]
    dots += careless * rng.normal(0, DRIFT, (count, 1, 2)) * way
    waist, taper = careless[..., 0] * rng.normal(size=(2, count, 1))
    x, y = dots[..., 0] - 5, dots[..., 1] - 5
    dots = np.stack([x * np.exp(TAPER * taper * y / 5), y + WAIST * waist * np.cos(y / 3)], axis=2)
    waves = rng.normal(0, WAVE_NUMBER, (count, 2, 2))
    dots += WAVE_HEIGHT * np.sin(dots @ waves + rng.uniform(0, 2 * np.pi, (count, 1, 2)))
    frames = rng.normal(np.array(USUAL_FRAME), np.array(FRAME_SPREAD), (count, 2, 2))
    frames[:, 0, 0] = np.exp(frames[:, 0, 0])
    return _with_hasty_ends(dots @ frames, np.diff(strokes) == 0, rng)


def draw(dots: np.ndarray, down: np.ndarray, pens: np.ndarray) -> np.ndarray:
    """What `fit_strokes` would give for each path, to within a little, and several times as fast.

    A pixel's ink depends on its distance d to the path. Summed along the path, exp(−k d²) is all
    but that of the nearest place. And exp(−k d²) = exp(−k Δy²) exp(−k Δx²), so that the sum for
    every pixel is one matrix product.
    """
    path, pens = np.ascontiguousarray(dots.mT), pens[:, None, None]  # a row of x, and one of y
    middles, steps = (path[..., 1:] + path[..., :-1]) / 2, np.diff(path)
    lengths = np.sqrt((steps**2).sum(axis=1, keepdims=True)) * down[:, None]
    centres = middles @ lengths.mT / lengths.sum(axis=2, keepdims=True)
    inked = (middles - centres) * down[:, None]
    scales = (BOX - pens) / np.ptp(inked, axis=2).max(axis=1)[:, None, None]
    places = (inked * scales + SIDE / 2).astype(np.float32)
    weights = (lengths * scales * np.sqrt(SHARPNESS / np.pi)).astype(np.float32)
    nearness = np.empty((len(dots), SIDE, SIDE), np.float32)
    for start in range(0, len(dots), DRAWN_AT_ONCE):
        some = slice(start, start + DRAWN_AT_ONCE)
        x, y = _bells(places[some].swapaxes(0, 1))
        nearness[some] = (y * weights[some]) @ x.mT
    distances = np.sqrt(np.log(nearness.clip(math.exp(FAINTEST), 1)) / -SHARPNESS)
    ink = ((pens / 2 + 0.5).astype(np.float32) - distances).clip(0, 1)
    return _centred((255 * ink).round().astype(np.uint8))


def _centred(images: np.ndarray) -> np.ndarray:
    """By whole pixels, as in MNIST: a path that is retraced has another centre than its ink."""
    masses = np.stack([images.sum(axis=2), images.sum(axis=1)], axis=1)
    shifts = (SIDE / 2 - masses @ np.arange(SIDE) / masses.sum(axis=2)).round().astype(int)
    for row in np.flatnonzero(shifts.any(axis=1)):
        images[row] = np.roll(images[row], shifts[row], axis=(0, 1))
    return images


def _bells(places: np.ndarray) -> np.ndarray:
    """exp(−k Δ²) from every row or column of pixels to every dot."""
    bells = np.square(places[..., None, :] - np.arange(SIDE, dtype=np.float32)[:, None])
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


def _along(spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Dots spread evenly over curves, (digits, pieces, 4, 2), and the piece that each is on."""
    each = np.arange(len(spans))[:, None]
    lengths = np.linalg.norm(spans[:, :, 2] - spans[:, :, 1], axis=2)
    ends = lengths.cumsum(axis=1)
    way = ends[:, -1:] * np.linspace(0, 1, DOTS - 2 * HOOK_DOTS)
    pieces = np.array(list(map(np.searchsorted, ends, way)))
    t = (1 - (ends[each, pieces] - way) / lengths[each, pieces])[..., None]
    terms = np.tensordot(SPLINE, spans, (1, 2)).reshape(4, -1, 2)
    a, b, c, d = terms.take(each * POINTS + pieces, axis=1)
    return a + t * (b + t * (c + t * d)), pieces


@cache
def _parsed(style: str) -> _Style:
    """A point that is named twice is one point, so a corner stays joined however it strays."""
    numbers: dict[str, int] = {}
    pieces, stroke, last = [], -1, None
    for part in style.split("|"):
        curve = [numbers.setdefault(name, len(numbers)) for name in part.split()]
        stroke, last = stroke + (curve[0] != last), curve[-1]
        curve = [curve[0], *curve, last]
        pieces += [[*curve[i : i + 4], stroke] for i in range(len(curve) - 3)]
    points, table = np.zeros((POINTS, 2)), np.zeros((POINTS, 5), int)  # the rest have no length
    points[: len(numbers)] = [[float(n) for n in name.split(",")] for name in numbers]
    table[: len(pieces)] = pieces
    return _Style(points, table[:, :4], table[:, 4])
