"""The one interface that everything else sees: inputs in, logits out."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any

import msgspec
import numpy as np

from mlp_core.data.description import Dataset
from mlp_core.data.kinds import kind_of
from mlp_core.errors import LabError
from mlp_core.models.architecture import Architecture
from mlp_core.models.layers import Weights
from mlp_core.models.numpy_mlp import NumpyMLP, softmax

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
ROWS_AT_ONCE = 1000


class Metrics(msgspec.Struct, frozen=True):
    step: Annotated[int, msgspec.Meta(ge=0, le=2**53)] = 0
    train_seconds: float = 0.0
    val_accuracy: Share | None = None
    test_accuracy: Share | None = None


class Card(msgspec.Struct, frozen=True):
    """What a model says about itself. The last three are read by the folders that wrote them."""

    metrics: Metrics = Metrics()
    recipe: dict[str, Any] = {}
    history: list[dict[str, Any]] = []
    evaluation: dict[str, Any] | None = None


@dataclass(frozen=True, eq=False)
class Model:
    """A trained network with its input statistics. It never changes, so visitors can share it."""

    dataset: Dataset  # its description: a model predicts without the examples
    architecture: Architecture
    weights: Weights
    input_mean: np.ndarray  # (in_size,), of the inputs / dataset.scale
    input_std: np.ndarray
    card: Card = field(default_factory=Card)

    def __post_init__(self) -> None:
        for array in self.weights.values():
            array.flags.writeable = False

    @cached_property
    def network(self) -> NumpyMLP:
        return NumpyMLP(self.architecture.layers, self.weights)

    def with_card(self, card: Card) -> "Model":
        return replace(self, card=card)

    def standardise(self, inputs: np.ndarray) -> np.ndarray:
        """The rows that the first layer receives: (N, in_size)."""
        x = inputs.reshape(len(inputs), self.dataset.in_size)
        # In float32, tanh at the output rounds all scores above 9 to exactly 1: a false tie.
        x = x.astype(
            self.weights["linear1.weight"].dtype if self.architecture.depth else np.float64
        )
        x /= self.dataset.scale
        x -= self.input_mean
        x /= self.input_std
        return x

    def logits(self, inputs: np.ndarray) -> np.ndarray:
        """A score for each class, (N, classes), for inputs shaped (N, *dataset.shape).

        Pixels run from 0 to 255. A table's numbers are as in its file, and categories are one-hot.
        """
        inputs, dataset = np.asarray(inputs), self.dataset
        if inputs.shape[1:] != dataset.shape:
            expected = f"{dataset.noun}s shaped (N, {', '.join(map(str, dataset.shape))})"
            raise LabError(f"This model takes {expected}, not {inputs.shape}.")
        kind_of(dataset).check(inputs)
        return self.unchecked_logits(inputs)

    def unchecked_logits(self, inputs: np.ndarray) -> np.ndarray:
        """For inputs known to be on the right scale, even if they were dimmed to nearly black."""
        pieces = np.split(inputs, range(ROWS_AT_ONCE, len(inputs), ROWS_AT_ONCE))
        return np.concatenate([self.network.logits(self.standardise(piece)) for piece in pieces])

    def accuracy(self, inputs: np.ndarray, labels: np.ndarray) -> float:
        return float((self.logits(inputs).argmax(axis=1) == labels).mean())

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return softmax(self.logits(inputs).astype(np.float64))
