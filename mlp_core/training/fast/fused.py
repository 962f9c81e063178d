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

# The kernels of the activations that have them: one works in place, and one takes the gradient
# back through it, given its output. A network with another activation trains by autograd.
KERNELS: dict[ActivationName, tuple[Callable[..., Tensor], Callable[..., Tensor]]] = {
    "tanh": (torch.tanh_, aten.tanh_backward.default),
    "sigmoid": (torch.sigmoid_, aten.sigmoid_backward.default),
    "relu": (torch.relu_, lambda delta, a: aten.threshold_backward(delta, a, 0)),
    "elu": (aten.elu_, lambda delta, a: aten.elu_backward(delta, 1, 1, 1, True, a)),
    "none": (lambda y: y, lambda delta, a: delta),
}


def can_fuse(recipe: Recipe) -> bool:
    architecture = recipe.architecture
    has_kernels = architecture.batchnorm and architecture.activation in KERNELS
    return recipe.fused_batchnorm and has_kernels and not recipe.dropout


class FusedLearner(TorchLearner):
    def __init__(self, recipe: Recipe, weights: Weights, device: str) -> None:
        super().__init__(recipe, weights, device)
        architecture = recipe.architecture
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
            z = linear(outputs[-1], w[f"linear{i}.weight"], w[f"linear{i}.bias"])
            gamma = w[f"norm{i}.gamma"] * c**0.5
            running = w[f"norm{i}.running_mean"], w[f"norm{i}.running_var"]
            y, *batch = torch.native_batch_norm(
                z, gamma, w[f"norm{i}.beta"], *running, True, momentum, EPSILON * c
            )
            kept[i] = z, gamma, *running, *batch
            outputs.append(self.activate(y))
        logits = linear(outputs[-1], w[f"linear{last}.weight"], w[f"linear{last}.bias"]).float()

        delta = (logits.softmax(dim=1) - self.targets.index_select(0, labels)) / len(x)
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
