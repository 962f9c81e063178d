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

# Noise or sharpening may carry pixels a little past 0 or 255. These mark another scale altogether.
UNIT_PEAK = 1.5  # no pixel above this: 0 to 1
CENTRED_MEAN = 4  # negative pixels, and a mean below this: −1 to 1, or standardised
FAR_BEYOND = 2 * 255  # a pixel past this: 16 bits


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
        check_pixels(images)
        return self.unchecked_logits(images)

    def unchecked_logits(self, images: np.ndarray) -> np.ndarray:
        """For pixels known to be on the 0-255 scale, even if they were dimmed to nearly black."""
        pieces = np.split(images, range(ROWS_AT_ONCE, len(images), ROWS_AT_ONCE))
        return np.concatenate([self.network.logits(self.inputs(piece)) for piece in pieces])

    def accuracy(self, images: np.ndarray, labels: np.ndarray) -> float:
        return float((self.logits(images).argmax(axis=1) == labels).mean())

    def probabilities(self, images: np.ndarray) -> np.ndarray:
        return softmax(self.logits(images).astype(np.float64))


def check_pixels(images: np.ndarray) -> None:
    """Refuse a stack that is plainly not on the 0-255 scale: its answers would look like any."""
    if images.dtype.kind not in "uif" or not np.isfinite(images).all():
        raise LabError("Pixels must be finite numbers on a scale of 0 to 255.")
    if not images.any():
        return
    low, high = float(images.min()), float(images.max())
    if max(-low, high) > FAR_BEYOND:
        advice = "If they have 16 bits, divide them by 257."
    elif low < 0 and images.mean(dtype=np.float64) < CENTRED_MEAN:
        advice = "Do not centre or standardise them: the model does that itself."
    elif high <= UNIT_PEAK:
        advice = "Multiply them by 255."
    else:
        return
    raise LabError(
        f"Pixels must be on a scale of 0 to 255, and these run from {low:g} to {high:g}. {advice}"
    )
