"""Figures of a table's rows."""

from typing import Any

import numpy as np

from mlp_core.data.description import Column, Dataset
from mlp_core.plots.base import NAMED_CLASSES, Figure, as_text, axis, figure
from mlp_core.plots.labelled import labelled_dots

MOST_DOTS = 2000
JITTER = 0.3  # of the space between two categories

Cells = tuple[Column, np.ndarray]


def scatter(dataset: Dataset, across: Cells, up: Cells, labels: np.ndarray) -> Figure:
    """A sample of the rows, coloured by their label."""
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(labels))[:MOST_DOTS]
    x, y = (
        values[rows] + rng.uniform(-JITTER, JITTER, len(rows)) * bool(column.categories)
        for column, values in (across, up)
    )
    traces = labelled_dots(dataset, x, y, labels[rows])
    named = 1 < len(traces) <= NAMED_CLASSES
    return figure(traces, _axis(across[0]), _axis(up[0]), showlegend=named, height=380)


def _axis(column: Column) -> dict[str, Any]:
    title = as_text(column.name + f" ({column.unit})" * bool(column.unit))
    if not column.categories:
        return axis(title)
    ticks = [as_text(name[:16]) for name in column.categories]
    return axis(title, tickvals=list(range(len(ticks))), ticktext=ticks, zeroline=False)
