"""Where a misread drawing goes when its own data set cannot be changed."""

import numpy as np

from mlp_core.data.collection import FREE, Collection
from mlp_core.data.datasets import load_split
from mlp_core.data.description import Dataset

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
