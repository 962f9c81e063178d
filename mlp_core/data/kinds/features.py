"""Photos as the extractor describes them. The examples and the split are those of the pixels."""

from functools import lru_cache
from typing import Any

import numpy as np

from mlp_core.data.description import FEATURES_SHAPE, Dataset
from mlp_core.data.extractor import weights
from mlp_core.data.extractor.dinov2 import extract
from mlp_core.data.kinds import photo
from mlp_core.data.kinds.photo import read
from mlp_core.data.kinds.pixels import fit
from mlp_core.errors import LabError

__all__ = ["as_inputs", "encode", "expects", "fit", "read", "shape_of", "statistics"]

WHAT, SHAPE, COLOURS = slice(384), slice(384, 3840), slice(3840, None)
# Each part's share of the variance, once standardised, however many numbers it has.
SHARES = (WHAT, 0.47), (SHAPE, 0.47), (COLOURS, 0.06)
LEAST_DEVIATION = 0.05


def shape_of(dataset: Dataset) -> tuple[int, ...]:
    return FEATURES_SHAPE


def expects(dataset: Dataset) -> list[str]:
    return [
        f"A photo's features from {weights.NAME}: {weights.REPOSITORY} on Hugging Face, at the",
        f"revision {weights.REVISION}. The lines that come with an export compute them.",
    ]


def encode(dataset: Dataset, stored: np.ndarray) -> np.ndarray:
    features = [extracted(each)[0] for each in stored]
    return np.array(features, np.float32).reshape(len(stored), *FEATURES_SHAPE)


def extracted(stored: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What `extract` gives. All cards of a page ask for the same photo, and share one pass."""
    weights.load()  # or a missing one would be missed only for some photos
    return _extracted(stored.tobytes(), stored.shape)


@lru_cache(maxsize=64)
def _extracted(content: bytes, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    return extract(weights.load(), np.frombuffer(content, np.uint8).reshape(shape))


def statistics(dataset: Dataset, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    deviation = np.maximum(inputs.std(axis=0), LEAST_DEVIATION)
    for part, share in SHARES:
        deviation[part] *= (len(deviation[part]) / len(deviation) / share) ** 0.5
    return inputs.mean(axis=0), deviation


def as_inputs(dataset: Dataset, data: Any) -> np.ndarray:
    """Photos of any one size, or their features."""
    given = np.asarray(data)
    if photo.are_photos(given):
        return photo.from_arrays(dataset, given)
    if given.shape[1:] != FEATURES_SHAPE or given.dtype.kind not in "uif":
        raise LabError(
            "This model takes photos shaped (N, height, width, 3), or their features, "
            f"(N, {dataset.in_size}), not {given.shape}."
        )
    return given
