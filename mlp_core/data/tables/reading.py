"""From a cell to a model's input, by what the model's column says of how it was read at import."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from mlp_core.data.description import Column
from mlp_core.data.tables.numbers import LARGEST_NUMBER, TWO_WAYS, parse_number
from mlp_core.data.tables.words import (
    BLANK,
    GAPS,
    as_category,
    column_names,
    is_gap_among_numbers,
    place_of,
    spelling_key,
)

NO_VALUE = "The row has no value in any of the model's columns."


def as_text(cell: object) -> str:
    """A cell that a program or a workbook holds, as text that has only one reading."""
    if isinstance(cell, float | np.floating):
        text = "" if math.isnan(cell) else repr(float(cell)).removesuffix(".0")
        return text + "0" if TWO_WAYS.fullmatch(text) else text
    return "" if cell is None or (text := str(cell).strip()) in ("<NA>", "NaT") else text


def read_cell(column: Column, text: str) -> float:
    """The number, a category's place, or NaN for a gap."""
    return read_category(column, text) if column.categories else read_number(column, text)


def read_number(column: Column, text: str) -> float:
    if text in column.gaps or is_gap_among_numbers(text):
        return math.nan
    point, comma, unit = parse_number(text)
    usual, other = (comma, point) if column.decimal_comma else (point, comma)
    value = other if math.isnan(usual) else usual  # the column's mark settles only 1,234 and 1.234
    if not abs(value) <= LARGEST_NUMBER:
        raise ValueError(f"{column.name!r} needs a number, and has {text[:40]!r}.")
    if unit and value and column.unit not in (unit, None):
        needed = f"in {column.unit}" if column.unit else "without a unit"
        raise ValueError(f"{column.name!r} needs a number {needed}, and has {text[:40]!r}.")
    return math.nan if value in column.gaps else value + 0.0  # -0 becomes 0


def read_category(column: Column, text: str) -> float:
    name = as_category(text)
    if (place := spellings(column.categories).get(spelling_key(name))) is not None:
        return place
    if name in GAPS:  # however it is spelled here
        return next(iter(gap_places(column)), math.nan)
    known = ", ".join(map(repr, column.categories[:12])) + ", ..." * (len(column.categories) > 12)
    raise ValueError(f"{column.name!r} has {text[:40]!r}, and the model knows only {known}.")


@lru_cache(maxsize=1024)
def spellings(categories: tuple[str, ...]) -> dict[str, int]:
    return {spelling_key(name): place for place, name in enumerate(categories)}


def gap_places(column: Column) -> list[int]:
    """The categories that a gap may stand for, the likeliest first. pandas makes a gap of None."""
    names = [BLANK, *sorted(GAPS - {BLANK}), "None"]
    return [column.categories.index(name) for name in names if name in column.categories]


def is_empty(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """Which rows hold only gaps. Where a gap is a category in every column, that is an answer."""
    gaps = [[p for p, name in enumerate(c.categories) if name in GAPS] for c in columns]
    lacks = [np.isnan(v) | np.isin(v, places) for v, places in zip(rows.T, gaps, strict=True)]
    return np.all(lacks, axis=0) & (not all(gaps))


def encode_rows(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """From rows of what `read_cell` gives to inputs: gaps are filled, and categories one-hot."""
    parts = []
    for column, values in zip(columns, rows.T, strict=True):
        filled = np.where(np.isnan(values), column.usual, values)[:, None]
        one_hot = filled == np.arange(len(column.categories))
        parts.append(one_hot if column.categories else filled - column.offset)
    return np.concatenate(parts, axis=1, dtype=np.float32)


def read_row(columns: Sequence[Column], row: Mapping[Any, object]) -> np.ndarray:
    """One input, from a row's cells by column name, as csv.DictReader or pandas gives them."""
    header, cells = zip(*row.items(), strict=True)
    names, values = column_names(list(map(str, header))), []
    for column in columns:
        if (place := place_of(column.name, names)) is None:
            raise ValueError(f"The row lacks the column {column.name!r}.")
        values.append(read_cell(column, as_text(cells[place])))
    if is_empty(columns, np.array([values]))[0]:
        raise ValueError(NO_VALUE)
    return encode_rows(columns, np.array([values]))[0]
