"""For models of tables. An export adds the code that reads cells, and fills in COLUMNS."""

import numpy as np

from mlp_core.data.description import Column
from mlp_core.data.tables.reading import read_row

# How each column was read in training. `usual` fills a gap: a number, or a category's place.
COLUMNS: list[Column] = []


def prepare(row: dict) -> np.ndarray:
    """From a row's cells by column name, as csv.DictReader or pandas gives them."""
    return read_row(COLUMNS, row)
