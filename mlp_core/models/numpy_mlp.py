"""A multilayer perceptron in NumPy, with backpropagation written out by hand."""

from collections.abc import Sequence

import numpy as np

from mlp_core.models.layers import Activate, Dropout, Layer, Linear, Weights


def softmax(logits: np.ndarray) -> np.ndarray:
    """exp(z) / Σ exp(z). Subtracting the largest logit changes nothing, and avoids overflow."""
    exp = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return exp / exp.sum(axis=-1, keepdims=True)


def cross_entropy_gradient(logits: np.ndarray, labels: np.ndarray, smoothing: float) -> np.ndarray:
    """∂(mean cross-entropy) / ∂logits = (softmax − target) / batch size."""
    classes = logits.shape[1]
    shares = np.eye(classes)[labels] if labels.ndim == 1 else labels  # mixup gives them itself
    target = (1 - smoothing) * shares + smoothing / classes
    return (softmax(logits) - target) / len(labels)


class NumpyMLP:
    """Every model predicts through this, and `numpy-mlp` trains through it too, in float64."""

    def __init__(self, layers: Sequence[Layer | Dropout], weights: Weights) -> None:
        self.layers, self.weights = layers, weights

    def forward(self, x: np.ndarray) -> list[np.ndarray]:
        """The input and every layer's output, each (batch, units). The last is the logits."""
        values = [x]
        for layer in self.layers:
            values.append(layer.forward(self.weights, values[-1]))
        return values

    def backward(self, values: list[np.ndarray], delta: np.ndarray) -> list[np.ndarray]:
        """The chain rule: from ∂loss/∂logits back to ∂loss/∂output for every layer."""
        deltas = [delta]
        for i in range(len(self.layers) - 1, 0, -1):
            x, y = values[i], values[i + 1]
            deltas.insert(0, self.layers[i].backward(self.weights, x, y, deltas[0]))
        return deltas

    def gradients(self, values: list[np.ndarray], delta: np.ndarray) -> Weights:
        """∂loss/∂weight for every weight and bias, from each layer's input and its δ."""
        gradients: Weights = {}
        for layer, x, own in zip(self.layers, values, self.backward(values, delta), strict=False):
            if isinstance(layer, Linear):
                gradients |= layer.gradients(x, own)
        return gradients

    def with_dropout(self, masks: Sequence[np.ndarray]) -> "NumpyMLP":
        """The same weights, with a mask after each hidden layer's activation."""
        layers: list[Layer | Dropout] = []
        for layer in self.layers:
            layers.append(layer)
            if isinstance(layer, Activate) and layer.block <= len(masks):
                layers.append(Dropout(layer.block, masks[layer.block - 1]))
        return NumpyMLP(layers, self.weights)

    def logits(self, x: np.ndarray) -> np.ndarray:
        return self.forward(x)[-1]
