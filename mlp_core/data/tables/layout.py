"""Find the table in a file: its row of names among comments, titles and units, and its totals."""

import math
import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from mlp_core.data.tables.limits import SAMPLE
from mlp_core.data.tables.numbers import parse_number
from mlp_core.data.tables.records import Record
from mlp_core.data.tables.words import heading, is_gap_among_numbers
from mlp_core.errors import LabError
from mlp_core.numbers import counted

TOTAL = re.compile(
    r"(grand )?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|average|mean|итого|合计|合計):?",
    re.IGNORECASE,
)
ORANGE_FLAGS = {"class", "meta", "ignore", "weight", "c", "m", "i", "w"}  # its files' third row
FOOT = 5  # the last records, among which totals are looked for
MOST_RAGGED = 0.1  # of the records
SPECTRUM = 8  # so many numbers in order are names, such as wavelengths
NO_NUMBERS = "it holds units or more names, and no numbers"
ABOVE = "it is above the column names"

Lines = list[tuple[int, str]]  # each with a remark


class Layout(NamedTuple):
    header: list[str]  # of empty names, if the file has none
    rows: list[Record]  # each has at least as many cells as the header
    extras: Lines  # those that are no data, and what they are
    ragged: Lines  # those whose cells do not fit the header, and why
    is_plain: bool  # words stand over columns of numbers, so they are surely names


def find_table(records: list[Record], expected: Collection[str], named: bool | None) -> Layout:
    """`expected` has names that the columns are known to have. `named`: is the first row names?"""
    if not records:
        raise LabError("The file is empty.")
    width = Counter(len(r.cells) for r in reversed(records[:SAMPLE])).most_common(1)[0][0]
    comments = [record for record in records if _is_comment(record, width)]
    if comments and len(comments) < len(records):
        records = [record for record in records if not _is_comment(record, width)]
    else:
        comments = []
    top, has_names = _first_row(records[:SAMPLE], expected)
    extras = [(record.line, ABOVE) for record in records[:top]]
    first, body = records[top], records[top + 1 :]
    is_plain = has_names and _has_words_over_numbers(first, body[:SAMPLE])
    if has_names if named is None else named:
        header, body = _below_headings(first, body, extras)
    else:
        header, body = [""] * width, records[top:]
        if named is None and (last := [c for c in comments if c.line == first.line - 1]):
            # NumPy writes the names as a comment.
            names = [re.sub(r"^# (?!of )", "", last[0].cells[0]), *last[0].cells[1:]]
            if len(names := names[names[0] == "#" :]) == width:
                header, comments = names, [c for c in comments if c is not last[0]]
    extras += [(record.line, "it is a comment") for record in comments]
    if _has_row_names(header, body):
        header = ["", *header]
    rows, ragged = _sort_rows(header, body, extras)
    return Layout(header, rows, extras, ragged, is_plain)


def _is_comment(record: Record, width: int) -> bool:
    first = record.cells[0]
    return first[:1] == "#" and (first[1:2] == " " or len(record.cells) != width)


def _first_row(records: list[Record], expected: Collection[str]) -> tuple[int, bool]:
    """Where the table starts, and whether with names: those of every column, or else of most."""
    known = {name.casefold() for name in expected}
    for place, record in enumerate(records):
        named = list(map(heading, record.cells))
        recognised = sum(name.casefold() in known for name, _, _ in named)
        if recognised > len(known) / 2 or any(mark in ("label", "amount") for _, mark, _ in named):
            return place, True
    width = Counter(len(record.cells) for record in reversed(records)).most_common(1)[0][0]
    regular = [record.cells for record in records if len(record.cells) == width]
    used = {place for cells in regular for place, cell in enumerate(cells) if cell.strip()}
    filled = [{p for p, cell in enumerate(record.cells) if cell.strip()} for record in records]
    # pandas and R leave the column of row numbers without a name.
    complete = [place for place, has in enumerate(filled) if has >= used - {0}]
    mostly = [place for place, has in enumerate(filled) if len(has) > len(used) / 2]
    if not (known and all(re.fullmatch(r"column \d+", name) for name in known)):
        for place in complete[:1] + mostly[:1]:
            if not _is_data(records[place], records[place + 1 :]):
                return place, True
    return min(mostly, default=0), False


def _below_headings(
    header: Record, body: list[Record], extras: Lines
) -> tuple[list[str], list[Record]]:
    """A second row of words holds the names, if the first only groups them, or else their units."""
    if len(body) < 3 or not _is_heading(body[0], body[1:SAMPLE], header):
        return list(header.cells), body
    if len(set(_filled(header))) < len(_filled(body[0])) or body[0].line > header.line + 1:
        extras.append((header.line, ABOVE))
        return list(body[0].cells), body[1:]
    extras.append((body[0].line, NO_NUMBERS))
    if set(_filled(body[1])) <= ORANGE_FLAGS:
        extras.append((body[1].line, NO_NUMBERS))
        flags = dict(enumerate(body[1].cells))
        marks = {"class": " [label]", "meta": " [left out]", "ignore": " [left out]"}
        return [c + marks.get(flags.get(p, ""), "") for p, c in enumerate(header.cells)], body[2:]
    return list(header.cells), body[1:]


def _has_row_names(header: list[str], body: list[Record]) -> bool:
    """R starts each row with a name of its own, and has no cell above them."""
    longer = [r.cells for r in body[:SAMPLE] if len(r.cells) == len(header) + 1]
    most = len(longer) > max(1, len(body[:SAMPLE]) * (1 - MOST_RAGGED))
    return most and any(c[-1] for c in longer) and len({c[0] for c in longer}) == len(longer)


def _sort_rows(header: list[str], body: list[Record], extras: Lines) -> tuple[list[Record], Lines]:
    names, width, rows, ragged = tuple(header), len(header), [], []
    needed = max((place + 1 for place, cell in enumerate(header) if cell.strip()), default=width)
    totals = {record.line for record in body[-FOOT:] if _is_total(record, body)}
    for record in body:
        line, cells = record.line, record.cells
        if line in totals:
            extras.append((line, "it is a row of totals"))
        elif cells == names and any(map(_is_word, cells)):
            extras.append((line, "it repeats the column names"))
        elif len(cells) == width:
            rows.append(record)
        elif len(cells) < needed or any(map(str.strip, cells[width:])):
            count = counted(len(cells), "cell")
            ragged.append((line, f"it has {count}, and there are {needed} column names"))
        else:
            rows.append(Record(line, cells + ("",) * (width - len(cells))))
    if len(ragged) > max(FOOT, MOST_RAGGED * len(body)) or (ragged and not rows):
        raise LabError(
            f"{len(ragged):,} lines do not fit the columns. The first is line "
            f"{ragged[0][0]:,}: {ragged[0][1]}. Every column needs a name, and a cell that holds "
            "the separator, as 12,5 may, needs quotation marks around it."
        )
    if not rows:
        raise LabError("The file has column names, but no rows below them.")
    return rows, ragged


def _is_data(record: Record, below: list[Record]) -> bool:
    """Whether its cells are like those below them: numbers, or words that come again."""
    if _has_words_over_numbers(record, below):
        return False
    again, numbers = _come_again(record, below), _numbers(record)
    if again and 2 * sum(again) >= len(again):
        return True
    if not numbers:
        return not again
    others = [_numbers(other) for other in below]
    if _run_in_order(numbers) and 5 * sum(map(_run_in_order, others)) < len(others):
        return False
    # A year over a column of prices is a name.
    spans = {p: [other[p] for other in others if p in other] or [n] for p, n in numbers.items()}
    return not again or any(
        n % 1 or min(spans[p]) <= n <= max(spans[p]) for p, n in numbers.items()
    )


def _run_in_order(numbers: dict[int, float]) -> bool:
    """As names such as 0, 1, 2 do."""
    steps = np.diff(list(numbers.values()))
    counts = len(steps) > 0 and (steps == 1).all()
    return bool(counts or (len(steps) >= SPECTRUM and ((steps > 0).all() or (steps < 0).all())))


def _has_words_over_numbers(record: Record, below: list[Record]) -> bool:
    words = (place for place, cell in enumerate(record.cells) if _is_word(cell))
    return any(_holds_numbers(place, below) for place in words)


def _come_again(record: Record, below: list[Record]) -> list[bool]:
    """For each of its words, whether the same column has it further down."""
    words = [(place, cell) for place, cell in enumerate(record.cells) if _is_word(cell)]
    return [any(other.cells[p : p + 1] == (cell,) for other in below) for p, cell in words]


def _is_heading(record: Record, below: list[Record], header: Record) -> bool:
    """Whether it has words of its own, and no number, where the records below have numbers."""
    marked = {place for place, cell in enumerate(header.cells) if heading(cell)[1]}
    cells = (c for p, c in enumerate(record.cells) if p not in marked and _holds_numbers(p, below))
    words = 0
    for cell in cells:
        if _is_number(cell):
            return False
        words += _is_word(cell) and not any(map(str.isdigit, cell.strip(" $€£¥₹(-")[:1]))
    return bool(words) and not any(_come_again(record, below))


def _is_total(record: Record, body: list[Record]) -> bool:
    place, word = next((p, cell) for p, cell in enumerate(record.cells) if cell.strip())
    if not TOTAL.fullmatch(word.strip()):
        return False
    return sum(other.cells[place : place + 1] == (word,) for other in body) == 1  # or a category


def _holds_numbers(place: int, records: list[Record]) -> bool:
    cells = [cell for record in records for cell in record.cells[place : place + 1]]
    return sum(map(_is_number, cells)) > 4 * sum(map(_is_word, cells))


def _numbers(record: Record) -> dict[int, float]:
    values = enumerate(map(_bare_value, record.cells))
    return {place: value for place, value in values if math.isfinite(value)}


def _bare_value(cell: str) -> float:
    """NaN with a unit: 2nd and 3D are names."""
    point, comma, unit = parse_number(cell.strip())
    return math.nan if unit else comma if math.isnan(point) else point


def _is_number(cell: str) -> bool:
    return not math.isnan(_bare_value(cell))


def _is_word(cell: str) -> bool:
    return not (is_gap_among_numbers(cell.strip()) or _is_number(cell))


def _filled(record: Record) -> list[str]:
    return [cell for cell in record.cells if cell.strip()]
