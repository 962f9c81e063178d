"""Tables: numbers are standardised, categories are one-hot, and gaps are filled.

A collection stores a row as one float64 a column: the number, a category's place, or NaN for a gap.
`data/tables` reads the cells.
"""

from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from mlp_core.data.description import Column, Dataset
from mlp_core.data.kinds import Reader
from mlp_core.data.tables import frames
from mlp_core.data.tables.formats import read_file
from mlp_core.data.tables.reading import encode_rows
from mlp_core.data.tables.rows import read_labels, read_rows
from mlp_core.data.tables.sheet import Sheet, read_sheet, sheet_of
from mlp_core.data.tables.words import column_names
from mlp_core.errors import LabError

LEAST_DEVIATION = 1e-30  # dividing by less could overflow a float32
FAR_FROM_ZERO = 10_000  # deviations; float32 would round such numbers by a thousandth of one


def shape_of(dataset: Dataset) -> tuple[int, ...]:
    return (len(input_names(dataset)),)


def expects(dataset: Dataset) -> list[str]:
    lines = ["A row is these columns in turn, not standardised:"]
    for column in dataset.columns:
        if column.categories:
            lines.append(f"  {column.name!r}: a 1 or a 0 for each of {list(column.categories)!r}")
        else:
            unit = f" in {column.unit!r}" * bool(column.unit)
            less = f", less {column.offset!r}" * bool(column.offset)
            lines.append(f"  {column.name!r}: a number{unit}, or {column.usual!r} for a gap{less}")
    return lines


def fit(dataset: Dataset, stored: np.ndarray) -> Dataset:
    columns = tuple(map(_fitted, dataset.columns, stored.T))
    return msgspec.structs.replace(dataset, columns=columns, shape=shape_of(dataset))


def encode(dataset: Dataset, stored: np.ndarray) -> np.ndarray:
    return encode_rows(dataset.columns, stored)


def input_names(dataset: Dataset) -> list[str]:
    """One for each number that `encode` gives."""
    return [
        name
        for column in dataset.columns
        for name in [f"{column.name}: {category}" for category in column.categories]
        or [column.name]
    ]


def by_column(dataset: Dataset, inputs: np.ndarray) -> Iterator[tuple[Column, np.ndarray]]:
    """Each column with its part of the last axis."""
    ends = np.cumsum([len(column.categories) or 1 for column in dataset.columns])
    return zip(dataset.columns, np.split(inputs, ends[:-1], axis=-1), strict=True)


def shown(column: Column, part: np.ndarray) -> str:
    """A column's part of one input, as the table had it."""
    if column.categories:
        return column.categories[part.argmax()]
    return f"{float(part[0]) + column.offset:.{12 if column.offset else 6}g}"


def statistics(dataset: Dataset, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A category's 0 or 1 is only centred: divided by a rare one's deviation, it would be huge."""
    is_number = [
        not column.categories for column in dataset.columns for _ in column.categories or [0]
    ]
    deviation = inputs.std(axis=0, dtype=np.float64).astype(np.float32)
    deviation = np.where(is_number & (deviation > LEAST_DEVIATION), deviation, 1)
    return inputs.mean(axis=0, dtype=np.float64).astype(np.float32), deviation.astype(np.float32)


def as_inputs(dataset: Dataset, data: Any) -> np.ndarray:
    """Names decide where there are any. An array has the inputs, or the columns' cells, in turn."""
    if (given := frames.named_columns(data)) is None:
        array, names = frames.as_array(data), [column.name for column in dataset.columns]
        array = array[:, None] if array.ndim == len(names) == 1 else array
        if array.shape[1:] == dataset.shape and array.dtype != object:
            return _from_numbers(dataset, array)
        if array.ndim == 2 and set(names) <= set(numbered := column_names([""] * array.shape[1])):
            names = numbered  # it was trained on an array too, of which some may be left out
        elif array.shape[1:] == dataset.shape:
            names = input_names(dataset)
        elif array.shape[1:] != (len(names),):
            raise LabError(
                f"This model takes {dataset.noun}s shaped (N, {dataset.in_size}), not "
                f"{array.shape}. Or pass a DataFrame with its columns."
            )
        given = list(zip(names, array.T.tolist(), strict=True))
    header, columns = zip(
        *frames.with_categories(dataset.columns, given or [("", [])]), strict=True
    )
    stored, faults = read_rows(dataset.columns, sheet_of(list(header), columns))
    if faults:
        raise LabError(f"Row {min(faults)}, counting from 0: {faults[min(faults)]}")
    return encode(dataset, stored)


def read(dataset: Dataset, path: Path) -> Iterator[tuple[str, Reader]]:
    """A row a line. A file that cannot be read at all gives one refusal."""
    try:
        readers = row_readers(dataset, read_file(path))
    except LabError as error:
        yield "", partial(_refuse, str(error))
    else:
        yield from ((f":{line}", reader) for line, reader in readers.items())


@lru_cache(maxsize=1)
def sheet_for(names: tuple[str, ...], content: bytes) -> Sheet:
    """A file with these columns. The page and each model ask for it in turn, and share one."""
    return read_sheet(content, names)


def row_readers(dataset: Dataset, content: bytes) -> dict[int, Reader]:
    """For each row of a file, by its line number."""
    sheet = sheet_for(tuple(column.name for column in dataset.columns), content)
    stored, faults = read_rows(dataset.columns, sheet)
    inputs, labels = encode(dataset, stored), read_labels(dataset, sheet)

    def read_row(row: int) -> tuple[np.ndarray, str | None]:
        return _refuse(faults[row]) if row in faults else (inputs[row], labels[row])

    readers: dict[int, Reader] = {n: partial(read_row, row) for row, n in enumerate(sheet.lines)}
    readers |= {n: partial(_refuse, f"The line cannot be read: {why}.") for n, why in sheet.unread}
    return dict(sorted(readers.items()))


def _refuse(message: str) -> tuple[np.ndarray, str | None]:
    raise LabError(message)


def _fitted(column: Column, cells: np.ndarray) -> Column:
    known = cells[~np.isnan(cells)]
    if not len(known):
        return column
    if column.categories:
        return msgspec.structs.replace(column, usual=float(np.bincount(known.astype(int)).argmax()))
    usual = float(np.median(known))
    is_far = 0 < FAR_FROM_ZERO * known.std() < abs(usual)
    return msgspec.structs.replace(column, usual=usual, offset=usual if is_far else 0.0)


def _from_numbers(dataset: Dataset, array: np.ndarray) -> np.ndarray:
    """They may be as in the table, or be what `encode` gave: an offset is far from both."""
    if not np.isfinite(array).all() or any(c.offset or c.gaps for c in dataset.columns):
        array = array.astype(np.float64)
        for column, part in by_column(dataset, array):
            if not column.categories:
                codes = [gap for gap in column.gaps if not isinstance(gap, str)]
                part[np.isnan(part) | np.isin(part, codes)] = column.usual
                part[np.abs(part - column.offset) < np.abs(part)] -= column.offset
    if not np.isfinite(array).all():
        raise LabError("A row must hold finite numbers, with its categories one-hot.")
    return array
