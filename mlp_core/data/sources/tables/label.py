"""The column to predict."""

import numpy as np

from mlp_core.data.description import MAX_CLASSES
from mlp_core.data.sources.tables.cells import Cells
from mlp_core.data.sources.tables.roles import different, is_numeric, understand
from mlp_core.data.sources.tables.sheet import Sheet, listed
from mlp_core.errors import LabError

USUAL_NAMES = ("label", "class", "target")
MOST_GRADES = 20  # more different numbers than this are a measurement, unless they number classes
ROWS_A_VALUE = 5  # with fewer, a column can match the label by chance


def choose_label(sheet: Sheet, name: str | None) -> Cells:
    if name is None:
        if label := obvious_label(sheet):
            return label
        raise LabError(f"Name the column to predict with --label. {suggestions(sheet)}")
    if not (label := sheet.find(name)):
        names = listed([cells.name for cells in sheet.columns])
        raise LabError(f"There is no column {name!r}. The columns are {names}.")
    if why := unfit(label):
        raise LabError(f"{why} {suggestions(sheet)}")
    return label


def candidates(sheet: Sheet) -> list[Cells]:
    return [
        cells
        for cells in sheet.columns
        if not unfit(cells) and (cells.mark == "label" or understand(cells).role != "left out")
    ]


def obvious_label(sheet: Sheet) -> Cells | None:
    """The one that is marked, or is named like a label, or the only one that could be."""
    fit = candidates(sheet)
    marked = [cells for cells in sheet.columns if cells.mark == "label"]
    named = [cells for cells in sheet.columns if cells.name.casefold() in USUAL_NAMES]
    likely = marked or named or fit
    return likely[0] if len(likely) == 1 and likely[0] in fit else None


def suggestions(sheet: Sheet) -> str:
    names = [cells.name for cells in candidates(sheet)]
    return f"These could be the label: {listed(names)}." if names else "No column holds classes."


def unfit(cells: Cells) -> str:
    """Why it cannot be the label; empty if it can."""
    count = different(cells)
    if count < 2:
        return f"{cells.name!r} has {'one value' if count else 'no values'}, and a label needs two."
    if cells.mark != "label" and _is_continuous(cells, count):
        return (
            f"{cells.name!r} is a continuous measurement, with {count:,} different numbers. "
            "These networks choose between classes, and do not predict amounts. Add a column "
            "that sorts the amounts into groups, such as low, middle and high, and predict that."
        )
    if count > MAX_CLASSES:
        return f"{cells.name!r} has {count:,} values, and there may be {MAX_CLASSES} classes."
    if cells.mark != "label" and count == cells.filled:
        return f"{cells.name!r} is different in every row, and a class needs several."
    return ""


def gives_away(values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether each value, in many rows, goes with a single class."""
    known = ~np.isnan(values)
    kinds, places = np.unique(values[known], return_inverse=True)
    if known.mean() < 0.5 or not 1 < len(kinds) <= known.sum() / ROWS_A_VALUE:
        return False
    pairs = np.unique(places * MAX_CLASSES + labels[known])
    return len(pairs) == len(kinds) and len(np.unique(labels[known])) > 1


def _is_continuous(cells: Cells, count: int) -> bool:
    if not is_numeric(cells):
        return False
    known = cells.numbers[np.isfinite(cells.numbers)]
    if (known % 1 != 0).any():
        return count > min(MOST_GRADES, len(known) / 2)
    return count > MOST_GRADES and not (known.min() in (0, 1) and known.max() <= MAX_CLASSES)
