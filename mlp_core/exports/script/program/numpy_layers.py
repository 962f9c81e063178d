"""Layers in NumPy, under the names that PyTorch has for them."""

import numpy as np

from mlp_core.models.activations import GELU_A, GELU_B
from mlp_core.models.layers.soft_clip import LIMIT


class Layer:
    """`forward` keeps what `backward` needs. A delta is the loss's slope along some values."""

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        raise NotImplementedError

    def backward(self, delta: np.ndarray) -> np.ndarray:
        """From the delta of its outputs to that of its inputs."""
        raise NotImplementedError


class SoftClip(Layer):
    """Bends each input to within LIMIT standard deviations, so that an outlier does little harm."""

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        self.stretch = np.sqrt(1 + (x / LIMIT) ** 2)
        return x / self.stretch

    def backward(self, delta: np.ndarray) -> np.ndarray:
        return delta / self.stretch**3


class Linear(Layer):
    def __init__(self, inputs: int, outputs: int) -> None:
        self.weight, self.bias = np.zeros((outputs, inputs)), np.zeros(outputs)

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        self.x = x
        return x @ self.weight.T + self.bias

    def backward(self, delta: np.ndarray) -> np.ndarray:
        self.gradients = delta.T @ self.x, delta.sum(axis=0)  # of the weight and the bias
        return delta @ self.weight


class BatchNorm1d(Layer):
    """Brings each unit to mean 0 and variance 1 over the batch, then scales and shifts it."""

    def __init__(self, units: int, momentum: float = 0.1) -> None:
        self.weight, self.bias, self.momentum = np.ones(units), np.zeros(units), momentum
        self.running_mean, self.running_var = np.zeros(units), np.ones(units)

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        mean, variance = self.running_mean, self.running_var
        if training:
            mean, variance = x.mean(axis=0), x.var(axis=0, ddof=1)
            self.running_mean += self.momentum * (mean - self.running_mean)
            self.running_var += self.momentum * (variance - self.running_var)
        self.deviation = np.sqrt(variance + 1e-5)
        self.x_hat = (x - mean) / self.deviation
        return self.weight * self.x_hat + self.bias

    def backward(self, delta: np.ndarray) -> np.ndarray:
        """An input also moves the mean and the variance, which takes two parts off its delta."""
        stretch, shift = self.gradients = (delta * self.x_hat).sum(axis=0), delta.sum(axis=0)
        delta = delta - shift / len(delta) - self.x_hat * stretch / (len(delta) - 1)
        return delta * self.weight / self.deviation


class LayerNorm(Layer):
    """Brings each example to mean 0 and variance 1 over the units, then scales and shifts it."""

    def __init__(self, units: int) -> None:
        self.weight, self.bias = np.ones(units), np.zeros(units)

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        self.deviation = np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)
        self.x_hat = (x - x.mean(axis=1, keepdims=True)) / self.deviation
        return self.weight * self.x_hat + self.bias

    def backward(self, delta: np.ndarray) -> np.ndarray:
        """An input also moves the mean and the variance, which takes two parts off its delta."""
        self.gradients = (delta * self.x_hat).sum(axis=0), delta.sum(axis=0)
        delta = delta * self.weight
        shift, stretch = (a.mean(axis=1, keepdims=True) for a in (delta, delta * self.x_hat))
        return (delta - shift - self.x_hat * stretch) / self.deviation


class Elementwise(Layer):
    """Each output depends on one input alone, so `forward` can note the slope."""

    slope: np.ndarray

    def backward(self, delta: np.ndarray) -> np.ndarray:
        return delta * self.slope


class Tanh(Elementwise):
    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        y = np.tanh(x)
        self.slope = 1 - y**2
        return y


class Sigmoid(Elementwise):
    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        y = (1 + np.tanh(x / 2)) / 2  # 1 / (1 + exp(-x)), which cannot overflow
        self.slope = y * (1 - y)
        return y


class ReLU(Elementwise):
    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        self.slope = x > 0
        return np.maximum(x, 0)


class ELU(Elementwise):
    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        self.slope = np.exp(np.minimum(x, 0))
        return np.where(x > 0, x, self.slope - 1)


class GELU(Elementwise):
    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        gate = (1 + np.tanh(GELU_A * (x + GELU_B * x**3))) / 2
        self.slope = gate + 2 * x * gate * (1 - gate) * GELU_A * (1 + 3 * GELU_B * x**2)
        return x * gate


class Dropout(Elementwise):
    """In training it switches units off at random. The rest grow, so that the mean stays."""

    def __init__(self, share: float) -> None:
        self.share = share

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        self.slope = (np.random.random(x.shape) >= self.share) / (1 - self.share)
        return x * self.slope if training else x


class Sequential(Layer, list[Layer]):
    def __init__(self, *layers: Layer) -> None:
        self.extend(layers)

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        for layer in self:
            x = layer.forward(x, training)
        return x

    def backward(self, delta: np.ndarray) -> np.ndarray:
        """The chain rule: each layer hands the delta on to the one before it."""
        for layer in reversed(self):
            delta = layer.backward(delta)
        return delta


class Residual(Sequential):
    """Its layers learn what to add to their input."""

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        return x + super().forward(x, training)

    def backward(self, delta: np.ndarray) -> np.ndarray:
        return delta + super().backward(delta)
