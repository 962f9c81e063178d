"""A user's file as named columns of cells."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from mlp_core.data.tables import formats
from mlp_core.data.tables.cells import Cells
from mlp_core.data.tables.layout import NO_NUMBERS, Lines, find_table
from mlp_core.data.tables.limits import check_bytes, check_size
from mlp_core.data.tables.numbers import parse_number
from mlp_core.data.tables.reading import as_text
from mlp_core.data.tables.records import arff_records, decode, find_separator, read_records
from mlp_core.data.tables.words import column_names, heading, place_of
from mlp_core.errors import LabError

NAMES_LISTED = 12


class Choices(NamedTuple):
    """What a file may leave open. None leaves it to a guess."""

    page: str | None = None  # a workbook's sheet, or a file in a ZIP
    named: bool | None = None  # the first row holds the columns' names
    decimal_comma: bool | None = None


GUESSES = Choices()


@dataclass(frozen=True, eq=False)
class Sheet:
    columns: list[Cells]
    lines: Sequence[int]  # where each row starts in the file
    separator: str  # empty if it was no text file
    mark_in_doubt: bool  # no cell shows whether the decimal mark is a point or a comma
    notes: list[str] = field(default_factory=list)
    extras: Lines = field(default_factory=list)  # as in Layout
    ragged: Lines = field(default_factory=list)
    pages: formats.Pages = field(default_factory=formats.Pages)
    named: bool = True
    names_in_doubt: bool = False

    @cached_property
    def names(self) -> list[str]:
        return [cells.name for cells in self.columns]

    @property
    def unread(self) -> Lines:
        """Lines that may have been meant for rows."""
        return self.ragged + [(line, why) for line, why in self.extras if why == NO_NUMBERS]

    def find(self, name: str) -> Cells | None:
        place = place_of(name, self.names)
        return None if place is None else self.columns[place]

    def doubt(self, cells: Cells) -> str:
        """A number of this column that may be a thousand times larger or smaller."""
        return cells.style.two_ways if self.mark_in_doubt and not cells.style.leaning else ""


def read_sheet(content: bytes, expected: Collection[str] = (), chosen: Choices = GUESSES) -> Sheet:
    """`expected` has names that the columns are known to have."""
    content, pages = formats.unpack(content, chosen.page)
    check_bytes(len(content))
    notes, separator, named = list[str](), "", chosen.named
    if content.startswith(formats.PARQUET):
        columns = formats.parquet_columns(content)
        return replace(sheet_of(list(columns), columns.values()), pages=pages)
    if formats.is_workbook(content):
        records, sheets = formats.workbook_records(content, None if pages.names else chosen.page)
        pages = pages if pages.names else sheets
    else:
        text, notes = decode(content)
        if declared := arff_records(text):
            records, named = declared, True
        else:
            separator = find_separator(text)
            records = read_records(
                text, "\t" if (len(expected), separator) == (1, " ") else separator
            )
    header, rows, extras, ragged, is_plain = find_table(records, expected, named)
    check_size(len(rows), len(header))
    cells = [row.cells for row in rows]
    texts = (map(itemgetter(place), cells) for place in range(len(header)))
    sheet = _sheet(header, texts, [row.line for row in rows], separator, chosen.decimal_comma)
    if len(pages.names) > 1:
        notes.append(f"Of {listed(list(pages.names))}, this is {pages.chosen!r}.")
    if not any(header):
        notes.append("The first row is taken for values, so the columns are numbered.")
    elif named is None and not is_plain and sum(name[:1].isdigit() for name in header) > 1:
        notes.append("The first row is taken for names, though it holds numbers.")
    sheet = replace(sheet, notes=notes, extras=extras, ragged=ragged, pages=pages)
    in_doubt = not is_plain and (named is None or chosen.named is not None)
    return replace(sheet, named=any(header), names_in_doubt=in_doubt)


def sheet_of(header: list[str], columns: Iterable[Iterable[object]]) -> Sheet:
    """From cells that are already apart, and may be numbers. Its lines count the rows from 1."""
    texts = [list(map(as_text, column)) for column in columns]
    if len(lengths := set(map(len, texts))) != 1 or not texts[0]:
        raise LabError("A table needs rows, and as many cells in each column.")
    return _sheet(header, texts, range(1, lengths.pop() + 1), "", None)


def listed(names: list[str]) -> str:
    more = len(names) - NAMES_LISTED
    return ", ".join(map(repr, names[:NAMES_LISTED])) + f" and {more:,} more" * (more > 0)


def _sheet(
    header: list[str],
    texts: Iterable[Iterable[str]],
    lines: Sequence[int],
    separator: str,
    comma: bool | None,
) -> Sheet:
    every = zip(header, map(Cells, column_names(header), texts, header), strict=True)
    columns = [cells for title, cells in every if cells.filled or heading(title)[0]]
    numeric = [cells for cells in columns if 2 * cells.style.rows > cells.filled]
    # One 12,5 settles what 1,234 means.
    settled = {cells.style.leaning > 0 for cells in numeric if cells.style.leaning}
    if comma is None:
        comma = min(settled) if len(settled) == 1 else _guess_comma(numeric, separator)
    for cells in columns:
        cells.decimal_comma = cells.style.leaning > 0 if cells.style.leaning else comma
    return Sheet(columns, lines, separator, len(settled) != 1)


def _guess_comma(columns: list[Cells], separator: str) -> bool:
    for cells in columns:
        if "." in cells.style.two_ways:  # 2.952 beside 950 is more likely thousands
            whole = [parse_number(text)[0] for text in cells.written if "." not in text]
            return bool(whole) and bool(100 <= np.median(np.abs(whole)) < 1000)
    return separator == ";"  # which separates the cells where the comma is taken
