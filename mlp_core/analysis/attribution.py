"""Which parts of an input spoke for an answer, and which against."""

import numpy as np

from mlp_core.analysis.convexity import blend
from mlp_core.models.model import Model
from mlp_core.models.numpy_mlp import NumpyMLP


def evidence(model: Model, example: np.ndarray, label: int, steps: int = 16) -> np.ndarray:
    """Integrated gradients (Sundararajan et al., arXiv 1703.01365), one number an input.

    The score is the label's logit less the mean logit. Its gradient is averaged along the line
    from a neutral input (black for ink, otherwise the mean example) to this one. The numbers then
    add up to the change in the score.
    """
    network, x = model.network, model.standardise(example[None])
    first, *rest = network.layers
    # The first layer is linear and the largest: the line's image in it is a line, from its bias.
    start, end = model.weights["linear1.bias"][None], first.forward(model.weights, x)
    line = blend(start, end, (np.arange(steps) + 0.5) / steps)
    values = [x, *NumpyMLP(rest, model.weights).forward(line)]
    direction = np.full_like(values[-1], -1 / model.dataset.out_size)
    direction[:, label] += 1
    delta = network.backward(values, direction)[0].mean(axis=0)
    slope = first.backward(model.weights, values[0], values[1], delta)
    return (x[0] * slope).reshape(example.shape)
