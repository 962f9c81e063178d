"""A file's rows as inputs for a model that was trained on a table."""

import math
from functools import partial

import numpy as np

from mlp_core.data.description import Column, Dataset
from mlp_core.data.kinds import Reader
from mlp_core.data.kinds.table import encode
from mlp_core.data.sources.tables.cells import Cells
from mlp_core.data.sources.tables.layout import NO_NUMBERS
from mlp_core.data.sources.tables.sheet import Sheet, listed
from mlp_core.data.sources.tables.words import as_category, spelling_key
from mlp_core.errors import LabError


def column_names(dataset: Dataset) -> list[str]:
    return [column.name for column in dataset.columns]


def row_readers(dataset: Dataset, sheet: Sheet) -> dict[int, Reader]:
    """By line number. Columns are matched by name, and those that the model lacks are ignored."""
    found = [cells for name in column_names(dataset) if (cells := sheet.find(name))]
    if missing := [name for name in column_names(dataset) if not sheet.find(name)]:
        raise LabError(f"The model needs columns that the file lacks: {listed(missing)}.")
    stored, faults = np.empty((len(sheet.lines), len(found))), dict[int, str]()
    for place, (column, cells) in enumerate(zip(dataset.columns, found, strict=True)):
        read = _categories if column.categories else partial(_numbers, sheet)
        stored[:, place], bad = read(column, cells)
        faults = bad | faults
    label, classes = sheet.find(dataset.label_column), _by_spelling(dataset.classes)

    def read_row(row: int) -> tuple[np.ndarray, str | None]:
        if row in faults:
            raise LabError(faults[row])
        name = as_category(label.text(row)) if label and label not in found else ""
        truth = classes.get(spelling_key(name), name) or None
        return encode(dataset, stored[row : row + 1])[0], truth

    readers: dict[int, Reader] = {n: partial(read_row, row) for row, n in enumerate(sheet.lines)}
    unread = sheet.ragged + [(line, why) for line, why in sheet.extras if why == NO_NUMBERS]
    readers |= {line: refusal(f"The line cannot be read: {why}.") for line, why in unread}
    return dict(sorted(readers.items()))


def refusal(message: str) -> Reader:
    def refuse() -> tuple[np.ndarray, str | None]:
        raise LabError(message)

    return refuse


def _numbers(sheet: Sheet, column: Column, cells: Cells) -> tuple[np.ndarray, dict[int, str]]:
    if doubt := sheet.doubt(cells):
        raise LabError(
            f"In {column.name!r}, {doubt[0]} can be read in two ways. Save the column without "
            "thousands separators, or with four decimals."
        )
    return cells.numbers, {
        row: f"{column.name!r} needs a number, and has {cells.text(row)[:40]!r}."
        for row in cells.unreadable.tolist()
    }


def _categories(column: Column, cells: Cells) -> tuple[np.ndarray, dict[int, str]]:
    known = {key: column.categories.index(n) for key, n in _by_spelling(column.categories).items()}
    places = [known.get(spelling_key(as_category(text)), math.nan) for text in cells.texts]
    values, choice = np.array(places)[cells.places], listed(list(column.categories))
    return values, {
        row: f"{column.name!r} has {cells.text(row)[:40]!r}, and the model knows only {choice}."
        for row in np.flatnonzero(np.isnan(values) & (cells.places > 0)).tolist()
    }


def _by_spelling(names: tuple[str, ...]) -> dict[str, str]:
    return {spelling_key(name): name for name in names}
