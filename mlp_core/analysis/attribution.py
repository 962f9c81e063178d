"""Which parts of an input spoke for an answer, and which against."""

import numpy as np

from mlp_core.analysis.convexity import blend
from mlp_core.models.model import Model


def evidence(model: Model, example: np.ndarray, label: int, steps: int = 16) -> np.ndarray:
    """Integrated gradients (Sundararajan et al., arXiv 1703.01365), one number an input.

    The score is the label's logit less the mean logit. Its gradient is averaged along the line
    from a neutral input (black for ink, otherwise the mean example) to this one. The numbers then
    add up to the change in the score.
    """
    network, x = model.network, model.standardise(example[None])
    values = network.forward(blend(np.zeros_like(x), x, (np.arange(steps) + 0.5) / steps))
    direction = np.full_like(values[-1], -1 / model.dataset.out_size)
    direction[:, label] += 1
    delta = network.backward(values, direction)[0].mean(axis=0)
    slope = network.layers[0].backward(model.weights, values[0], values[1], delta)
    return (x[0] * slope).reshape(example.shape)
