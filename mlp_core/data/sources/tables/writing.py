"""A collection as a CSV that a spreadsheet opens safely, and that imports again unchanged."""

import csv
import io
import math

from mlp_core.data.collection import Collection
from mlp_core.data.description import Column
from mlp_core.data.sources.tables.cells import Cells
from mlp_core.data.sources.tables.layout import MARKED
from mlp_core.data.sources.tables.roles import understand
from mlp_core.data.sources.tables.words import escaped


def to_csv(collection: Collection) -> bytes:
    """The label comes last. The byte-order mark tells Excel that this is UTF-8."""
    dataset = collection.dataset
    texts = list(map(_written, dataset.columns, collection.stored.T.tolist()))
    header = list(map(_heading, dataset.columns, texts))
    label = Column(dataset.label_column or "label", dataset.classes)
    file = io.StringIO()
    # Quoted, so that no semicolon in a name or category can be taken for the separator.
    csv.writer(file, quoting=csv.QUOTE_ALL).writerow([*header, f"{escaped(label.name)} [label]"])
    csv.writer(file).writerows(
        zip(*texts, _written(label, collection.labels.tolist()), strict=True)
    )
    return file.getvalue().encode("utf-8-sig")


def _written(column: Column, values: list[float]) -> list[str]:
    names = list(map(escaped, column.categories))
    return [
        "" if math.isnan(value) else names[int(value)] if names else repr(value).removesuffix(".0")
        for value in values
    ]


def _heading(column: Column, texts: list[str]) -> str:
    """With its role, where an import would guess another."""
    role = "category" if column.categories else "number"
    guessed = understand(Cells(column.name, "", texts)).role == role
    return escaped(column.name) + f" [{role}]" * (
        not guessed or bool(MARKED.fullmatch(column.name))
    )
