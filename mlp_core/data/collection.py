"""A user's labelled examples, before they are split. An edit gives a new collection."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import msgspec
import numpy as np

from mlp_core.data.description import MAX_CLASSES, MAX_PHOTOS, PHOTO_SIDE, Dataset
from mlp_core.data.names import class_name
from mlp_core.errors import LabError

MAX_EXAMPLES = 100_000
FREE = -1  # in `given`: the split decides


@dataclass(frozen=True, eq=False)
class Collection:
    dataset: Dataset  # its sizes and fingerprint are filled in when it is put on a shelf
    stored: np.ndarray  # (N, ...), as the kind's `encode` takes them, oldest first
    labels: np.ndarray  # (N,), places in dataset.classes, or a regression's amounts
    given: np.ndarray  # (N,), the place in PARTS that an example must go to, or FREE
    # (N,), a number that the frames of one recording share, since they are near copies. 0: none.
    bursts: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    def __post_init__(self) -> None:
        if not self.bursts.any():
            object.__setattr__(self, "bursts", np.zeros(len(self.labels), np.int64))
        if self.dataset.photo_side == PHOTO_SIDE and len(self.labels) > MAX_PHOTOS:
            raise LabError(f"This data set may hold {MAX_PHOTOS:,} photos.")
        if len(self.labels) > MAX_EXAMPLES:
            raise LabError(f"A data set may hold {MAX_EXAMPLES:,} examples.")
        if self.dataset.out_size > MAX_CLASSES:
            raise LabError(f"A data set may have {MAX_CLASSES} classes.")

    @classmethod
    def empty(cls, dataset: Dataset) -> "Collection":
        """Of pictures, to be filled class by class."""
        nothing = np.empty(0, np.int64)
        return cls(dataset, np.empty((0, *dataset.stored_shape), np.uint8), nothing, nothing)

    @property
    def counts(self) -> list[int]:
        """Of each class."""
        if self.dataset.task == "regress":
            return []
        return np.bincount(self.labels, minlength=self.dataset.out_size).tolist()

    @property
    def new_burst(self) -> int:
        return int(self.bursts.max(initial=0)) + 1

    def described(self, **changes: object) -> "Collection":
        return replace(self, dataset=msgspec.structs.replace(self.dataset, **changes))

    def with_class(self, name: str) -> "Collection":
        if not (name := class_name(name)):
            raise LabError("A class needs a name.")
        return self.described(classes=tuple(dict.fromkeys([*self.dataset.classes, name])))

    def with_examples(
        self, name: str, new: Sequence[np.ndarray], given: int = FREE, burst: int = 0
    ) -> "Collection":
        if np.shape(new)[1:] != self.stored.shape[1:]:
            raise LabError(f"{self.dataset.title} holds another kind of examples.")
        grown = self.with_class(name)
        label = grown.dataset.classes.index(class_name(name))
        return Collection(
            grown.dataset,
            np.concatenate([self.stored, new]),
            np.r_[self.labels, [label] * len(new)],
            np.r_[self.given, [given] * len(new)],
            np.r_[self.bursts, [burst] * len(new)],
        )

    def without(self, rows: Sequence[int] | np.ndarray) -> "Collection":
        arrays = self.stored, self.labels, self.given, self.bursts
        return Collection(self.dataset, *(np.delete(array, rows, axis=0) for array in arrays))

    def without_class(self, name: str) -> "Collection":
        if name not in self.dataset.classes:
            return self
        label = self.dataset.classes.index(name)
        kept = self.without(np.flatnonzero(self.labels == label))
        kept = replace(kept, labels=kept.labels - (kept.labels > label))
        return kept.described(classes=tuple(c for c in self.dataset.classes if c != name))

    def with_class_renamed(self, old: str, new: str) -> "Collection":
        if class_name(new) != old and self.with_class(new).dataset == self.dataset:
            raise LabError("Another class has that name.")
        return self.described(
            classes=tuple(class_name(new) if c == old else c for c in self.dataset.classes)
        )
