"""From the folders that pictures lie in to their classes, and their parts if they have any."""

import re
from collections import Counter
from typing import NamedTuple

from mlp_core.data.collection import FREE
from mlp_core.data.splits import PART_NAMES

NEARLY_ALL = 0.9  # of the pictures; a folder of a few previews may lie beside the data

Folders = tuple[str, ...]  # from the top down to a file


class Place(NamedTuple):
    label: str
    given: int = FREE


def places(counts: Counter[Folders]) -> dict[Folders, Place]:
    """`counts` has the pictures in each folder. A folder that is in no class gets no place."""
    inner = {folders: folders for folders in counts if folders}  # the wrapping is taken off these
    while inner:
        if parted := _in_parts(inner, counts):
            return parted
        wrapper = _wrapper(inner, counts)
        if wrapper is None:
            break
        inner = {key: rest[1:] for key, rest in inner.items() if rest[0] == wrapper and rest[1:]}
    return {key: Place(rest[0], _part_within_class(rest)) for key, rest in inner.items()}


def _wrapper(inner: dict[Folders, Folders], counts: Counter[Folders]) -> str | None:
    """The folder that holds nearly all the pictures, and most of them in folders of its own."""
    held, nested = Counter[str](), Counter[str]()
    for key, (top, *below) in inner.items():
        held[top] += counts[key]
        nested[top] += counts[key] * bool(below)
    name, count = held.most_common(1)[0]
    return name if count >= NEARLY_ALL * held.total() and 2 * nested[name] > count else None


def _in_parts(inner: dict[Folders, Folders], counts: Counter[Folders]) -> dict[Folders, Place]:
    """For train/cat and test/cat. A folder "train" beside "car" and "ship" is a class."""
    found = {}
    for key, (top, *below) in inner.items():
        while below[1:] and part_named(below[0]) is not None:  # seg_train/seg_train/forest
            del below[0]
        if below and (part := part_named(top)) is not None:
            found[key] = Place(below[0], part)
    # Other folders of pictures beside the parts are unlabelled ones, or else the classes.
    others = {rest[0] for rest in inner.values() if part_named(rest[0]) is None}
    classes = {place.label for place in found.values()}
    parts = {place.given for place in found.values()}
    most = 2 * sum(counts[key] for key in found) > sum(counts[key] for key in inner)
    return found if len(classes) > 1 and (not others or (most and len(parts) > 1)) else {}


def _part_within_class(folders: Folders) -> int:
    """For cat/train and cat/test."""
    return PART_NAMES.get(folders[1].casefold(), FREE) if folders[1:] else FREE


def part_named(folder: str) -> int | None:
    """Of "test", "Testing", "test_set" or "seg_test"."""
    words = re.findall("[a-z]+?(?=set|data|[^a-z]|$)", folder.casefold())
    return next((PART_NAMES[word] for word in reversed(words) if word in PART_NAMES), None)
