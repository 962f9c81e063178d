"""What the trainer tells about itself as it goes."""

import math

import msgspec
import numpy as np

from mlp_core.errors import LabError
from mlp_core.models.architecture import Architecture
from mlp_core.models.arrays import Array, Weights, library, to_numpy
from mlp_core.models.layers.batchnorm import BatchNorm, mean_gap
from mlp_core.models.layers.chain import Chain
from mlp_core.models.layers.linear import Linear
from mlp_core.models.tasks import Score

WATCHED_IMAGES = 1000  # the live validation curves use this many; each epoch's end uses them all
WATCHED_PRODUCTS, FEWEST_WATCHED = 10**9, 100  # a wide network is watched on fewer
SHOWN_IMAGES = 16
WATCHED_UNITS = 4
DIVERGED = "The loss diverged"  # how the stored message of such a run begins
DIVERGED_LOSS = 1e8


class Diverged(LabError):
    pass


class NormProbe(msgspec.Struct, frozen=True):
    """One BatchNorm layer at one step. The lists are for its first few units."""

    running_mean: list[float]
    running_var: list[float]
    batch_mean: list[float]
    batch_var: list[float]
    gap: float  # see mean_gap


class Probe(msgspec.Struct, frozen=True):
    """A look inside the network at one step."""

    step: int
    update_ratios: list[float]  # for each weight matrix: size of the update / size of the weights
    norms: list[NormProbe]


class Point(msgspec.Struct, frozen=True):
    """One point on the live charts."""

    step: int
    seconds: float
    learning_rate: float
    train: Score  # on the batches since the last point, as the network saw them
    watched: Score
    validation: Score | None  # at the end of an epoch
    guesses: list[int | float]  # classes or amounts, for the first few validation examples


class Report(msgspec.Struct, frozen=True):
    point: Point
    losses: np.ndarray  # one for each step since the last report
    probe: Probe

    def check(self) -> None:
        point = self.point
        if not (point.train.loss < DIVERGED_LOSS and math.isfinite(point.watched.loss)):  # or NaN
            raise Diverged(why_diverged(point.step))


def why_diverged(step: int) -> str:
    return (
        f"{DIVERGED} by step {step:,}: each step overshot further than the last. "
        "Try a learning rate ten times lower, or a smaller initial weight scale."
    )


def watched_count(architecture: Architecture) -> int:
    """How many validation examples each point of the live curves is measured on, at most."""
    affordable = WATCHED_PRODUCTS // architecture.parameter_count
    return min(WATCHED_IMAGES, max(FEWEST_WATCHED, affordable))


def probe_step(
    network: Chain, runs: int, step: int, before: Weights, after: Weights
) -> list[Probe]:
    """Read a step's effects off the weights, so that the step itself need record nothing."""
    matrices = [layer.names[0] for layer in network.all(Linear)]
    triples = ((after[name] - before[name], before[name], after[name]) for name in matrices)
    change, old, new = _fetch([_size(each, runs) for triple in triples for each in triple], runs, 3)
    ratios = _short(change / np.where(old > 0, old, np.where(new > 0, new, 1)))
    norms = []
    for layer in network.all(BatchNorm):
        kept = [*layer.own(before)[2:], *layer.own(after)[2:]]
        running = to_numpy(library(kept[0]).stack(kept)).reshape(2, 2, runs, -1)
        # after = (1 − m) · before + m · batch, solved for the batch.
        mean, variance = (running[1] - (1 - layer.momentum) * running[0]) / layer.momentum
        gaps = _short(mean_gap(mean, variance.clip(min=0), running[1, 0])[None])[0]
        units = min(WATCHED_UNITS, layer.size)
        watched = (_short(each[:, :units]) for each in (*running[1], mean, variance))
        norms.append(list(map(NormProbe, *watched, gaps)))
    return [Probe(step, ratios[run], [layer[run] for layer in norms]) for run in range(runs)]


def _size(matrix: Array, runs: int) -> Array:
    return library(matrix).linalg.vector_norm(matrix.reshape(runs, -1), axis=-1)


def _fetch(values: list[Array], runs: int, kinds: int) -> np.ndarray:
    """All in one go, since each waits for a GPU: (kinds, runs, layers)."""
    return to_numpy(library(values[0]).stack(values)).reshape(-1, kinds, runs).transpose(1, 2, 0)


def _short(rows: np.ndarray) -> list[list[float]]:
    """Four digits are enough for a chart. JSON has no infinity."""
    return [[float(f"{x:.4g}") if abs(x) < 1e38 else 1e38 for x in row] for row in rows.tolist()]
