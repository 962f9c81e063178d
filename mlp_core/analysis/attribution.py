"""Which pixels spoke for an answer, and which against."""

import numpy as np

from mlp_core.analysis.convexity import blend
from mlp_core.analysis.layers import backward, trace
from mlp_core.data.catalog import CLASS_COUNT
from mlp_core.models.model import Model


def pixel_evidence(model: Model, image: np.ndarray, label: int, steps: int = 16) -> np.ndarray:
    """Integrated gradients (Sundararajan et al., arXiv 1703.01365), one number a pixel.

    The score is the label's logit less the mean logit. Its gradient is averaged along the line
    from a neutral input (black for MNIST, the mean picture for CIFAR-10) to the image. The
    numbers then add up to the change in the score.
    """
    neutral = 255 * model.input_mean.reshape(1, *image.shape)
    layers = trace(model, blend(neutral, image[None], (np.arange(steps) + 0.5) / steps))
    direction = np.full_like(layers[-1].output, -1 / CLASS_COUNT)
    direction[:, label] += 1
    evidence = model.inputs(image[None])[0] * backward(model, layers, direction)[0].mean(axis=0)
    return evidence.reshape(*image.shape[:2], -1).sum(axis=2)
