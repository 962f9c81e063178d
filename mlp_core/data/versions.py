"""What became of a class between two versions of a data set."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from mlp_core.data.datasets import is_available, load_split
from mlp_core.data.description import PARTS, Dataset
from mlp_core.errors import LabError


def class_names(own: Dataset, other: Dataset) -> tuple[str, ...]:
    """The classes of `own`, each by the name that it has in `other`, if it is there too."""
    are_versions = own.owner and (own.owner, own.name) == (other.owner, other.name)
    if are_versions and own.classes != other.classes and is_available(own):
        with suppress(LabError):  # a damaged file must not keep a model from answering
            return _followed(own, other)
    return own.classes


@lru_cache(maxsize=256)
def _followed(own: Dataset, other: Dataset) -> tuple[str, ...]:
    """A class is known by its examples. Its place could be that of a removed one."""
    there = {example: other.classes[label] for example, label in _examples(other)}
    votes = [Counter[str]() for _ in own.classes]
    for example, label in _examples(own):
        if example in there:
            votes[label][there[example]] += 1
    names = [max(v, key=v.__getitem__, default=n) for v, n in zip(votes, own.classes, strict=True)]
    return tuple(
        name if is_there or names.count(name) == 1 else f"{name} (removed)"  # another has its name
        for name, is_there in zip(names, votes, strict=True)
    )


def _examples(dataset: Dataset) -> Iterator[tuple[int, int]]:
    for part in PARTS:
        inputs, labels = load_split(dataset, part)
        yield from zip((hash(row.tobytes()) for row in inputs), labels.tolist(), strict=True)
