"""The column to predict, and whether it holds classes or amounts."""

import re
from typing import NamedTuple

import numpy as np

from mlp_core.data.description import MAX_CLASSES, TaskName
from mlp_core.data.sources.tables.roles import different, guess_role, is_numeric
from mlp_core.data.tables.cells import Cells
from mlp_core.data.tables.sheet import Sheet, listed
from mlp_core.data.tables.words import heading, place_of
from mlp_core.errors import LabError

USUAL_NAMES = ("label", "class", "target")
MOST_GRADES = 20  # more different numbers than this are amounts, unless they number classes
EVEN = 5  # numbered classes differ in size by less than this factor; counts have a thin tail
ROWS_A_VALUE = 5  # with fewer, a column can match the label by chance
FEWEST_TO_SORT = 30  # rows; fewer can be sorted by class by chance
SAME_ORDER = 0.999  # a rank correlation


class Label(NamedTuple):
    cells: Cells
    task: TaskName


def choose_label(sheet: Sheet, name: str | None, task: TaskName | None = None) -> Label:
    if name is None:
        if not (cells := obvious_label(sheet, task)):
            raise LabError(f"Name the column to predict with --label. {suggestions(sheet)}")
    else:
        cells = sheet.columns[label_place(sheet.names, name)]
    task = task or likely_task(cells)
    if why := unfit(cells, task):
        raise LabError(f"{why} {suggestions(sheet)}")
    return Label(cells, task)


def label_place(names: list[str], asked: str) -> int:
    """By its name or, where no column has that name, as first, last or a number from 1."""
    if (place := place_of(heading(asked)[0], names)) is not None:
        return place
    places = {str(number): number - 1 for number in range(1, len(names) + 1)}
    places |= {"first": 0, "last": len(names) - 1}
    if not names or asked.strip().lower() not in places:
        raise LabError(f"There is no column {asked!r}. The columns are {listed(names)}.")
    return places[asked.strip().lower()]


def likely_task(cells: Cells) -> TaskName:
    count = different(cells)
    if cells.mark == "amount":
        return "regress"
    if not is_numeric(cells) or (cells.mark in ("label", "category") and count <= MAX_CLASSES):
        return "classify"
    known = cells.known
    if count > max(2, len(known) / 2) or (count > 2 and cells.style.unit):
        return "regress"
    if count <= MOST_GRADES:
        return "classify"
    sizes = np.unique(known, return_counts=True)[1]
    numbered = (known % 1 == 0).all() and known.min() in (0, 1) and known.max() <= MAX_CLASSES
    named = re.search(r"(?i)label|class|categor|type|species", cells.name)
    return "classify" if numbered and (named or sizes.max() < EVEN * sizes.min()) else "regress"


def candidates(sheet: Sheet) -> list[Cells]:
    return [
        cells
        for cells in sheet.columns
        if not unfit(cells, likely_task(cells)) and guess_role(cells).role != "left out"
    ]


def obvious_label(sheet: Sheet, task: TaskName | None = None) -> Cells | None:
    """The one that is marked, or is named like a label, or the only one of classes."""
    marked = [cells for cells in sheet.columns if cells.mark in ("label", "amount")]
    named = [cells for cells in sheet.columns if cells.name.casefold() in USUAL_NAMES]
    likely = marked or named
    if not likely and (sheet.named or task):
        likely = [c for c in candidates(sheet) if likely_task(c) == (task or "classify")]
    elif not likely:  # without names, one of classes among amounts may well be an input
        likely = [c for c in sheet.columns[-1:] if likely_task(c) == "classify"]
    fit = len(likely) == 1 and not unfit(likely[0], task or likely_task(likely[0]))
    return likely[0] if fit else None


def suggestions(sheet: Sheet) -> str:
    fit = sorted(candidates(sheet), key=likely_task)  # classes first
    names = listed([cells.name for cells in fit])
    return f"These could be the label: {names}." if fit else "No column holds classes or amounts."


def unfit(cells: Cells, task: TaskName) -> str:
    """Why it cannot be the label; empty if it can."""
    count = len(np.unique(cells.known)) if task == "regress" else len(class_texts(cells))
    if task == "regress" and len(cells.known) <= cells.filled / 2:
        return f"{cells.name!r} does not hold numbers, and a regression predicts an amount."
    if task == "classify" and count < 10 * MAX_CLASSES:
        count = len(cells.categories(class_texts(cells)))
    if count < 2:
        return f"{cells.name!r} has {'one value' if count else 'no values'}, and a label needs two."
    if task == "classify" and count > MAX_CLASSES:
        return f"{cells.name!r} has {count:,} values, and there may be {MAX_CLASSES} classes."
    if task == "classify" and cells.mark != "label" and count == len(cells.places):
        return f"{cells.name!r} is different in every row, and a class needs several."
    return ""


def class_texts(cells: Cells) -> list[str]:
    """A gap is no class. But among codes such as EU and APAC, NA is one of them."""
    is_code = re.compile(r"(?!(YES|NO|TRUE|FALSE|HIGH|LOW)$)[A-Z]{2,5}").fullmatch
    among_codes = "NA" in cells.texts and cells.written and all(map(is_code, cells.written))
    return [*cells.written, "NA"] if among_codes else cells.written


def gives_away(values: np.ndarray, labels: np.ndarray, task: TaskName) -> bool:
    """Whether the label can be read off this one column."""
    known = ~np.isnan(values)
    order = np.argsort(values[known])
    values, labels = values[known][order], labels[known][order]
    if known.mean() < 0.5 or values[0] == values[-1] or not np.ptp(labels):
        return False
    changes, steps = np.diff(labels) != 0, np.diff(values) != 0
    if steps.sum() < len(values) / ROWS_A_VALUE and not (changes & ~steps).any():
        return True
    if len(values) < FEWEST_TO_SORT:
        return False
    if task == "classify":  # each class has a range of its own
        return bool(changes.sum() < len(np.unique(labels)) and not (changes & ~steps).any())
    ranks, others = (np.unique(both, return_inverse=True)[1] for both in (values, labels))
    return bool(abs(np.corrcoef(ranks, others)[0, 1]) > SAME_ORDER)
