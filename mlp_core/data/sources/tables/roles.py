"""What each column is to a network: a number, a category or nothing, and why."""

import re
from typing import Literal, NamedTuple, cast, get_args

import numpy as np

from mlp_core.data.collection import FREE
from mlp_core.data.splits import PART_NAMES
from mlp_core.data.tables.cells import Cells
from mlp_core.data.tables.limits import MAX_CATEGORIES

Role = Literal["number", "category", "left out"]
ROLES: tuple[Role, ...] = get_args(Role)

MOSTLY = 0.8
FEW = 10  # different values: so few are categories if they come again at all
WORDY = 3  # words a cell, on average
SHORTEST_COUNT = 10  # rows that must count up before that is taken for numbering
SHORTEST_RISE = 20  # rows of whole numbers, all different and in order, that are taken so too
NEARLY_ALWAYS = 0.95
GAP_CODES = {sign * (10.0**digits - 1) for sign in (1, -1) for digits in range(2, 8)} - {99}
FAR = 3  # times the range of the other numbers
MOST_ROUNDS = 3  # numbering may start again. What starts again more often is an hour or a month
SPREADSHEET_DAYS = (20_000, 60_000)  # 1954 to 2064, as a spreadsheet stores dates

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^(index|row|nr\.?|no\.|#)$)|[a-z]I[Dd]$")
_ROW_NAMES = ("unnamed 1", "__index_level_0__")  # as R and pandas write them
_SERIAL_NAME = re.compile(r"(?i:(^|[\W_])(number|num|nr|no|key|serial)\.?$)|[a-z](Number|No)$")
_TEXT_NAME = re.compile(r"(comment|note|remark|description)s?", re.IGNORECASE)
_DATE_NAME = re.compile(r"(^|[\W_])(date|datum|fecha)($|[\W_])", re.IGNORECASE)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?|\d\d?\.?[- ]{_MONTH}[- ]\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}})(,?[ T]\d\d?:\d\d.*)?|\d\d?:\d\d(:\d\d)?( ?[ap]m)?",
    re.IGNORECASE,
)


class Guess(NamedTuple):
    role: Role
    reason: str


def guess_role(cells: Cells) -> Guess:
    if cells.mark and cells.mark in possible_roles(cells):
        return Guess(cast(Role, cells.mark), "its name says so")
    if not cells.filled:
        return Guess("left out", "it is empty")
    if len(cells.texts) == 1:
        return Guess("left out", "every row has the same value")
    if len(cells.written) == 1:
        return Guess("category", "it has one value, or none")
    if given_parts(cells) is not None:
        return Guess("left out", "it says which rows are kept apart from training")
    if _is_dates(cells):
        return Guess("left out", "it holds dates or times")
    if cells.name in _ROW_NAMES and len(cells.written) == len(cells.places):
        return Guess("left out", "it names the rows, like an identifier")
    if _ID_NAME.search(cells.name) or (
        _SERIAL_NAME.search(cells.name) and len(cells.written) > max(2 * FEW, cells.filled / FEW)
    ):
        return Guess("left out", "by its name it is an identifier")
    return _of_numbers(cells) if is_numeric(cells) else _of_text(cells)


def possible_roles(cells: Cells) -> list[Role]:
    can = (len(cells.known) > 0, 0 < different(cells) <= MAX_CATEGORIES, True)
    return [role for role, possible in zip(ROLES, can, strict=True) if possible]


def different(cells: Cells) -> int:
    """How many values it has, gaps apart. Of very many texts, the spellings are not compared."""
    few = len(cells.texts) < 10 * MAX_CATEGORIES
    return len(cells.categories(cells.written) if few else cells.written)


def is_numeric(cells: Cells) -> bool:
    """A few stray words do not make categories of numbers, but 1, 2, 3 and "more" are some."""
    if not (numbers := len(cells.known)):
        return False
    words = len(cells.numbers.faults)
    if words and different(cells) <= min(FEW, cells.filled / 2):
        return False
    return numbers >= MOSTLY * (numbers + words)


def given_parts(cells: Cells) -> np.ndarray | None:
    """Of a column of train and test, the part that each row must go to."""
    words = {text.casefold() for text in cells.written[: 2 * FEW]}
    if not words <= PART_NAMES.keys() or not {FREE} < {PART_NAMES[word] for word in words}:
        return None
    return np.array([PART_NAMES.get(text.casefold(), FREE) for text in cells.texts])[cells.places]


def gap_code(cells: Cells) -> float | None:
    """A number such as -999 that stands for a gap: it is far from all the others."""
    if cells.mark or not len(known := cells.known):
        return None
    for code in {float(known.min()), float(known.max())} & GAP_CODES:
        rest = known[known != code]
        if 2 * len(rest) < len(known) or not np.ptp(rest):  # in most rows, it is an answer
            continue
        is_far = np.abs(rest - code).min() > FAR * np.ptp(rest)
        is_repeated = len(known) - len(rest) > 1
        if (is_far and (code < 0 or is_repeated)) or (code <= -999 and rest.min() >= 0):
            return code
    return None


def _of_numbers(cells: Cells) -> Guess:
    known = cells.known[cells.known != gap_code(cells)]
    if known.min() == known.max():
        return Guess("left out", "every number in it is the same")
    if (known % 1 == 0).all() and len(known) >= SHORTEST_COUNT:
        values, steps = len(np.unique(known)), np.diff(known)
        counts_up = (steps == 1).mean() > MOSTLY and len(known) <= MOST_ROUNDS * values
        shuffled = values == len(known) == known.max() - known.min() + 1
        in_order = max((steps > 0).mean(), (steps < 0).mean()) > NEARLY_ALWAYS
        rises = in_order and values == len(known) >= SHORTEST_RISE
        if counts_up or shuffled or rises:
            return Guess("left out", "it numbers the rows, like an identifier")
    unit = f" {cells.as_numbers.unit}".rstrip()
    return Guess("number", f"from {known.min():.10g} to {known.max():.10g}{unit}")


def _of_text(cells: Cells) -> Guess:
    count = different(cells)
    if count < 2 and cells.filled == len(cells.places):
        return Guess("left out", "every row has the same value")
    rarely_again = count > max(FEW, cells.filled / 2) or count == cells.filled > FEW / 2
    if _TEXT_NAME.fullmatch(cells.name):
        return Guess("left out", "by its name it is free text")
    if not rarely_again and count <= MAX_CATEGORIES:
        gaps = ", counting gaps" * (cells.filled < len(cells.places))
        return Guess("category", f"{len(cells.categories(cells.texts))} different values{gaps}")
    if len(cells.known) > cells.filled / 4 and cells.numbers.faults:
        odd = cells.text(min(cells.numbers.faults))[:40]
        return Guess("left out", f"it mixes numbers with text or other units, such as {odd!r}")
    if np.mean([len(text.split()) for text in cells.written]) > WORDY:
        return Guess("left out", "it is free text")
    if rarely_again:
        return Guess("left out", "most rows have a value of their own, like an identifier")
    return Guess("left out", f"it has {count:,} categories, and the limit is {MAX_CATEGORIES}")


def _is_dates(cells: Cells) -> bool:
    if _DATE_NAME.search(cells.name) and len(cells.known):
        first, last = SPREADSHEET_DAYS
        return bool(first < cells.known.min() and cells.known.max() < last)
    some = cells.written[:100]
    return sum(bool(_DATE.fullmatch(text)) for text in some) >= MOSTLY * len(some)
