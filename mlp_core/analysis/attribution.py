"""Which pixels spoke for an answer, and which against."""

import numpy as np

from mlp_core.data.catalog import CLASS_COUNT
from mlp_core.models.model import Model


def pixel_evidence(model: Model, image: np.ndarray, label: int, steps: int = 16) -> np.ndarray:
    """Integrated gradients (Sundararajan et al., arXiv 1703.01365), one number a pixel.

    The score is the label's logit less the mean logit. Its gradient is averaged along the line
    from a neutral input (black for MNIST, the mean picture for CIFAR-10) to the image. The
    numbers then add up to the change in the score.
    """
    x = model.inputs(image[None])
    path = ((np.arange(steps, dtype=x.dtype) + 0.5) / steps)[:, None] * x
    direction = np.eye(CLASS_COUNT)[label] - 1 / CLASS_COUNT
    evidence = x[0] * model.network.input_gradient(path, direction).mean(axis=0)
    return evidence.reshape(*image.shape[:2], -1).sum(axis=2)
