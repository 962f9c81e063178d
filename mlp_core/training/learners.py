"""The two kinds of network behind the one face that the training loop needs."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from mlp_core.models.layers import Weights
from mlp_core.models.numpy_mlp import NumpyMLP, cross_entropy_gradient
from mlp_core.models.torch_mlp import TorchMLP
from mlp_core.training.optimisers import Array, views
from mlp_core.training.recipe import Recipe
from mlp_core.training.reports import Score


class TorchLearner:
    """Gradients by autograd."""

    def __init__(self, recipe: Recipe, weights: Weights, device: str) -> None:
        self.network = TorchMLP(recipe.trained_architecture, weights).to(device).train()
        self.smoothing = recipe.label_smoothing
        shapes = recipe.trained_architecture.parameter_shapes()
        self.parameters = [self.network.get_parameter(name) for name in shapes]
        self.flat: Array = torch.cat([p.detach().flatten() for p in self.parameters])
        for parameter, view in zip(self.parameters, views(self.flat, shapes).values(), strict=True):
            parameter.data = view

    def gradient(
        self, x: Tensor, labels: Tensor, masks: Sequence[Tensor] = ()
    ) -> tuple[Tensor, Array]:
        """The logits for a batch, and the flat gradient of its loss.

        Labels are classes, (batch,), or a share for each class, (batch, classes).
        """
        logits = self.network(x, masks).float()
        loss = cross_entropy(logits, labels, label_smoothing=self.smoothing)
        gradients = torch.autograd.grad(loss, self.parameters)
        return logits.detach(), torch.cat([gradient.reshape(-1) for gradient in gradients])

    @torch.no_grad()
    def logits(self, x: Tensor) -> Tensor:
        logits = self.network.eval()(x)
        self.network.train()
        return logits

    def weights(self, copy: bool = True) -> Weights:
        """Without `copy`, the next step may change them."""
        return {name: to_numpy(value, copy) for name, value in self.network.state_dict().items()}

    def convert(self, array: np.ndarray) -> Array:
        return torch.tensor(array, device=self.flat.device)


class NumpyLearner:
    """Gradients by hand."""

    def __init__(self, recipe: Recipe, weights: Weights, device: str) -> None:
        self.smoothing = recipe.label_smoothing
        self.shapes = recipe.trained_architecture.parameter_shapes()
        self.flat: Array = self._flatten(weights)
        self.network = NumpyMLP(recipe.trained_architecture.layers, views(self.flat, self.shapes))

    def gradient(
        self, x: Tensor, labels: Tensor, masks: Sequence[Tensor] = ()
    ) -> tuple[Tensor, Array]:
        network = self.network.with_dropout([mask.numpy() for mask in masks])
        outputs = network.forward(x.double().numpy())
        delta = cross_entropy_gradient(outputs[-1], labels.numpy(), self.smoothing)
        gradients = network.gradients(outputs, delta)
        return torch.from_numpy(outputs[-1]), self._flatten(gradients)

    def logits(self, x: Tensor) -> Tensor:
        return torch.from_numpy(self.network.logits(x.double().numpy()))

    def weights(self, copy: bool = True) -> Weights:
        return {name: to_numpy(value, copy) for name, value in self.network.weights.items()}

    def convert(self, array: np.ndarray) -> Array:
        return array.copy()

    def _flatten(self, arrays: Weights) -> np.ndarray:
        return np.concatenate([arrays[name].ravel() for name in self.shapes])


def losses_of(logits: Tensor, labels: Tensor) -> Tensor:
    """Each example's cross-entropy. With few classes, PyTorch is far quicker down the columns."""
    return cross_entropy(logits.T[None], labels[None], reduction="none")[0]


def score(logits: Tensor, labels: Tensor, losses: Tensor | None = None) -> Score:
    """Loss and accuracy. Labels beyond the last row of logits are left out."""
    labels = labels[: len(logits)]
    losses = losses_of(logits, labels) if losses is None else losses
    right = int((logits.max(dim=1).indices == labels).sum())
    return Score(losses.mean().item(), right / len(labels))


def to_numpy(array: Array, copy: bool = True) -> np.ndarray:
    """By default a copy, which later steps cannot change."""
    return torch.as_tensor(array).to("cpu", copy=copy).numpy()
