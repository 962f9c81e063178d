"""Tables: numbers are standardised, categories are one-hot, and gaps are filled.

A collection stores a row as one float64 a column: the number, a category's place, or NaN for a gap.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from mlp_core.data.description import Column, Dataset
from mlp_core.data.kinds import Reader
from mlp_core.errors import LabError

if TYPE_CHECKING:
    from torch import Generator, Tensor

LEAST_DEVIATION = 1e-30  # dividing by less could overflow a float32


def shape_of(dataset: Dataset) -> tuple[int, ...]:
    return (len(input_names(dataset)),)


def expects(dataset: Dataset) -> list[str]:
    lines = ["A row is these columns in turn, not standardised:"]
    for column in dataset.columns:
        if column.categories:
            lines.append(f"  {column.name!r}: a 1 or a 0 for each of {list(column.categories)!r}")
        else:
            lines.append(f"  {column.name!r}: a number, or {column.usual:g} for a gap")
    return lines


def fit(dataset: Dataset, stored: np.ndarray) -> Dataset:
    columns = tuple(map(_with_usual, dataset.columns, stored.T))
    return msgspec.structs.replace(dataset, columns=columns, shape=shape_of(dataset))


def encode(dataset: Dataset, stored: np.ndarray) -> np.ndarray:
    parts = []
    for column, cells in zip(dataset.columns, stored.T, strict=True):
        filled = np.where(np.isnan(cells), column.usual, cells)[:, None]
        parts.append(filled == np.arange(len(column.categories)) if column.categories else filled)
    return np.concatenate(parts, axis=1, dtype=np.float32)


def input_names(dataset: Dataset) -> list[str]:
    """One for each number that `encode` gives."""
    return [
        name
        for column in dataset.columns
        for name in [f"{column.name}: {category}" for category in column.categories]
        or [column.name]
    ]


def statistics(dataset: Dataset, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A category's 0 or 1 is only centred: divided by a rare one's deviation, it would be huge."""
    is_number = [
        not column.categories for column in dataset.columns for _ in column.categories or [0]
    ]
    deviation = inputs.std(axis=0, dtype=np.float64).astype(np.float32)
    deviation = np.where(is_number & (deviation > LEAST_DEVIATION), deviation, 1)
    return inputs.mean(axis=0, dtype=np.float64).astype(np.float32), deviation.astype(np.float32)


def check(inputs: np.ndarray) -> None:
    if inputs.dtype.kind not in "buif" or not np.isfinite(inputs).all():
        raise LabError("A row must hold finite numbers, with its categories one-hot.")


def augment(dataset: Dataset, inputs: Tensor, full: bool, generator: Generator) -> Tensor:
    return inputs


def read(dataset: Dataset, path: Path) -> Iterator[tuple[str, Reader]]:
    """A row a line. A file that cannot be read at all gives one refusal."""
    from mlp_core.data.sources.tables import rows, sheet  # they import this module

    try:
        readers = rows.row_readers(dataset, sheet.open_sheet(path, rows.column_names(dataset)))
    except LabError as error:
        yield "", rows.refusal(str(error))
    else:
        yield from ((f":{line}", reader) for line, reader in readers.items())


def _with_usual(column: Column, cells: np.ndarray) -> Column:
    known = cells[~np.isnan(cells)]
    if not len(known):
        return column
    usual = np.bincount(known.astype(int)).argmax() if column.categories else np.median(known)
    return msgspec.structs.replace(column, usual=float(usual))
