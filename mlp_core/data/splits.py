"""Deal a collection into training, validation and test examples.

The deal is stratified, and seeded by the examples' own content. So it does not depend on their
order, and copies of an example go together: a test example is never one that was trained on.
A table's near copies go together too, and so do the frames of a burst.
"""

import hashlib

import numpy as np

from mlp_core.data.collection import FREE, Collection
from mlp_core.data.description import Dataset
from mlp_core.data.near_copies import first_of_group
from mlp_core.numbers import counted

TRAIN, VALIDATION, TEST = range(3)
# The names that people give to parts. Training examples are FREE, since validation may need some.
PART_NAMES = {
    **dict.fromkeys(("train", "training"), FREE),
    **dict.fromkeys(("val", "valid", "validation", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing"), TEST),
}
HELD_OUT = 0.15  # of each class, for validation and as much again for the test
FEWEST = 3  # different examples that a class needs to be in all three parts
FEWEST_AMOUNTS = 14  # different examples, of which 15% are two
BAND, MOST_BANDS = 20, 10  # a band of amounts has a multiple of 20 examples, of which 15% is whole
ROUGH_BELOW = 100  # test examples
RARE_BELOW = 10  # test examples of one class


def deal(collection: Collection, held_out: float = HELD_OUT) -> list[np.ndarray]:
    """The rows of each part, in a shuffled order."""
    same, group = groups(collection)
    count = group.max(initial=-1) + 1
    label = np.full(count, np.inf)  # of copies that disagree, the lowest
    np.minimum.at(label, group, collection.labels)
    if collection.dataset.task == "regress":
        label = _bands(label)
    # Where copies were given to different parts, the earliest takes them all.
    part, fixed = np.full(count, TEST + 1), collection.given != FREE
    np.minimum.at(part, group[fixed], collection.given[fixed])
    needed = [held for held in (TEST, VALIDATION) if not (part == held).any()]
    classes = [np.flatnonzero(label == c) for c in np.unique(label)]
    # Tested on one class alone, any network would score 100%.
    can_test = (
        collection.dataset.task == "regress" or sum(len(m) > len(needed) for m in classes) > 1
    )
    for members in classes:
        free = members[part[members] > TEST]
        part[free] = TRAIN
        if can_test and len(members) > len(needed):
            share = max(1, int(held_out * len(free) + 1e-9))
            for place, held in enumerate(needed):
                part[free[place * share : (place + 1) * share]] = held
    order = np.lexsort((collection.labels, same))
    return [order[part[group[order]] == wanted] for wanted in (TRAIN, VALIDATION, TEST)]


def groups(collection: Collection) -> tuple[np.ndarray, np.ndarray]:
    """For each example, a number that its copies share, and one that its near copies share too."""
    digests = [hashlib.blake2b(row.tobytes(), digest_size=8).digest() for row in collection.stored]
    hashes = np.frombuffer(b"".join(digests), "<u8")
    _, first, same = np.unique(hashes, return_index=True, return_inverse=True)
    if collection.bursts.any():
        return same, _joined(same, collection.bursts)
    if collection.dataset.kind != "table":
        return same, same
    near = first_of_group(collection.stored[first])[same]
    for label in range(len(collection.dataset.classes)):
        if len(np.unique(near[members := collection.labels == label])) < FEWEST:
            near[members] = same[members]  # or the class could not be in all three parts
    return same, np.unique(near, return_inverse=True)[1]


def _joined(same: np.ndarray, bursts: np.ndarray) -> np.ndarray:
    """Each burst as one group, with the copies of its frames and any burst that those are in."""
    group = same.copy()
    for burst in np.unique(bursts[bursts > 0]):
        touched = group[bursts == burst]
        group[np.isin(group, touched)] = touched.min()
    return np.unique(group, return_inverse=True)[1]


def _bands(amounts: np.ndarray) -> np.ndarray:
    """Low to high amounts, in the place of classes: each part then spans the whole range."""
    size = BAND * max(1, len(amounts) // (BAND * MOST_BANDS))
    ranks = np.argsort(np.argsort(amounts, kind="stable"))
    return np.minimum(ranks // size, max(0, len(amounts) // size - 1))


def problems(dataset: Dataset) -> list[str]:
    """Why nothing can train on it yet; empty if something can."""
    if dataset.task == "regress":
        enough = dataset.train_size >= 2 and min(dataset.sizes) >= 2  # R² needs two
        return [] if enough else [f"A regression needs at least {FEWEST_AMOUNTS} different rows."]
    if dataset.out_size < 2:
        return ["A data set needs at least two classes."]
    if dataset.train_size < 2 or not all(dataset.sizes):
        return [f"Each class needs at least {FEWEST} different examples, and ten are better."]
    return []


def lack_of_bursts(collection: Collection) -> list[str]:
    """Which recorded classes cannot be in all three parts yet. Without that no score is honest."""
    if not collection.bursts.any():
        return []
    group, lacking = groups(collection)[1], []
    for label, name in enumerate(collection.dataset.classes):
        if (more := FEWEST - len(np.unique(group[collection.labels == label]))) > 0:
            lacking.append(f"{more} more of {name}")
    why = (
        f"A burst's frames are near copies, so each class needs {FEWEST} bursts: to train on, for "
        "validation and for the test."
    )
    return [f"{why} Record {', '.join(lacking)}."] * bool(lacking)


def cautions(dataset: Dataset, counts: list[int]) -> list[str]:
    """What to know before believing an accuracy. `counts` has a number for each class."""
    notes = []
    if scarce := [name for name, n in zip(dataset.classes, counts, strict=True) if n < FEWEST]:
        notes.append(f"Too few examples to learn and test: {', '.join(scarce)}.")
    tested = dataset.sizes[TEST]
    if 0 < tested < ROUGH_BELOW and dataset.task == "regress":
        notes.append(f"With {counted(tested, f'test {dataset.noun}')}, the score is rough.")
    elif 0 < tested < ROUGH_BELOW:
        notes.append(
            f"With {counted(tested, f'test {dataset.noun}')}, one mistake moves the "
            f"accuracy by {100 / tested:.0f} points, so it says little. Try the model on new ones."
        )
    elif tested and counts and not scarce and min(counts) * HELD_OUT < RARE_BELOW:
        rarest = dataset.classes[counts.index(min(counts))]
        notes.append(
            f"There are only {min(counts)} {dataset.noun}s of {rarest}, and few of them are "
            "tested, so how often that class is found is known only roughly."
        )
    return notes
