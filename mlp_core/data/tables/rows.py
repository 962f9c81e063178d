"""A sheet's rows, read as a model's table was."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np

from mlp_core.data.description import Column, Dataset
from mlp_core.data.tables.cells import Cells, Read
from mlp_core.data.tables.reading import NO_VALUE, as_text, is_empty, spellings
from mlp_core.data.tables.sheet import Sheet, listed
from mlp_core.data.tables.words import GAPS, as_category, spelling_key
from mlp_core.errors import LabError


def read_rows(columns: Sequence[Column], sheet: Sheet) -> Read:
    """As a collection stores them. Columns are matched by name, and others are ignored."""
    found = [sheet.find(column.name) for column in columns]
    if missing := [column.name for column, cells in zip(columns, found, strict=True) if not cells]:
        raise LabError(f"The model needs columns that the table lacks: {listed(missing)}.")
    stored, faults = np.empty((len(sheet.lines), len(columns))), dict[int, str]()
    comma = _other_mark(columns, sheet)
    for place, (column, cells) in enumerate(zip(columns, filter(None, found), strict=True)):
        stored[:, place], bad = cells.read(_as_written_here(column, cells, sheet, comma))
        faults = bad | faults
    empty = np.flatnonzero(is_empty(columns, stored)).tolist()
    return Read(stored, dict.fromkeys(empty, NO_VALUE) | faults)


def read_labels(dataset: Dataset, sheet: Sheet) -> list[str | None]:
    """Of each row that has one: its class, or a regression's amount."""
    cells = sheet.find(dataset.label_column)
    if not cells or any(sheet.find(column.name) is cells for column in dataset.columns):
        return [None] * len(sheet.lines)
    if dataset.task == "regress":
        comma = any(column.decimal_comma for column in dataset.columns)
        column = Column(cells.name, unit=dataset.label_unit, decimal_comma=comma)
        column = _as_written_here(column, cells, sheet, _other_mark(dataset.columns, sheet))
        amounts = cells.read(column).values.tolist()
        return [None if math.isnan(amount) else as_text(amount) for amount in amounts]

    def known(name: str) -> str | None:
        place = spellings(dataset.classes).get(spelling_key(name))
        return dataset.classes[place] if place is not None else None if name in GAPS else name

    names = [known(as_category(text)) for text in cells.texts]
    return [names[place] for place in cells.places.tolist()]


def _other_mark(columns: Sequence[Column], sheet: Sheet) -> bool | None:
    """If a text file plainly has another decimal mark than the model's had: is it a comma?"""
    for column in columns if sheet.separator else ():
        cells = None if column.categories else sheet.find(column.name)
        if cells and cells.style.leaning and cells.decimal_comma != column.decimal_comma:
            return cells.decimal_comma
    return None


def _as_written_here(column: Column, cells: Cells, sheet: Sheet, comma: bool | None) -> Column:
    """The mark is the model's, unless this table shows another."""
    if column.categories:
        return column
    if cells.style.leaning or column.unit is None:  # or the model does not know its own
        comma = cells.decimal_comma and (cells.style.leaning > 0 or not sheet.mark_in_doubt)
    doubt = sheet.doubt(cells) if column.unit is None else ""
    if doubt and ("," in doubt or sheet.separator == ";"):
        raise LabError(
            f"In {column.name!r}, {doubt} can be read in two ways. Save the column without "
            "thousands separators, or with four decimals."
        )
    return column if comma is None else msgspec.structs.replace(column, decimal_comma=comma)
