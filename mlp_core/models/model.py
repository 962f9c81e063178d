"""The one interface that everything else sees: pixels in, logits out."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any

import msgspec
import numpy as np

from mlp_core.data.catalog import DATASETS, Dataset
from mlp_core.errors import LabError
from mlp_core.models.architecture import Architecture, Weights
from mlp_core.models.numpy_mlp import NumpyMLP, softmax
from mlp_core.models.torch_mlp import TorchMLP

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

    architecture: Architecture
    weights: Weights
    input_mean: np.ndarray  # (inputs,), on a 0-1 scale
    input_std: np.ndarray
    card: Card = field(default_factory=Card)

    def __post_init__(self) -> None:
        for array in self.weights.values():
            array.flags.writeable = False

    @property
    def dataset(self) -> Dataset:
        return DATASETS[self.architecture.dataset]

    @cached_property
    def network(self) -> NumpyMLP | TorchMLP:
        kind = NumpyMLP if self.architecture.uses_numpy else TorchMLP
        return kind(self.architecture, self.weights)

    def with_card(self, card: Card) -> "Model":
        return replace(self, card=card)

    def inputs(self, images: np.ndarray) -> np.ndarray:
        """0-255 pixels as the rows that the first layer receives: (N, inputs)."""
        x = images.reshape(len(images), self.dataset.inputs)
        x = x.astype(self.weights["linear1.weight"].dtype)
        x /= 255
        x -= self.input_mean
        x /= self.input_std
        return x

    def logits(self, images: np.ndarray) -> np.ndarray:
        """The ten scores, (N, 10), for 0-255 pixels shaped (N, 28, 28) or (N, 32, 32, 3)."""
        images = np.asarray(images)
        if images.shape[1:] != self.dataset.shape:
            expected = ", ".join(map(str, self.dataset.shape))
            raise LabError(f"This model takes images shaped (N, {expected}), not {images.shape}.")
        if images.dtype.kind not in "uif" or not np.isfinite(images).all():
            raise LabError("Pixels must be finite numbers on a scale of 0 to 255.")
        pieces = np.split(images, range(ROWS_AT_ONCE, len(images), ROWS_AT_ONCE))
        return np.concatenate([self.network.logits(self.inputs(piece)) for piece in pieces])

    def accuracy(self, images: np.ndarray, labels: np.ndarray) -> float:
        return float((self.logits(images).argmax(axis=1) == labels).mean())

    def probabilities(self, images: np.ndarray) -> np.ndarray:
        return softmax(self.logits(images).astype(np.float64))
