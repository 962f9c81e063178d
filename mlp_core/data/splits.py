"""Deal a collection into training, validation and test examples.

The deal is stratified, and seeded by the examples' own content. So it does not depend on their
order, and copies of an example go together: a test example is never one that was trained on.
"""

import hashlib

import numpy as np

from mlp_core.data.collection import FREE, Collection
from mlp_core.data.description import Dataset

TRAIN, VALIDATION, TEST = range(3)
HELD_OUT = 0.15  # of each class, for validation and as much again for the test
FEWEST = 3  # different examples that a class needs to be in all three parts
ROUGH_BELOW = 100  # test examples


def deal(collection: Collection, held_out: float = HELD_OUT) -> list[np.ndarray]:
    """The rows of each part, in a shuffled order."""
    digests = [hashlib.blake2b(row.tobytes(), digest_size=8).digest() for row in collection.stored]
    _, group = np.unique(np.frombuffer(b"".join(digests), "<u8"), return_inverse=True)
    count = group.max(initial=-1) + 1
    label = np.full(count, len(collection.dataset.classes))  # of copies that disagree, the lowest
    np.minimum.at(label, group, collection.labels)
    # Where copies were given to different parts, the earliest takes them all.
    part, fixed = np.full(count, TEST + 1), collection.given != FREE
    np.minimum.at(part, group[fixed], collection.given[fixed])
    needed = [held for held in (TEST, VALIDATION) if not (part == held).any()]
    for members in (np.flatnonzero(label == c) for c in np.unique(label)):
        free = members[part[members] > TEST]
        part[free] = TRAIN
        if len(members) > len(needed):
            share = max(1, int(held_out * len(free) + 1e-9))
            for place, held in enumerate(needed):
                part[free[place * share : (place + 1) * share]] = held
    order = np.lexsort((collection.labels, group))
    return [order[part[group[order]] == wanted] for wanted in (TRAIN, VALIDATION, TEST)]


def problems(dataset: Dataset) -> list[str]:
    """Why nothing can train on it yet; empty if something can."""
    if dataset.out_size < 2:
        return ["A data set needs at least two classes."]
    if dataset.train_size < 2 or not all(dataset.sizes):
        return [f"Each class needs at least {FEWEST} different examples, and ten are better."]
    return []


def cautions(dataset: Dataset, counts: list[int]) -> list[str]:
    """What to know before believing an accuracy. `counts` has a number for each class."""
    notes = []
    if scarce := [name for name, n in zip(dataset.classes, counts, strict=True) if n < FEWEST]:
        notes.append(f"Too few examples to learn and test: {', '.join(scarce)}.")
    if 0 < (tested := dataset.sizes[TEST]) < ROUGH_BELOW:
        notes.append(
            f"With {tested} test {dataset.noun}{'s' * (tested > 1)}, one mistake moves the "
            f"accuracy by {100 / tested:.0f} points, so it says little. Try the model on new ones."
        )
    return notes
