"""What the trainer tells about itself as it goes."""

import msgspec
import numpy as np

from mlp_core.models.architecture import Architecture
from mlp_core.models.layers import Weights, mean_gap

WATCHED_IMAGES = 1000  # the live validation curves use this many; each epoch's end uses them all
WATCHED_PRODUCTS, FEWEST_WATCHED = 10**9, 100  # a wide network is watched on fewer
SHOWN_IMAGES = 16
WATCHED_UNITS = 4
DIVERGED = "The loss diverged"  # how the stored message of such a run begins


class Score(msgspec.Struct, frozen=True):
    loss: float  # mean cross-entropy, without label smoothing
    accuracy: float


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
    guesses: list[int]  # for the first few validation images


class Report(msgspec.Struct, frozen=True):
    point: Point
    losses: np.ndarray  # one for each step since the last report
    probe: Probe


def watched_count(architecture: Architecture) -> int:
    """How many validation examples each point of the live curves is measured on, at most."""
    affordable = WATCHED_PRODUCTS // architecture.parameter_count
    return min(WATCHED_IMAGES, max(FEWEST_WATCHED, affordable))


def probe_step(architecture: Architecture, step: int, before: Weights, after: Weights) -> Probe:
    """Read a step's effects off the weights, so that the step itself need record nothing."""
    matrices = [name for name in after if name.endswith(".weight")]
    ratios = [
        _size(after[name] - before[name]) / (_size(before[name]) or _size(after[name]) or 1)
        for name in matrices
    ]
    m = architecture.batchnorm_momentum
    norms = []
    for i in architecture.norm_layers:
        names = f"norm{i}.running_mean", f"norm{i}.running_var"
        # after = (1 − m) · before + m · batch, solved for the batch.
        mean, var = ((after[name] - (1 - m) * before[name]) / m for name in names)
        gap = mean_gap(mean, np.maximum(var, 0), after[names[0]])
        watched = [_short(a[:WATCHED_UNITS]) for a in (after[names[0]], after[names[1]], mean, var)]
        norms.append(NormProbe(watched[0], watched[1], watched[2], watched[3], *_short([gap])))
    return Probe(step, _short(ratios), norms)


def _size(array: np.ndarray) -> float:
    return float(np.linalg.norm(array))


def _short(values: np.ndarray | list[float]) -> list[float]:
    """Four digits are enough for a chart. JSON has no infinity."""
    return [float(f"{value:.4g}") if abs(value) < 1e38 else 1e38 for value in values]
