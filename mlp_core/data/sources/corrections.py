"""Where a misread drawing goes when its own data set cannot be changed."""

import numpy as np

from mlp_core.data.collection import FREE, Collection
from mlp_core.data.datasets import load_split
from mlp_core.data.description import Dataset
from mlp_core.data.splits import TRAIN

STARTER_SIZE = 3000  # enough to train on, and few enough for one's own drawings to count


def starter_name(dataset: Dataset) -> str:
    return f"my {dataset.title}"


def starter(dataset: Dataset) -> Collection:
    """The first training examples of a shipped data set, as a collection of one's own."""
    inputs, labels = load_split(dataset, "train").take(slice(STARTER_SIZE))
    own = Dataset(
        name="", title="", kind=dataset.kind, shape=dataset.shape, classes=dataset.classes
    )
    return Collection(own, inputs, labels, np.full(len(labels), FREE))


def corrected(kept: Collection, label: str, pixels: np.ndarray, whole: np.ndarray) -> Collection:
    """With one more training example, in place of what was kept of it or of its `whole` drawing."""
    earlier = [(kept.stored == image).all(axis=(1, 2)) for image in (pixels, whole)]
    return kept.without(np.flatnonzero(np.any(earlier, 0))).with_examples(label, [pixels], TRAIN)
