"""A CSV with a label column.

`sheet` reads it, through `records`, `layout` and `cells`. `label` and `roles` say what its columns
are for, and `collecting` makes the data set. `rows` reads one for a model, `writing` writes one.
"""

from pathlib import Path

from mlp_core.data.sources.imported import Imported
from mlp_core.data.sources.tables.collecting import collect, summary
from mlp_core.data.sources.tables.label import choose_label
from mlp_core.data.sources.tables.sheet import WORKBOOKS, open_sheet
from mlp_core.data.sources.tables.writing import to_csv
from mlp_core.paths import ASSETS

__all__ = ["EXAMPLE", "EXAMPLE_LABEL", "SUFFIXES", "read_path", "to_csv"]

SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS)  # a workbook is told how to become a CSV
EXAMPLE, EXAMPLE_LABEL = ASSETS / "penguins.csv", "species"


def read_path(path: Path, label: str | None) -> Imported:
    sheet = open_sheet(path)
    collection, notes, skipped = collect(sheet, choose_label(sheet, label), {})
    return Imported(collection, [summary(collection), *notes], skipped)
