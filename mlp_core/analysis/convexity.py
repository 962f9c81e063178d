"""Is a logit convex? Then f((1 − t)a + tb) ≤ (1 − t)f(a) + t f(b): it stays below its chord."""

from typing import NamedTuple

import numpy as np

from mlp_core.models.layers.rescale import Rescale
from mlp_core.models.model import Model

POINTS = 51  # along a segment
ROUNDING = 1e-4  # relative to the logits' size: float32 sums are not exact


class Segment(NamedTuple):
    t: np.ndarray  # (points,), from 0 to 1
    logits: np.ndarray  # (points, outputs)
    chords: np.ndarray

    @property
    def excess(self) -> np.ndarray:
        return self.logits - self.chords


def blend(a: np.ndarray, b: np.ndarray, t: float | np.ndarray) -> np.ndarray:
    """(1 − t)a + tb, for one t or for one t an input."""
    share = np.asarray(t, np.result_type(a, np.float32))
    share = share.reshape(-1, *[1] * (a.ndim - 1)) if share.ndim else share
    return (1 - share) * a + share * b


def along_segment(model: Model, a: np.ndarray, b: np.ndarray) -> Segment:
    """A logit that is within rounding of its chord is put on it, so that noise shows as no bend."""
    t = np.linspace(0, 1, POINTS)
    logits = model.unchecked_logits(blend(a[None], b[None], t)).astype(np.float64)
    allowance = _allowance(model, logits[[0, -1]]).max()
    rise = np.where(np.abs(logits[-1] - logits[0]) > allowance, logits[-1] - logits[0], 0)
    chords = logits[0] + t[:, None] * rise
    excess = logits - chords
    above, below = excess.max(axis=0) > allowance, excess.min(axis=0) < -allowance
    return Segment(t, chords + np.where(np.where(excess > 0, above, below), excess, 0), chords)


def count_violations(model: Model, inputs: np.ndarray, pairs: int, seed: int) -> int:
    """How many random pairs of inputs, each blended at a random t, put a logit above its chord."""
    rng = np.random.default_rng(seed)
    first = rng.integers(len(inputs), size=pairs)
    second = (first + rng.integers(1, max(len(inputs), 2), size=pairs)) % len(inputs)
    t = rng.uniform(size=pairs)
    used, where = np.unique([first, second], return_inverse=True)
    ends = model.unchecked_logits(inputs[used])[where.reshape(2, pairs)]
    excess = model.unchecked_logits(blend(inputs[first], inputs[second], t)) - blend(
        ends[0], ends[1], t
    )
    allowance = _allowance(model, ends).max(axis=(0, 2))
    return int((excess.max(axis=1) > allowance).sum())


def _allowance(model: Model, logits: np.ndarray) -> np.ndarray:
    """What rounding may have added. Amounts in grams or in tonnes must give the same verdict."""
    mean, deviation = Rescale().own(model.weights) or (0, 1)
    return np.asarray(ROUNDING * (deviation + abs(logits - mean)) + np.spacing(abs(logits)))
