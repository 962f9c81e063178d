"""What differs between drawings, photos and tables. A kind is a module with these functions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

import numpy as np

from mlp_core.data.description import Dataset

if TYPE_CHECKING:
    from torch import Generator, Tensor

# Gives an input and its label as text, if the file has one. It raises LabError for a bad one alone.
Reader = Callable[[], tuple[np.ndarray, str | None]]


class Kind(Protocol):
    def shape_of(self, dataset: Dataset) -> tuple[int, ...]:
        """Of one model input."""

    def expects(self, dataset: Dataset) -> list[str]:
        """How to prepare an input, in lines for an export's comment. Users' text goes by repr."""

    def fit(self, dataset: Dataset, stored: np.ndarray) -> Dataset:
        """The description, with what `encode` must learn from these training examples."""

    def encode(self, dataset: Dataset, stored: np.ndarray) -> np.ndarray:
        """From examples as a collection stores them to model inputs, (N, *shape)."""

    def statistics(self, dataset: Dataset, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From the training inputs, what to standardise with: two float32 arrays, (in_size,)."""

    def as_inputs(self, dataset: Dataset, data: Any) -> np.ndarray:
        """From what a program passes to inputs, (N, *shape). LabError for what plainly is none."""

    def augment(self, dataset: Dataset, inputs: Tensor, full: bool, generator: Generator) -> Tensor:
        """Random changes that keep the class. Only the kinds that are pixels have it."""

    def read(self, dataset: Dataset, path: Path) -> Iterator[tuple[str, Reader]]:
        """The inputs in a user's file, each with what to add to the file's name for it.

        Ink has `symbols.read_symbols` in its place, since one picture may hold several digits.
        """


def kind_of(dataset: Dataset) -> Kind:
    return cast(Kind, import_module(f"{__name__}.{dataset.kind}"))
