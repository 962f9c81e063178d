"""The loss and its gradient, in NumPy."""

import numpy as np

from mlp_core.exports.script.program.settings import CLASSES, LOSS


def softmax(z: np.ndarray) -> np.ndarray:
    exp = np.exp(z - z.max(axis=1, keepdims=True))
    return exp / exp.sum(axis=1, keepdims=True)


def loss(outputs: np.ndarray, targets: np.ndarray) -> float:
    if not CLASSES:
        """The squared error, summed over the outputs and averaged over the examples."""
        return float(((outputs - targets) ** 2).sum() / len(outputs))
    elif LOSS == "squared":
        """The squared error of softmax(outputs), summed over classes, averaged over examples."""
        return float(((softmax(outputs) - targets) ** 2).sum() / len(outputs))
    else:
        """The mean cross-entropy. A row of targets has the true probability of each class."""
        return float(-(targets * np.log(softmax(outputs))).sum() / len(outputs))


def loss_slope(outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The gradient of the batch's mean loss along the outputs."""
    if not CLASSES:
        return 2 * (outputs - targets) / len(outputs)  # of the squared error
    elif LOSS == "squared":
        p = softmax(outputs)  # of the squared error, back through softmax
        return 2 * p * (p - targets - (p * (p - targets)).sum(axis=1, keepdims=True)) / len(p)
    else:
        return (softmax(outputs) - targets) / len(outputs)  # of the cross-entropy
