"""Examples as dots that show their label."""

import numpy as np

from mlp_core.data.description import Dataset
from mlp_core.numbers import amount
from mlp_core.plots.base import NEGATIVE, POSITIVE, SYMBOLS, Trace, as_text, class_colour, dots


def labelled_dots(
    dataset: Dataset, x: np.ndarray, y: np.ndarray, labels: np.ndarray, size: int = 6
) -> list[Trace]:
    """Each class has a colour and a shape. Amounts are shades, from blue to orange."""
    if not dataset.classes:
        return [_shaded(dataset, x, y, labels, size)]
    present, counts = np.unique(labels, return_counts=True)
    traces = []
    for label in present[np.argsort(-counts, stable=True)].tolist():  # a rare class lies on top
        own, symbol = labels == label, SYMBOLS[(label + label // 10) % len(SYMBOLS)]
        look = dataset.classes[label], class_colour(label), symbol, size
        traces.append(dots(x[own], y[own], *look, opacity=0.7, legendrank=label + 1))
    return traces


def label_title(dataset: Dataset) -> str:
    """What a regression predicts, for an axis: "price ($)"."""
    unit = f" ({dataset.label_unit})" * bool(dataset.label_unit)
    return (dataset.label_column or "label") + unit


def colour_range(amounts: np.ndarray) -> tuple[float, float]:
    """The amounts that are fully blue and fully orange. A few extremes must not grey the rest."""
    low, high = np.quantile(amounts, [0.1, 0.9])
    return (low, high) if low < high else (amounts.min(), amounts.max())


def _shaded(
    dataset: Dataset, x: np.ndarray, y: np.ndarray, amounts: np.ndarray, size: int
) -> Trace:
    texts = [as_text(amount(value, dataset.label_unit)) for value in amounts.tolist()]
    trace = dots(x, y, dataset.label_column, "", size=size, opacity=0.7, text=texts)
    low, high = colour_range(amounts)
    title = {"text": as_text(label_title(dataset)), "side": "right"}
    trace["marker"] |= {
        "color": amounts,
        "colorscale": [[0, NEGATIVE], [1, POSITIVE]],
        "cmin": low,
        "cmax": high,
        "colorbar": {"title": title, "thickness": 12, "outlinewidth": 0},
    }
    return trace
