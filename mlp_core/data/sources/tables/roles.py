"""What each column is to a network: a number, a category or nothing, and why."""

import re
from typing import Literal, NamedTuple, cast, get_args

import numpy as np

from mlp_core.data.sources.tables.cells import Cells
from mlp_core.data.sources.tables.limits import MAX_CATEGORIES

Role = Literal["number", "category", "left out"]
ROLES: tuple[Role, ...] = get_args(Role)

MOSTLY = 0.8
FEW = 10  # different values: so few are categories if they come again at all
WORDY = 3  # words a cell, on average
SHORTEST_COUNT = 10  # rows that must count up before that is taken for numbering
MOST_ROUNDS = 3  # numbering may start again. What starts again more often is an hour or a month
SPREADSHEET_DAYS = (20_000, 60_000)  # 1954 to 2064, as a spreadsheet stores dates

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^(index|row|nr\.?|no\.|#)$)|[a-z]I[Dd]$")
_TEXT_NAME = re.compile(r"(comment|note|remark|description)s?", re.IGNORECASE)
_DATE_NAME = re.compile(r"(^|[\W_])(date|datum|fecha)($|[\W_])", re.IGNORECASE)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?|\d\d?\.?[- ]{_MONTH}[- ]\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}})(,?[ T]\d\d?:\d\d.*)?|\d\d?:\d\d(:\d\d)?( ?[ap]m)?",
    re.IGNORECASE,
)


class Understood(NamedTuple):
    role: Role
    reason: str


def understand(cells: Cells) -> Understood:
    if cells.mark in possible_roles(cells):
        return Understood(cast(Role, cells.mark), "its name says so")
    if not cells.filled:
        return Understood("left out", "it is empty")
    if len(cells.texts) == 2:
        gaps = "every row" if cells.filled == len(cells.places) else "every row that has one"
        return Understood("left out", f"{gaps} has the same value")
    if _is_dates(cells):
        return Understood("left out", "it holds dates or times")
    if _ID_NAME.search(cells.name):
        return Understood("left out", "by its name it is an identifier")
    return _of_numbers(cells) if is_numeric(cells) else _of_text(cells)


def possible_roles(cells: Cells) -> list[Role]:
    can = (cells.number_count > 0, 0 < different(cells) <= MAX_CATEGORIES, True)
    return [role for role, possible in zip(ROLES, can, strict=True) if possible]


def different(cells: Cells) -> int:
    """How many categories it has. Of very many texts, the spellings are not compared."""
    return len(cells.categories if len(cells.texts) < 10 * MAX_CATEGORIES else cells.texts[1:])


def is_numeric(cells: Cells) -> bool:
    """A few stray words do not make categories of numbers, but 1, 2, 3 and "more" are some."""
    numbers, words = cells.number_count, len(cells.unreadable)
    if words and different(cells) <= min(FEW, cells.filled / 2):
        return False
    return numbers > 0 and numbers >= MOSTLY * (numbers + words)


def _of_numbers(cells: Cells) -> Understood:
    known = cells.numbers[np.isfinite(cells.numbers)]
    if known.min() == known.max():
        return Understood("left out", "every number in it is the same")
    if (known % 1 == 0).all() and len(known) >= SHORTEST_COUNT:
        values = len(np.unique(known))
        counts_up = (np.diff(known) == 1).mean() > MOSTLY and len(known) <= MOST_ROUNDS * values
        shuffled = values == len(known) == known.max() - known.min() + 1
        if counts_up or shuffled:
            return Understood("left out", "it numbers the rows, like an identifier")
    unit = f" {cells.readings.unit}".rstrip()
    return Understood("number", f"from {known.min():,.6g} to {known.max():,.6g}{unit}")


def _of_text(cells: Cells) -> Understood:
    count = different(cells)
    if count < 2:
        return Understood("left out", "every row that has one has the same value")
    rarely_again = count > max(FEW, cells.filled / 2) or count == cells.filled > FEW / 2
    if _TEXT_NAME.fullmatch(cells.name):
        return Understood("left out", "by its name it is free text")
    if not rarely_again and count <= MAX_CATEGORIES:
        return Understood("category", f"{count} different values")
    if cells.number_count > cells.filled / 4 and len(cells.unreadable):
        odd = cells.text(cells.unreadable[0])[:40]
        return Understood("left out", f"it mixes numbers with text or other units, such as {odd!r}")
    if np.mean([len(text.split()) for text in cells.texts[1:]]) > WORDY:
        return Understood("left out", "it is free text")
    if rarely_again:
        return Understood("left out", "most rows have a value of their own, like an identifier")
    return Understood("left out", f"it has {count:,} categories, and the limit is {MAX_CATEGORIES}")


def _is_dates(cells: Cells) -> bool:
    if _DATE_NAME.search(cells.name) and cells.number_count:
        first, last = SPREADSHEET_DAYS
        return bool(first < np.nanmin(cells.numbers) and np.nanmax(cells.numbers) < last)
    some = cells.texts[1:101]
    return sum(bool(_DATE.fullmatch(text)) for text in some) >= MOSTLY * len(some)
