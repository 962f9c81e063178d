"""From a table with a label column to a data set. `data/tables` reads its cells.

`label` and `roles` say what its columns are for, and `collecting` makes the data set. `pixels`
finds the tables that are really pictures, and `writing` writes a table.
"""

from mlp_core.data.description import TaskName
from mlp_core.data.sources.imported import Imported
from mlp_core.data.sources.tables.collecting import Changes, collect, summary
from mlp_core.data.sources.tables.label import choose_label
from mlp_core.data.sources.tables.writing import to_csv
from mlp_core.data.tables.sheet import Sheet
from mlp_core.paths import ASSETS

__all__ = ["EXAMPLE", "EXAMPLE_LABEL", "from_sheet", "to_csv"]

EXAMPLE, EXAMPLE_LABEL = ASSETS / "penguins.csv", "species"


def from_sheet(
    sheet: Sheet, label: str | None, task: TaskName | None, changes: Changes | None = None
) -> Imported:
    collection, notes, skipped = collect(sheet, choose_label(sheet, label, task), changes or {})
    return Imported(collection, [summary(collection), *notes], skipped)
