"""From a sheet, a label and the roles to a collection, with what the user should know."""

from collections import Counter
from collections.abc import Mapping
from itertools import compress
from typing import Literal

import msgspec
import numpy as np

from mlp_core.data.collection import FREE, Collection
from mlp_core.data.description import MAX_IN_SIZE, MAX_LABEL_LENGTH, Column, Dataset
from mlp_core.data.kinds.table import shape_of
from mlp_core.data.sources.imported import Imported
from mlp_core.data.sources.tables.label import Label, class_texts, gives_away
from mlp_core.data.sources.tables.roles import Role, gap_code, given_parts, guess_role
from mlp_core.data.splits import groups
from mlp_core.data.tables.cells import Cells
from mlp_core.data.tables.limits import MAX_INPUT_NUMBERS
from mlp_core.data.tables.numbers import parse_number
from mlp_core.data.tables.reading import as_text
from mlp_core.data.tables.sheet import Sheet, listed
from mlp_core.data.tables.words import as_category
from mlp_core.errors import LabError
from mlp_core.numbers import counted

# What the user chose, by column name. "as written" is a number in which -999 is no gap.
Change = Role | Literal["as written"]
Changes = Mapping[str, Change]

ROWS_SEARCHED = 10_000  # for a note on near copies
MOST_GAP_WORDS = 50  # of one column, that its models are told of


def collect(sheet: Sheet, label: Label, changes: Changes) -> Imported:
    blank, labels, notes = _labels(sheet, label, changes)
    labelled = ~np.isnan(labels)
    labels = labels[labelled].astype(np.float64 if label.task == "regress" else np.int64)
    columns, stored, left_out, given = [], [], [], np.full(len(labels), FREE)
    for cells in (cells for cells in sheet.columns if cells is not label.cells):
        guess = guess_role(cells)
        if (role := changes.get(cells.name, guess.role)) == "left out":
            reason = guess.reason if guess.role == role else "you chose so"
            left_out.append((f"column {cells.name!r}", reason))
            if (parts := given_parts(cells)) is not None:
                given = parts[labelled]
                notes.append(f"The rows are split as {cells.name!r} says.")
            continue
        if role == "category":  # one that no labelled row has gets no input
            texts = (cells.texts[place] for place in np.unique(cells.places[labelled]))
            column, remarks = Column(cells.name, cells.categories(texts)), _merged(cells)
        else:
            column, remarks = _of_numbers(sheet, cells, role == "as written")
        values = cells.read(column).values[labelled]
        if np.isnan(values).all() or cells.is_gap[cells.places[labelled]].all():
            left_out.append((f"column {cells.name!r}", "it is empty in the rows with a label"))
            continue
        columns.append(column)
        stored.append(values)
        notes += remarks
    dataset = _with_columns(blank, columns, len(labels))
    unlabelled = [(line, "it has no label") for line in compress(sheet.lines, ~labelled)]
    lines = [(f"line {n}", why) for n, why in sorted(sheet.extras + sheet.ragged + unlabelled)]
    collection = Collection(dataset, np.column_stack(stored), labels, given)
    notes = [*sheet.notes, *notes, *_give_aways(collection), *_near_copies(collection)]
    return Imported(collection, notes, left_out + lines)


def summary(collection: Collection) -> str:
    dataset = collection.dataset
    categories = sum(bool(column.categories) for column in dataset.columns)
    gaps = int(np.isnan(collection.stored).sum())
    taken = ", taken for an amount" * (dataset.task == "regress")
    return (
        f"The label is {dataset.label_column!r}{taken}. Columns of numbers: "
        f"{len(dataset.columns) - categories}, of categories: {categories}."
    ) + f" Gaps, each filled with its column's usual value: {gaps:,}." * bool(gaps)


def _labels(sheet: Sheet, label: Label, changes: Changes) -> tuple[Dataset, np.ndarray, list[str]]:
    """A description without columns, each row's label or NaN, and notes."""
    cells, task = label
    blank = Dataset(
        name="", title="", kind="table", shape=(), classes=(), label_column=cells.name, task=task
    )
    if task == "regress":
        column, notes = _of_numbers(sheet, cells, changes.get(cells.name) == "as written")
        blank = msgspec.structs.replace(blank, label_unit=column.unit)
        return blank, cells.read(column).values, notes
    texts = class_texts(cells)
    classes = cells.categories(texts)
    place = {text: classes.index(cells.spellings[text]) for text in texts}
    labels = np.array([place.get(text, np.nan) for text in cells.texts], float)[cells.places]
    notes = ["NA counts as a class. For a row without a label, leave the cell empty."]
    notes = notes * ("NA" in texts) + _merged(cells)
    return msgspec.structs.replace(blank, classes=classes), labels, notes


def _of_numbers(sheet: Sheet, cells: Cells, as_written: bool) -> tuple[Column, list[str]]:
    notes, gaps = [], list[float | str]()
    if not as_written and (code := gap_code(cells)) is not None:
        gaps.append(code)
        notes.append(
            f"In {cells.name!r}, {as_text(code)} is far from the other numbers, and counts as a "
            "gap. It stays a number if the column's name ends in [number]."
        )
    if faults := cells.numbers.faults:
        words = Counter(map(cells.text, faults)).most_common(MOST_GAP_WORDS)
        gaps += [word for word, _ in words if len(word) <= MAX_LABEL_LENGTH]
        row, more = min(faults), len(faults) - 1
        notes.append(
            f"In {cells.name!r}, {cells.text(row)[:40]!r} on line {sheet.lines[row]} is not a "
            f"number like the others, and counts as a gap{f', as do {more:,} more' * bool(more)}."
        )
    if doubt := sheet.doubt(cells):
        taken, other = two_readings(doubt)[:: -1 if cells.decimal_comma else 1]
        notes.append(
            f"In {cells.name!r}, {doubt} is read as {taken}, and could also be {other}. If that is "
            "wrong, choose the other (on the command line, with --decimal)."
        )
    return msgspec.structs.replace(cells.as_numbers, gaps=tuple(gaps)), notes


def two_readings(text: str) -> list[str]:
    """With a decimal point and with a decimal comma, each written so that it has only one."""
    values = parse_number(text)[:2]
    return [f"{v:.0f}" if abs(v) >= 1000 else f"about {v:.2f}" for v in values]


def _with_columns(blank: Dataset, columns: list[Column], rows: int) -> Dataset:
    if not columns:
        raise LabError(
            f"No column is left to predict {blank.label_column!r} from. A network needs one of "
            "numbers or categories: identifiers, dates and free text are left out. To keep a "
            "column that only looks like row numbers, end its name with [number]."
        )
    dataset = msgspec.structs.replace(blank, columns=tuple(columns))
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
    others = f", and so for {counted(len(changed) - 1, 'more spelling')}" * (len(changed) > 1)
    return [f"In {cells.name!r}, {changed[0][0]!r} counts as {changed[0][1]!r}{others}."]


def _give_aways(collection: Collection) -> list[str]:
    dataset, labels = collection.dataset, collection.labels
    cells = zip(dataset.columns, collection.stored.T, strict=True)
    names = [column.name for column, values in cells if gives_away(values, labels, dataset.task)]
    return [
        f"The label can be read off {'each of ' * (len(names) > 1)}{listed(names)} alone. Leave "
        "out a column that is the answer in other words, or the network will only copy it."
    ] * bool(names)


def _near_copies(collection: Collection) -> list[str]:
    first = collection.without(np.arange(ROWS_SEARCHED, len(collection.labels)))
    same, near = (numbers.max() + 1 for numbers in groups(first))
    note = "Many rows are near copies of each other. Each stays in one split with its copies."
    return [note] * bool(near < 0.6 * same)
