"""A quicker step for writing, where four pixels in five are blank. Tests hold it to the plain one.

x Wᵀ is a sum of W's columns, weighted by the pixels, and blank pixels add nothing to it. Listing
the others costs about as much as one small network saves, so this pays where a stack shares them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from mlp_core.caching import remembered
from mlp_core.data.datasets import input_statistics, load_split
from mlp_core.data.description import Dataset
from mlp_core.models.convex import make_non_negative
from mlp_core.models.layers import Weights
from mlp_core.training.fast.fused import KERNELS
from mlp_core.training.learners import score, to_numpy
from mlp_core.training.optimisers import BETA_1, BETA_2, EPSILON, views
from mlp_core.training.recipe import Recipe
from mlp_core.training.reports import WATCHED_IMAGES, Score
from mlp_core.training.trainer import Trainer

FIRST = "linear1.weight"
MOST_INK = 0.25  # the share of inputs that are not 0. Beyond it a plain product is as quick
TUNED_FOR = ("AVX2", "AVX512")  # elsewhere embedding_bag has no kernel that beats a product
_ADAM: dict[str, Any] = {"beta1": BETA_1, "beta2": BETA_2, "eps": EPSILON, "weight_decay": 0.0}
_ADAM |= {"amsgrad": False, "maximize": False}


class Lit(NamedTuple):
    """The entries of a matrix that are not 0, row by row."""

    columns: Tensor
    starts: Tensor  # of each row
    values: Tensor

    @classmethod
    def of(cls, matrix: np.ndarray) -> "Lit":
        flat, (rows, width) = matrix.ravel(), matrix.shape
        places = np.flatnonzero(flat != 0)
        values, places = flat.take(places), places.astype(np.int32)
        starts = np.searchsorted(places, np.arange(rows, dtype=np.int32) * width).astype(np.int32)
        columns = places - places // width * width  # NumPy's % is several times slower
        return cls(*map(torch.from_numpy, (columns, starts, values)))

    def times(self, other: Tensor) -> Tensor:
        weights = self.values
        return embedding_bag(
            self.columns, other, self.starts, mode="sum", per_sample_weights=weights
        )


def suits(recipe: Recipe, device: str) -> bool:
    network = recipe.architecture
    extras = recipe.dropout, recipe.l1, recipe.mixup, recipe.whitening, recipe.optimiser == "muon"
    return (
        device == "cpu"
        and torch.backends.cpu.get_cpu_capability() in TUNED_FOR
        and recipe.fused_batchnorm
        and not (any(extras) or network.batchnorm or network.uses_numpy)
        and network.activation in KERNELS
        and _ink_share(recipe.dataset) <= MOST_INK
    )


def lit_batch(x: Tensor) -> tuple[Lit, Lit]:
    """x for the way forward, and xᵀ for the gradient."""
    return Lit.of(x.numpy()), Lit.of(x.numpy().T)


class SparseLearner:
    """Takes over the vector `flat`, in which it keeps the first matrix transposed."""

    def __init__(self, recipe: Recipe, flat: Tensor) -> None:
        self.architecture = architecture = recipe.architecture
        shapes = architecture.parameter_shapes()
        self.first_shape, self.flat = shapes[FIRST], flat
        transpose_first(flat, self.first_shape)
        shapes[FIRST] = self.first_shape[::-1]
        self.flat_gradient = torch.zeros_like(flat)
        self.w, gradients = views(flat, shapes), views(self.flat_gradient, shapes)
        names = [f"linear{i}" for i in range(1, architecture.depth + 2)]
        self.layers = [(self.w[f"{name}.weight"], self.w[f"{name}.bias"]) for name in names]
        self.slopes = [(gradients[f"{name}.weight"], gradients[f"{name}.bias"]) for name in names]
        self.activate, self.back_through_activation = KERNELS[architecture.activation]
        self.targets = (1 - recipe.label_smoothing) * torch.eye(architecture.out_size)
        self.targets += recipe.label_smoothing / architecture.out_size

    def forward(self, x: Lit) -> list[Tensor]:
        """The output of each layer. With no hidden layer, the activation acts on the logits."""
        (matrix, bias), *later = self.layers
        outputs = [self.activate(x.times(matrix).add_(bias))]
        for place, (matrix, bias) in enumerate(later, start=1):
            z = torch.addmm(bias, outputs[-1], matrix.T)
            outputs.append(self.activate(z) if place < len(later) else z)
        return outputs

    def gradient(
        self, x: tuple[Lit, Lit], labels: Tensor, masks: Sequence[Tensor] = ()
    ) -> tuple[Tensor, Tensor]:
        outputs = self.forward(x[0])
        delta = outputs[-1].T.softmax(dim=0).T  # far quicker than along rows of ten
        delta = delta - self.targets.index_select(0, labels)
        delta *= 1 / len(labels)
        for i in range(len(outputs) - 1, 0, -1):
            torch.mm(delta.T, outputs[i - 1], out=self.slopes[i][0])
            torch.sum(delta, dim=0, out=self.slopes[i][1])
            delta = delta @ self.layers[i][0]
            if i > 1:
                delta = self.back_through_activation(delta, outputs[i - 1])
        delta = self.back_through_activation(delta, outputs[0])
        self.slopes[0][0].copy_(x[1].times(delta))
        torch.sum(delta, dim=0, out=self.slopes[0][1])
        return outputs[-1], self.flat_gradient

    def logits(self, x: Lit) -> Tensor:
        return self.forward(x)[-1]

    def weights(self, copy: bool = True) -> Weights:
        plain = self.w | {FIRST: self.w[FIRST].T.contiguous()}
        return {name: to_numpy(value, copy) for name, value in plain.items()}


class SparseTrainer(Trainer):
    """Its batches have to come as `lit_batch` gives them. Checkpoints are as the plain one's."""

    learner: Any
    watched: Any

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.learner = SparseLearner(self.recipe, self.learner.flat)
        for vector in self.optimiser.state.values():
            transpose_first(vector, self.learner.first_shape)
        self.lit_validation = _lit_validation(self.recipe.dataset)
        self.watched = self.lit_validation[0]

    def take_step(self) -> tuple[Tensor, Tensor]:
        (x, labels), rate, flat = (
            self.batches[self.step],
            self.learning_rate(self.step),
            self.learner.flat,
        )
        self.step += 1
        logits, gradient = self.learner.gradient(x, labels)
        if self.recipe.weight_decay:
            self.decayed *= 1 - rate * self.recipe.weight_decay
        if self.recipe.optimiser == "adamw":
            state, step = self.optimiser.state, torch.tensor(float(self.step))
            vectors: Any = [flat], [gradient], [state["mean"]], [state["square"]], [], [step]
            torch._fused_adamw_(*vectors, lr=rate, **_ADAM)  # torch.optim's kernel: one pass
        else:
            flat.sub_(self.optimiser.direction(gradient, self.step), alpha=rate)
        for weights in self.constrained:
            make_non_negative(weights)
        return logits, labels

    def validate(self) -> Score:
        return score(
            torch.cat(list(map(self.learner.logits, self.lit_validation))), self.val_labels
        )

    def optimiser_state(self) -> Weights:
        state = super().optimiser_state()
        for vector in state.values():
            transpose_first(torch.from_numpy(vector), self.learner.first_shape[::-1])
        return state


def transpose_first(vector: Tensor, shape: tuple[int, ...]) -> None:
    """In place, for the matrix of that shape at the start of a flat vector."""
    start = vector[: shape[0] * shape[1]]
    start.copy_(start.view(shape).T.clone(memory_format=torch.contiguous_format).view(-1))


def _standardised(dataset: Dataset, inputs: np.ndarray) -> np.ndarray:
    mean, std = input_statistics(dataset)
    return inputs.reshape(len(inputs), -1).astype(np.float32) / (dataset.scale * std) - mean / std


@remembered
def _ink_share(dataset: Dataset) -> float:
    sample = load_split(dataset, "validation").inputs[:WATCHED_IMAGES]
    return float((_standardised(dataset, sample) != 0).mean())


@remembered
def _lit_validation(dataset: Dataset) -> list[Lit]:
    """In pieces, of which the first is what the live curves watch."""
    inputs = load_split(dataset, "validation").inputs
    pieces = np.split(inputs, range(WATCHED_IMAGES, len(inputs), WATCHED_IMAGES))
    return [Lit.of(_standardised(dataset, piece)) for piece in pieces]
