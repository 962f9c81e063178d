"""Find the table in a file: its row of names among titles and units, and its totals."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from mlp_core.data.sources.tables.numbers import is_number
from mlp_core.data.sources.tables.records import SAMPLE, Record
from mlp_core.data.sources.tables.words import GAPS, GAPS_AMONG_NUMBERS, as_name
from mlp_core.errors import LabError

MARKED = re.compile(r"(.*?) ?\[(label|number|category|left out)\]", re.IGNORECASE | re.DOTALL)
TOTAL = re.compile(
    r"(grand )?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|average|mean|итого|合计|合計):?",
    re.IGNORECASE,
)
FOOT = 5  # the last records, among which totals are looked for
MOST_RAGGED = 0.1  # of the records
NO_NUMBERS = "it holds units or more names, and no numbers"


class Layout(NamedTuple):
    header: list[str]
    rows: list[Record]  # each has at least as many cells as the header
    extras: list[tuple[int, str]]  # the lines that are no data, and what they are
    ragged: list[tuple[int, str]]  # the lines whose cells do not fit the header, and why


def find_table(records: list[Record], expected: Collection[str]) -> Layout:
    """`expected` has names that the columns are known to have."""
    top = _header_place(records[:SAMPLE], expected)
    header, body = records[top], records[top + 1 :]
    extras = [(record.line, "it is above the column names") for record in records[:top]]
    if len(body) > 2 and _is_heading(body[0], body[1:SAMPLE], header):
        names = _filled(header)
        if len(set(names)) < len(_filled(body[0])) or body[0].line > header.line + 1:
            extras.append((header.line, "it is above the column names"))
            header = body[0]
        else:
            extras.append((body[0].line, NO_NUMBERS))
        body = body[1:]
    width, rows, ragged = len(header.cells), [], []
    needed = max(place for place, cell in enumerate(header.cells) if cell.strip()) + 1
    totals = {record.line for record in body[-FOOT:] if _is_total(record, body)}
    for record in body:
        if record.line in totals:
            extras.append((record.line, "it is a row of totals"))
        elif record.cells == header.cells:
            extras.append((record.line, "it repeats the column names"))
        elif len(record.cells) < needed or any(map(str.strip, record.cells[width:])):
            count = f"{len(record.cells)} cell{'s' * (len(record.cells) > 1)}"
            ragged.append((record.line, f"it has {count}, and there are {needed} column names"))
        else:
            record.cells.extend([""] * (width - len(record.cells)))
            rows.append(record)
    if len(ragged) > max(FOOT, MOST_RAGGED * len(body)) or (ragged and not rows):
        raise LabError(
            f"{len(ragged):,} lines do not fit the column names. The first is line "
            f"{ragged[0][0]:,}: {ragged[0][1]}. Every column needs a name, and a cell that holds "
            "the separator, as 12,5 may, needs quotation marks around it."
        )
    if not rows:
        raise LabError("The file has column names, but no rows below them.")
    return Layout(header.cells, rows, extras, ragged)


def name_and_mark(cell: str) -> tuple[str, str]:
    marked = MARKED.fullmatch(cell := cell.strip())
    return (as_name(marked[1]), marked[2].lower()) if marked else (as_name(cell), "")


def _header_place(records: list[Record], expected: Collection[str]) -> int:
    """The first record that names every column, or else the first that names most of them."""
    known = {name.casefold() for name in expected}
    for place, record in enumerate(records):
        named = [name_and_mark(cell) for cell in record.cells]
        recognised = sum(name.casefold() in known for name, _ in named)
        if recognised > len(known) / 2 or any(mark == "label" for _, mark in named):
            return place
    width = Counter(len(record.cells) for record in reversed(records)).most_common(1)[0][0]
    regular = [record.cells for record in records if len(record.cells) == width]
    used = {place for cells in regular for place, cell in enumerate(cells) if cell.strip()}
    filled = [{p for p, cell in enumerate(record.cells) if cell.strip()} for record in records]
    # pandas and R leave the column of row numbers without a name.
    complete = [place for place, has in enumerate(filled) if has >= used - {0}]
    mostly = [place for place, has in enumerate(filled) if len(has) > len(used) / 2]
    for place in complete[:1] + mostly[:1]:
        if not _is_data(records[place], records[place + 1 :]):
            return place
    raise LabError(
        f"Line {records[min(mostly, default=0)].line} holds values, where the names of the "
        "columns should be. Add a first row that names every column."
    )


def _is_data(record: Record, below: list[Record]) -> bool:
    """Whether its cells are like those below them: numbers, or words that come again."""
    over_numbers = [record.cells[place] for place in _number_columns(record, below)]
    if any(map(_is_word, over_numbers)):
        return False
    again = _come_again(record, below)
    return 2 * sum(again) >= len(again)


def _come_again(record: Record, below: list[Record]) -> list[bool]:
    """For each of its words, whether the same column has it further down."""
    words = [(place, cell) for place, cell in enumerate(record.cells) if _is_word(cell)]
    return [any(other.cells[p : p + 1] == [cell] for other in below) for p, cell in words]


def _is_heading(record: Record, below: list[Record], header: Record) -> bool:
    """Whether it has words of its own, and no number, where the records below have numbers."""
    marked = {place for place, cell in enumerate(header.cells) if name_and_mark(cell)[1]}
    cells = [record.cells[p] for p in _number_columns(record, below) if p not in marked]
    words = sum(_is_word(cell) and not cell.strip()[0].isdigit() for cell in cells)
    return bool(words) and not any(map(is_number, cells)) and not any(_come_again(record, below))


def _is_total(record: Record, body: list[Record]) -> bool:
    place, word = next((p, cell) for p, cell in enumerate(record.cells) if cell.strip())
    if not TOTAL.fullmatch(word.strip()):
        return False
    return sum(other.cells[place : place + 1] == [word] for other in body) == 1  # or a category


def _number_columns(record: Record, below: list[Record]) -> list[int]:
    def holds_numbers(place: int) -> bool:
        cells = [cell for other in below for cell in other.cells[place : place + 1]]
        return sum(map(is_number, cells)) > 4 * sum(map(_is_word, cells))

    return [place for place in range(len(record.cells)) if holds_numbers(place)]


def _is_word(cell: str) -> bool:
    cell = cell.strip()
    return not (cell in GAPS or cell.lower() in GAPS_AMONG_NUMBERS or is_number(cell))


def _filled(record: Record) -> list[str]:
    return [cell for cell in record.cells if cell.strip()]
