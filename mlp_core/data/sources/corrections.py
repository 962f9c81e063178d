"""Where a misread drawing goes when its own data set cannot be changed."""

import numpy as np

from mlp_core.data.collection import Collection
from mlp_core.data.datasets import load_split
from mlp_core.data.description import PARTS, Dataset
from mlp_core.data.kinds.ink.synthetic import synthetic_block
from mlp_core.data.sources.shipped import MNIST
from mlp_core.data.splits import TRAIN

# Enough to remind a network of what it knows, and few enough for one's own drawings to count.
STARTER_SIZES = (3000, 500, 500)  # training, validation, test
STARTER_BLOCKS = 10  # of synthetic digits, for the styles that MNIST lacks


def starter_name(dataset: Dataset) -> str:
    return f"my {dataset.title}"


def holds_corrections(dataset: Dataset) -> bool:
    """Whether it is one's own copy of MNIST, and a shipped network still suits its classes."""
    is_copy = dataset.name.casefold() == starter_name(MNIST).casefold()
    return is_copy and dataset.reads_like(MNIST) and dataset.classes == MNIST.classes


def starter(dataset: Dataset) -> Collection:
    """The first examples of a shipped data set, as a collection of one's own.

    Each stays in its part, so a shipped network is not tested on what it trained on.
    """
    sizes = zip(PARTS, STARTER_SIZES, strict=True)
    parts = [load_split(dataset, part).take(slice(size)) for part, size in sizes]
    synthetic = [synthetic_block(n) for n in range(STARTER_BLOCKS * dataset.synthetic_digits)]
    inputs, labels = map(np.concatenate, zip(*parts, *synthetic, strict=True))
    given = np.full(len(labels), TRAIN)
    given[: sum(STARTER_SIZES)] = np.repeat(range(len(PARTS)), STARTER_SIZES)
    own = Dataset(
        name="", title="", kind=dataset.kind, shape=dataset.shape, classes=dataset.classes
    )
    return Collection(own, inputs, labels, given)


def corrected(kept: Collection, label: str, pixels: np.ndarray, whole: np.ndarray) -> Collection:
    """With one more training example, in place of what was kept of it or of its `whole` drawing."""
    earlier = [(kept.stored == image).all(axis=(1, 2)) for image in (pixels, whole)]
    return kept.without(np.flatnonzero(np.any(earlier, 0))).with_examples(label, [pixels], TRAIN)
