"""Which parts of an input spoke for an answer, and which against."""

from functools import lru_cache

import numpy as np

from mlp_core.analysis.convexity import blend
from mlp_core.data.extractor.dinov2 import COLOURS, GRID, REGIONS
from mlp_core.data.kinds import features
from mlp_core.models.architecture import Architecture
from mlp_core.models.layers.chain import Chain
from mlp_core.models.layers.layer import Layer, Pass
from mlp_core.models.layers.linear import Linear
from mlp_core.models.layers.soft_clip import SoftClip
from mlp_core.models.model import Model
from mlp_core.models.network import network_of

GATE_STEPS = 8  # times as many, since a gate can switch abruptly


def integrated_gradients(
    model: Model, example: np.ndarray, label: int, steps: int = 16
) -> np.ndarray:
    """One number an input (Sundararajan et al., arXiv 1703.01365).

    The score is the label's logit less the mean logit, or a regression's answer. Its gradient is
    averaged along the line from a neutral input (black for ink, otherwise the mean example) to
    this one. The numbers then add up to the change in the score.
    """
    if model.architecture.has_gate:
        return _through_the_gate(model, example, label, GATE_STEPS * steps)
    if (members := model.architecture.members) > 1:
        each = [
            integrated_gradients(model.member(k), example, label, steps) for k in range(members)
        ]
        return np.asarray(np.mean(each, axis=0))
    p, (before, first, rest) = Pass(model.weights), _around_first_linear(model.architecture)
    x = before(p, model.standardise(example[None]))  # clipping treats each input on its own
    # The first layer is linear and the largest: the line's image in it is a line, from its bias.
    start, end = first.own(model.weights)[1][None], first(p, x)
    outputs = rest(p, blend(start, end, (np.arange(steps) + 0.5) / steps))
    slope = first.back(p, rest.back(p, _of_the_score(outputs, label)).mean(axis=0))
    return (x[0] * slope).reshape(example.shape)


def _through_the_gate(model: Model, example: np.ndarray, label: int, steps: int) -> np.ndarray:
    """The gate sees the inputs themselves, so the whole line goes through the whole network."""
    p, x = Pass(model.weights), model.standardise(example[None])
    outputs = model.network(p, blend(0 * x, x, (np.arange(steps) + 0.5) / steps))
    slope = model.network.back(p, _of_the_score(outputs, label)).mean(axis=0)
    return np.asarray(x[0] * slope).reshape(example.shape)


def _of_the_score(outputs: np.ndarray, label: int) -> np.ndarray:
    """∂score/∂outputs"""
    direction = np.ones_like(outputs)
    if (classes := outputs.shape[-1]) > 1:
        direction *= (np.arange(classes) == label) - 1 / classes
    return direction


@lru_cache(maxsize=256)
def _around_first_linear(architecture: Architecture) -> tuple[Chain, Linear, Layer]:
    network = network_of(architecture)
    done = [*network.all(SoftClip), first := network.all(Linear)[0]]
    rest = network.map(lambda layer: Chain("skipped", []) if layer in done else layer)
    return Chain("before", done[:-1]), first, rest


def over_the_photo(photo: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The shares of a photo's features, put where each came from: (GRID, GRID), with the same sum.

    What it shows goes where the extractor paid attention, and shapes and colours to their regions.
    """
    attention = features.extracted(photo)[1]
    heat = shares[features.WHAT].sum() * attention / attention.sum()
    heat += shares[features.SHAPE].reshape(len(REGIONS), -1).sum(axis=1) @ REGIONS
    colours = shares[features.COLOURS].reshape(COLOURS, COLOURS, 3).sum(axis=2)
    covers = np.eye(COLOURS).repeat(GRID, 0).reshape(GRID, COLOURS, COLOURS).sum(axis=1) / GRID
    return (heat.reshape(GRID, GRID) + covers @ colours @ covers.T).astype(np.float32)
