"""Figures of a table's rows."""

from typing import Any

import numpy as np

from mlp_core.data.description import Column, Dataset
from mlp_core.plots.base import (
    NAMED_CLASSES,
    NEGATIVE,
    POSITIVE,
    SYMBOLS,
    Figure,
    as_text,
    axis,
    class_colour,
    dots,
    figure,
)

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
    labels = labels[rows]
    traces = [
        dots(x[own], y[own], name, class_colour(c), SYMBOLS[c % len(SYMBOLS)], opacity=0.75)
        for c, name in enumerate(dataset.classes)
        if (own := labels == c).any()
    ]
    traces.sort(key=lambda trace: -len(trace["x"]))  # a rare class lies on top
    if not dataset.classes:
        low, high = colour_range(labels)
        traces = [dots(x, y, dataset.label_column, NEGATIVE, opacity=0.75)]
        scale = [[0, NEGATIVE], [1, POSITIVE]]
        traces[0]["marker"] |= {"color": labels, "colorscale": scale, "cmin": low, "cmax": high}
    named = 1 < len(traces) <= NAMED_CLASSES
    return figure(traces, _axis(across[0]), _axis(up[0]), showlegend=named, height=380)


def colour_range(amounts: np.ndarray) -> tuple[float, float]:
    """The amounts that are fully blue and fully orange. A few extremes must not grey the rest."""
    low, high = np.quantile(amounts, [0.1, 0.9])
    return (low, high) if low < high else (amounts.min(), amounts.max())


def _axis(column: Column) -> dict[str, Any]:
    title = as_text(column.name + f" ({column.unit})" * bool(column.unit))
    if not column.categories:
        return axis(title)
    ticks = [as_text(name[:16]) for name in column.categories]
    return axis(title, tickvals=list(range(len(ticks))), ticktext=ticks, zeroline=False)
