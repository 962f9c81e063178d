"""numpy-mlp: a multilayer perceptron in float64, with backpropagation written out by hand."""

from collections.abc import Callable

import numpy as np

from mlp_core.models.architecture import Activation, Architecture, Weights

Function = Callable[[np.ndarray], np.ndarray]

# Each activation a = f(z), and its slope f′(z) written in terms of a.
ACTIVATIONS: dict[Activation, tuple[Function, Function]] = {
    "tanh": (np.tanh, lambda a: 1 - a**2),
    "relu": (lambda z: np.maximum(z, 0), lambda a: a > 0),
    "elu": (lambda z: np.maximum(z, np.expm1(np.minimum(z, 0))), lambda a: np.minimum(a + 1, 1)),
    "sigmoid": (lambda z: (1 + np.tanh(z / 2)) / 2, lambda a: a * (1 - a)),
    "none": (lambda z: z, np.ones_like),
}


def softmax(logits: np.ndarray) -> np.ndarray:
    """exp(z) / Σ exp(z). Subtracting the largest logit changes nothing, and avoids overflow."""
    exp = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return exp / exp.sum(axis=-1, keepdims=True)


def cross_entropy_gradient(logits: np.ndarray, labels: np.ndarray, smoothing: float) -> np.ndarray:
    """∂(mean cross-entropy) / ∂logits = (softmax − target) / batch size."""
    classes = logits.shape[1]
    target = (1 - smoothing) * np.eye(classes)[labels] + smoothing / classes
    return (softmax(logits) - target) / len(labels)


class NumpyMLP:
    def __init__(self, architecture: Architecture, weights: Weights) -> None:
        self.weights = weights
        self.layers = range(1, architecture.depth + 2)
        self.active_layers = architecture.active_layers
        self.activate, self.slope = ACTIVATIONS[architecture.activation]

    def forward(self, x: np.ndarray) -> list[np.ndarray]:
        """The input and every layer's output, each (batch, units). The last is the logits."""
        outputs = [np.asarray(x, dtype=np.float64)]
        for i in self.layers:
            z = outputs[-1] @ self.weights[f"linear{i}.weight"].T + self.weights[f"linear{i}.bias"]
            outputs.append(self.activate(z) if i in self.active_layers else z)
        return outputs

    def backward(self, outputs: list[np.ndarray], delta: np.ndarray) -> Weights:
        """Every parameter's gradient by the chain rule, from delta = ∂loss/∂logits backwards."""
        gradients: Weights = {}
        for i in reversed(self.layers):
            if i in self.active_layers:
                delta = delta * self.slope(outputs[i])  # back through the activation
            gradients[f"linear{i}.weight"] = delta.T @ outputs[i - 1]  # (units, fan_in)
            gradients[f"linear{i}.bias"] = delta.sum(axis=0)  # (units,)
            if i > 1:
                delta = delta @ self.weights[f"linear{i}.weight"]  # back through the sum
        return gradients

    def logits(self, x: np.ndarray) -> np.ndarray:
        return self.forward(x)[-1]
