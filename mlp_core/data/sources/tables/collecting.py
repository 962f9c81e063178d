"""From a sheet, a label and the roles to a collection, with what the user should know."""

from collections.abc import Mapping

import msgspec
import numpy as np

from mlp_core.data.collection import FREE, Collection
from mlp_core.data.description import MAX_IN_SIZE, Column, Dataset
from mlp_core.data.kinds.table import shape_of
from mlp_core.data.sources.imported import Imported
from mlp_core.data.sources.tables.cells import Cells
from mlp_core.data.sources.tables.label import gives_away
from mlp_core.data.sources.tables.limits import MAX_INPUT_NUMBERS
from mlp_core.data.sources.tables.roles import Role, understand
from mlp_core.data.sources.tables.sheet import Sheet
from mlp_core.data.sources.tables.words import as_category
from mlp_core.errors import LabError


def collect(sheet: Sheet, label: Cells, changes: Mapping[str, Role]) -> Imported:
    """`changes` has the roles that the user chose, by column name."""
    labelled = ~np.isnan(label.category_places)
    labels = label.category_places[labelled].astype(np.int64)
    columns, stored, left_out = [], [], []
    notes = [*sheet.notes, *_merged(label)]
    for cells in (cells for cells in sheet.columns if cells is not label):
        guess = understand(cells)
        if (role := changes.get(cells.name, guess.role)) == "left out":
            reason = guess.reason if guess.role == role else "you chose so"
            left_out.append((f"column {cells.name!r}", reason))
            continue
        column, values = _read(cells, role, labelled)
        if np.isnan(values).all():
            left_out.append((f"column {cells.name!r}", "it is empty in the rows with a label"))
            continue
        columns.append(column)
        stored.append(values)
        notes += _merged(cells) if role == "category" else _misgivings(sheet, cells)
        if gives_away(values, labels):
            notes.append(
                f"Each value of {cells.name!r} goes with a single class. If it is the answer in "
                "other words, leave it out, or the network will only copy it."
            )
    dataset = _describe(columns, label, len(labels))
    unlabelled = [(sheet.lines[row], "it has no label") for row in np.flatnonzero(~labelled)]
    lines = [(f"line {n}", why) for n, why in sorted(sheet.extras + sheet.ragged + unlabelled)]
    collection = Collection(dataset, np.column_stack(stored), labels, np.full(len(labels), FREE))
    return Imported(collection, notes, left_out + lines)


def summary(collection: Collection) -> str:
    dataset = collection.dataset
    categories = sum(bool(column.categories) for column in dataset.columns)
    gaps = int(np.isnan(collection.stored).sum())
    return (
        f"The label is {dataset.label_column!r}. Columns of numbers: "
        f"{len(dataset.columns) - categories}, of categories: {categories}."
    ) + f" Gaps, each filled with its column's usual value: {gaps:,}." * bool(gaps)


def _read(cells: Cells, role: Role, rows: np.ndarray) -> tuple[Column, np.ndarray]:
    """A category that none of these rows has gets no input."""
    if role == "number":
        return Column(cells.name), cells.numbers[rows]
    values = cells.category_places[rows]
    known = ~np.isnan(values)
    present, values[known] = np.unique(values[known], return_inverse=True)
    return Column(cells.name, tuple(cells.categories[int(place)] for place in present)), values


def _describe(columns: list[Column], label: Cells, rows: int) -> Dataset:
    if not columns:
        raise LabError(
            f"No column is left to predict {label.name!r} from. A network needs one of numbers or "
            "categories: identifiers, dates and free text are left out."
        )
    blank = Dataset(name="", title="", kind="table", shape=(), classes=label.categories)
    dataset = msgspec.structs.replace(blank, columns=tuple(columns), label_column=label.name)
    (size,) = shape_of(dataset)
    if size > (most := min(MAX_IN_SIZE, MAX_INPUT_NUMBERS // rows)):
        raise LabError(
            f"These columns make {size:,} inputs, one for each number and each category, and with "
            f"{rows:,} rows the limit is {most:,}. Leave out those with the most categories."
        )
    return msgspec.structs.replace(dataset, shape=(size,))


def _merged(cells: Cells) -> list[str]:
    changed = [(t, name) for t, name in cells.spellings.items() if as_category(t) != name]
    if not changed:
        return []
    others = f", and so for {len(changed) - 1:,} more spellings" * (len(changed) > 1)
    return [f"In {cells.name!r}, {changed[0][0]!r} counts as {changed[0][1]!r}{others}."]


def _misgivings(sheet: Sheet, cells: Cells) -> list[str]:
    notes = []
    if count := len(cells.unreadable):
        row = cells.unreadable[0]
        notes.append(
            f"In {cells.name!r}, {cells.text(row)[:40]!r} on line {sheet.lines[row]} is not a "
            "number like the others, and counts as a gap"
            + f", as do {count - 1:,} more" * (count > 1)
            + "."
        )
    if doubt := sheet.doubt(cells):
        notes.append(
            f"In {cells.name!r}, {doubt[0]} is read as {doubt[1]:g}. If that is wrong, save the "
            "column without thousands separators, or with four decimals."
        )
    return notes
