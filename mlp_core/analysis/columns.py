"""How a table's column is spread, and how the label changes along it."""

from typing import NamedTuple

import numpy as np

from mlp_core.data.description import Column

BINS = 16


class Spread(NamedTuple):
    names: list[str]  # of the bins: a category, a number or a range
    places: np.ndarray  # each row's bin, or -1 for a gap


def spread(column: Column, values: np.ndarray) -> Spread:
    """Categories, and a few different numbers, each have a bin of their own."""
    known, places = ~np.isnan(values), np.full(len(values), -1)
    if column.categories:
        places[known] = values[known]
        return Spread(list(column.categories), places)
    different, which = np.unique(values[known], return_inverse=True)
    if len(different) <= BINS:
        places[known] = which
        return Spread(list(map(written, different)), places)
    low, span = different[0], np.ptp(different)
    width = (
        span / BINS if (different % 1).any() else np.ceil((span + 1) / BINS)
    )  # or bins alternate
    places[known] = np.minimum((values[known] - low) // width, BINS - 1)
    starts = low + width * np.arange(places.max() + 1)
    return Spread([f"from {written(start)}" for start in starts], places)


def written(value: float) -> str:
    """Short, and without a comma in a year."""
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.5g}"


def explained_share(places: np.ndarray, labels: np.ndarray, is_amount: bool) -> float:
    """Of the label's variance, by knowing the bin. Classes count as one-hot columns."""
    _, bins, sizes = np.unique(places, return_inverse=True, return_counts=True)
    if is_amount:
        centred = labels - labels.mean()
        between, total = (np.bincount(bins, centred) ** 2 / sizes).sum(), (centred**2).sum()
    else:
        counts = class_counts(bins, labels, len(sizes))
        chance = (counts.sum(axis=0) ** 2).sum() / len(labels)
        between, total = ((counts**2).sum(axis=1) / sizes).sum() - chance, len(labels) - chance
    return float(between / total) if total else 0.0


def class_counts(places: np.ndarray, labels: np.ndarray, bins: int) -> np.ndarray:
    """(bins, classes), without the gaps."""
    classes, known = labels.max() + 1, places >= 0
    pairs = places[known] * classes + labels[known]
    return np.bincount(pairs, minlength=bins * classes).reshape(bins, classes)
