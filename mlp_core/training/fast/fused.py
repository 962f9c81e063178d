"""A quicker way to the gradient of a BatchNorm network: PyTorch's fused kernels, without autograd.

For layers this small, recording the graph and passing through a dozen operations for each
BatchNorm takes longer than the sums. Tests hold the result against `TorchLearner`.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import linear

from mlp_core.models.activations import ActivationName
from mlp_core.models.layers import EPSILON, Weights
from mlp_core.training.learners import TorchLearner
from mlp_core.training.optimisers import Array, views
from mlp_core.training.recipe import Recipe

aten = torch.ops.aten
MINUS_ONE = torch.tensor(-1.0)
MANY = 10_000  # numbers. With fewer, starting an operation costs more than doing it


def _tanh(y: Tensor) -> Tensor:
    """tanh(y) = 2 sigmoid(2y) − 1, which takes half as long as PyTorch's own on an AMD CPU."""
    if not y.is_cpu or y.numel() < MANY:
        return y.tanh_()
    return torch.add(MINUS_ONE, y.add_(y).sigmoid_(), alpha=2, out=y)


# The kernels of the activations that have them: one works in place, and one takes the gradient
# back through it, given its output. A network with another activation trains by autograd.
KERNELS: dict[ActivationName, tuple[Callable[..., Tensor], Callable[..., Tensor]]] = {
    "tanh": (_tanh, aten.tanh_backward.default),
    "sigmoid": (torch.sigmoid_, aten.sigmoid_backward.default),
    "relu": (torch.relu_, lambda delta, a: aten.threshold_backward(delta, a, 0)),
    "elu": (aten.elu_, lambda delta, a: aten.elu_backward(delta, 1, 1, 1, True, a)),
    "none": (lambda y: y, lambda delta, a: delta),
}


class FusedLearner(TorchLearner):
    def __init__(self, recipe: Recipe, weights: Weights, device: str) -> None:
        super().__init__(recipe, weights, device)
        architecture = recipe.trained_architecture
        self.architecture, self.w = architecture, self.network.state_dict()
        self.activate, self.back_through_activation = KERNELS[architecture.activation]
        self.flat_gradient = torch.zeros_like(self.flat)
        self.gradients = views(self.flat_gradient, architecture.parameter_shapes())
        self.targets = (1 - self.smoothing) * torch.eye(architecture.out_size, device=device)
        self.targets += self.smoothing / architecture.out_size

    def gradient(
        self, x: Tensor, labels: Tensor, masks: Sequence[Tensor] = ()
    ) -> tuple[Tensor, Array]:
        w, gradients, last = self.w, self.gradients, self.architecture.depth + 1
        # The kernel normalises with the biased variance, which is c times the unbiased one.
        # Passing it γ√c and εc cancels the difference.
        c, momentum = 1 - 1 / len(x), self.architecture.batchnorm_momentum
        outputs, kept = [x.bfloat16() if torch.is_autocast_enabled("cpu") else x], {}
        for i in self.architecture.norm_layers:
            z = linear(outputs[-1], w[f"linear{i}.weight"])
            gamma = w[f"norm{i}.gamma"] * c**0.5
            running = w[f"norm{i}.running_mean"], w[f"norm{i}.running_var"]
            y, *batch = torch.native_batch_norm(
                z, gamma, w[f"norm{i}.beta"], *running, True, momentum, EPSILON * c
            )
            running[0].add_(w[f"linear{i}.bias"], alpha=momentum)  # all that this bias changes
            kept[i] = z, gamma, *running, *batch
            outputs.append(self.activate(y))
        logits = linear(outputs[-1], w[f"linear{last}.weight"], w[f"linear{last}.bias"]).float()

        is_mixed = labels.ndim == 2
        targets = labels @ self.targets if is_mixed else self.targets.index_select(0, labels)
        delta = (logits.softmax(dim=1) - targets) / len(x)
        # Only this bias has a gradient: BatchNorm subtracts the others away with the mean.
        gradients[f"linear{last}.bias"].copy_(delta.sum(dim=0))
        for i in range(last, 0, -1):
            if i < last:
                delta = self.back_through_activation(delta, outputs[i])
                delta, d_gamma, d_beta = aten.native_batch_norm_backward.default(
                    delta, *kept[i], True, EPSILON * c, [True, True, True]
                )
                torch.mul(d_gamma, c**0.5, out=gradients[f"norm{i}.gamma"])
                gradients[f"norm{i}.beta"].copy_(d_beta)
            gradients[f"linear{i}.weight"].copy_(delta.T @ outputs[i - 1])
            if i > 1:
                delta = delta @ w[f"linear{i}.weight"]
        return logits, self.flat_gradient

    def logits(self, x: Tensor) -> Tensor:
        """With the running statistics, BatchNorm is a gain and a shift, done in place."""
        w, last = self.w, self.architecture.depth + 1
        for i in self.architecture.norm_layers:
            gain = w[f"norm{i}.gamma"] / (w[f"norm{i}.running_var"] + EPSILON).sqrt()
            centre = w[f"norm{i}.running_mean"] - w[f"linear{i}.bias"]
            z = linear(x, w[f"linear{i}.weight"]).sub_(centre)
            x = self.activate(torch.addcmul(w[f"norm{i}.beta"], z, gain, out=z))
        return linear(x, w[f"linear{last}.weight"], w[f"linear{last}.bias"])
