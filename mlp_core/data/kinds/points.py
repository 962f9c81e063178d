"""Points: x and y, standardised, with optional features made from them. A curve has x alone."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from mlp_core.data.description import Cloud, Dataset
from mlp_core.data.kinds import Reader, table
from mlp_core.data.kinds.table import as_inputs, shape_of, statistics

__all__ = ["as_inputs", "shape_of", "statistics"]

FEATURES: dict[str, tuple[str, Callable[[np.ndarray, np.ndarray], np.ndarray]]] = {
    "x": ("x", lambda x, y: x),
    "y": ("y", lambda x, y: y),
    "x2": ("x²", lambda x, y: x * x),
    "y2": ("y²", lambda x, y: y * y),
    "xy": ("xy", lambda x, y: x * y),
    "sinx": ("sin x", lambda x, y: np.sin(x)),
    "siny": ("sin y", lambda x, y: np.sin(y)),
}


def feature_keys(cloud: Cloud | None) -> list[str]:
    if cloud and cloud.is_curve:
        return ["x"]
    return [key for key in FEATURES if key in ("x", "y", *(cloud.features if cloud else ()))]


def expects(dataset: Dataset) -> list[str]:
    return [f"A row is a point's {', '.join(feature_keys(dataset.cloud))}, not standardised."]


def fit(dataset: Dataset, stored: np.ndarray) -> Dataset:
    return dataset


def encode(dataset: Dataset, stored: np.ndarray) -> np.ndarray:
    """From (N, 2) places to the features. The places along a curve are (N, 1)."""
    x, y = stored[:, 0], stored[:, -1]
    columns = [FEATURES[key][1](x, y) for key in feature_keys(dataset.cloud)]
    return np.stack(columns, axis=1).astype(np.float32)


def read(dataset: Dataset, path: Path) -> Iterator[tuple[str, Reader]]:
    """A CSV with the columns x and y, or for a curve x."""

    def point(row: Reader) -> tuple[np.ndarray, str | None]:
        place, label = row()
        return encode(dataset, place[None])[0], label

    columns = dataset.columns[:2]
    plain = msgspec.structs.replace(dataset, columns=columns, shape=(len(columns),))
    return ((line, partial(point, row)) for line, row in table.read(plain, path))
