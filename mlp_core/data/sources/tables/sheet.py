"""A user's file as named columns of cells."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from mlp_core.data.description import MAX_LABEL_LENGTH
from mlp_core.data.sources.tables.cells import Cells
from mlp_core.data.sources.tables.layout import find_table, name_and_mark
from mlp_core.data.sources.tables.limits import MAX_FILE_MB
from mlp_core.data.sources.tables.records import HOW_TO_SAVE, check_rows, read_records
from mlp_core.data.sources.tables.words import as_name
from mlp_core.errors import LabError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
NAMES_LISTED = 12


@dataclass(frozen=True, eq=False)
class Sheet:
    columns: list[Cells]
    lines: list[int]  # where each row starts in the file
    notes: list[str]
    extras: list[tuple[int, str]]  # as in Layout
    ragged: list[tuple[int, str]]
    mark_in_doubt: bool  # nothing shows whether the decimal mark is a point or a comma

    def find(self, name: str) -> Cells | None:
        """Capitals matter only where they tell two columns apart."""
        exact = [cells for cells in self.columns if cells.name == name]
        alike = [c for c in self.columns if c.name.casefold() == as_name(name.strip()).casefold()]
        return next(iter(exact + alike), None)

    def doubt(self, cells: Cells) -> tuple[str, float] | None:
        """A number that may be a thousand times larger or smaller, and what it is taken for."""
        return cells.two_readings if self.mark_in_doubt else None


def open_sheet(path: Path, expected: Collection[str] = ()) -> Sheet:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_MB * 2**20 + 1)
    except OSError as error:
        raise LabError(f"The file cannot be opened: {error.strerror}.") from error
    return read_sheet(path.name, content, expected)


def read_sheet(file_name: str, content: bytes, expected: Collection[str] = ()) -> Sheet:
    if file_name.lower().endswith(WORKBOOKS):
        raise LabError(f"This is a workbook, and MLP Lab reads CSV files. {HOW_TO_SAVE}")
    records, separator, notes = read_records(content)
    header, rows, extras, ragged = find_table(records, expected)
    check_rows(len(rows))
    columns: dict[str, Cells] = {}
    for place, (name, mark) in enumerate(map(name_and_mark, header)):
        cells = Cells(_unused(name, place, columns), mark, (row.cells[place] for row in rows))
        if name or cells.filled:
            columns[cells.name] = cells
    comma, in_doubt = _decimal_mark(list(columns.values()), separator)
    for cells in columns.values():
        cells.decimal_comma = comma
    lines = [row.line for row in rows]
    return Sheet(list(columns.values()), lines, notes, extras, ragged, in_doubt)


def listed(names: list[str]) -> str:
    more = len(names) - NAMES_LISTED
    return ", ".join(map(repr, names[:NAMES_LISTED])) + f" and {more:,} more" * (more > 0)


def _unused(name: str, place: int, taken: Collection[str]) -> str:
    name = name or f"unnamed {place + 1}"
    numbered = (f"{name[: MAX_LABEL_LENGTH - 8].strip()} ({n})" for n in count(2))
    return name if name not in taken else next(n for n in numbered if n not in taken)


def _decimal_mark(columns: list[Cells], separator: str) -> tuple[bool, bool]:
    """Whether it is a comma, and whether that is in doubt. One 12,5 settles what 1,234 means."""
    numeric = [c for c in columns if 2 * c.counts[c.readings.is_number].sum() > c.filled]
    settled = {cells.readings.leaning > 0 for cells in numeric if cells.readings.leaning}
    if len(settled) == 1:
        return settled.pop(), False
    has_commas = any("," in text for cells in numeric for text in cells.texts)
    # Semicolons separate the cells where the comma is taken.
    return separator == ";" and has_commas, separator == ";" or has_commas
