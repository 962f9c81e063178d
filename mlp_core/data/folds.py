"""Five-fold cross-validation, for sets whose validation split is too small to rank networks by.

The first fold is the validation split itself, and the other four are quarters of the training
split. Each fold is held out once, while the rest trains. The test split takes no part.
"""

from functools import lru_cache

import numpy as np

from mlp_core.data.datasets import is_available, load_split
from mlp_core.data.description import Dataset, Part, Split
from mlp_core.data.shelf import Shelf
from mlp_core.data.splits import VALIDATION, groups

FOLDS = 5
SMALL_BELOW = 200  # validation examples, of which one then counts for over half a point


def load_fold(dataset: Dataset, part: Part, fold: int = 1) -> Split:
    """One split, while this fold is held out.

    All folds train on equally many examples, so a few may be shown twice, or left out.
    """
    if fold == 1 or part == "test":
        return load_split(dataset, part)
    train, is_held = load_split(dataset, "train"), _folds(dataset.on_pixels) == fold
    if part == "validation":
        return train.take(is_held)
    rest = zip(train.take(~is_held), load_split(dataset, "validation"), strict=True)
    joined = Split(*map(np.concatenate, rest))
    return joined.take(np.arange(dataset.train_size) % len(joined.labels))


def suits_folds(dataset: Dataset) -> bool:
    """Whether it is small, and each fold can be a fair test."""
    listed = dataset.on_pixels
    return 0 < listed.sizes[VALIDATION] < SMALL_BELOW and is_available(listed) and _is_fair(listed)


@lru_cache(maxsize=256)
def _is_fair(dataset: Dataset) -> bool:
    if dataset.owner and (Shelf(dataset.owner).collection(dataset).given == VALIDATION).any():
        return False  # its maker chose them, perhaps from other people or a later time
    labels, folds = load_split(dataset, "train").labels, _folds(dataset)
    held = (labels[folds == fold] for fold in range(2, FOLDS + 1))
    least = dataset.sizes[VALIDATION] / 2
    return all(len(own) >= least and len(np.unique(own)) > 1 for own in held)


@lru_cache(maxsize=32)
def _folds(dataset: Dataset) -> np.ndarray:
    """Each training example's fold. They are dealt out in the order of their labels, so that the
    folds are alike. Copies, near copies and the frames of a burst stay together."""
    labels = load_split(dataset, "train").labels
    group = np.arange(len(labels))
    if dataset.owner:
        shelf = Shelf(dataset.owner)
        group = groups(shelf.collection(dataset))[1][shelf.order(dataset)[: len(labels)]]
    _, first, group = np.unique(group, return_index=True, return_inverse=True)
    turn = np.argsort(np.argsort(labels[first], kind="stable"))
    return np.asarray(2 + turn[group] % (FOLDS - 1))
