"""A collection as a CSV that a spreadsheet opens safely, and that imports again unchanged."""

import csv
import io
import math

from mlp_core.data.collection import FREE, Collection
from mlp_core.data.description import PARTS, Column
from mlp_core.data.sources.tables.roles import gap_code, guess_role
from mlp_core.data.tables.cells import Cells
from mlp_core.data.tables.reading import as_text
from mlp_core.data.tables.words import BLANK, GAPS, MARKED, needs_apostrophe, unquoted


def to_csv(collection: Collection) -> bytes:
    """The label comes last. The byte-order mark tells Excel that this is UTF-8."""
    dataset = collection.dataset
    texts = list(map(_written, dataset.columns, collection.stored.T.tolist()))
    header = list(map(_heading, dataset.columns, texts))
    if (collection.given != FREE).any():
        header.append("split")
        texts.append([PARTS[max(part, 0)] for part in collection.given.tolist()])
    role = "amount" if dataset.task == "regress" else "label"
    header.append(_marked(dataset.label_column or "label", role, dataset.label_unit))
    classes = list(map(escaped, dataset.classes))
    labels = collection.labels.tolist()
    texts.append([classes[label] if classes else as_text(label) for label in labels])
    file = io.StringIO()
    # Quoted, so that no semicolon in a name or category can be taken for the separator.
    csv.writer(file, quoting=csv.QUOTE_ALL).writerow(header)
    csv.writer(file).writerows(zip(*texts, strict=True))
    return file.getvalue().encode("utf-8-sig")


def escaped(text: str) -> str:
    """So that a spreadsheet takes it for text, and an import gives it back."""
    text = f"'{text}" if needs_apostrophe(text) else text
    return text if unquoted(text) == text else f"'{text}'"


def _written(column: Column, values: list[float]) -> list[str]:
    if not column.categories:
        return list(map(as_text, values))
    names = ["" if n == BLANK else n if n in GAPS else escaped(n) for n in column.categories]
    return ["" if math.isnan(value) else names[int(value)] for value in values]


def _heading(column: Column, texts: list[str]) -> str:
    """With its role, where an import would guess another."""
    role, cells = "category" if column.categories else "number", Cells(column.name, texts)
    is_guessed = guess_role(cells).role == role and gap_code(cells) is None
    if is_guessed and not column.unit and not MARKED.fullmatch(column.name):
        return escaped(column.name)
    return _marked(column.name, role, column.unit)


def _marked(name: str, role: str, unit: str | None) -> str:
    return f"{escaped(name)} [{role}{f' in {unit}' * bool(unit)}]"
