"""From an array of labels, as people save one, to class names."""

import numpy as np

from mlp_core.data.names import class_name
from mlp_core.data.sources.images.limits import check_classes
from mlp_core.errors import LabError


def as_labels(name: str, array: np.ndarray, count: int) -> list[str]:
    """A name for each of `count` pictures. It is empty where the label is missing."""
    if array.ndim not in (1, 2) or len(array) != count or not array.size:
        raise LabError(f"There are {count:,} pictures, but {name} has the shape {array.shape}.")
    if array.ndim == 2:
        array = array[:, 0] if array.shape[1] == 1 else _from_one_hot(name, array)
    if array.dtype.kind == "f" and (array[np.isfinite(array)] % 1).any():
        raise LabError(f"{name} holds fractions. Labels must be classes: whole numbers or text.")
    return as_texts(name, array)


def as_texts(name: str, array: np.ndarray) -> list[str]:
    if array.dtype.kind not in "buifSU":
        raise LabError(f"{name} must hold whole numbers or text.")
    values, places = np.unique(array.ravel(), return_inverse=True)
    texts = [_text(value) for value in values.tolist()]
    return [texts[place] for place in places.tolist()]


def named(labels: list[str], names: list[str]) -> list[str]:
    """Numbers are replaced by their classes' names, whether they count from 0 or from 1."""
    used = set(labels) - {""}
    for first in (0, 1):
        meaning = {str(number): name for number, name in enumerate(names, first)}
        if used <= meaning.keys():
            return [meaning.get(label, "") for label in labels]
    if used <= set(names):
        return labels
    raise LabError(f"The labels do not match the {len(names)} class names in the file.")


def _text(value: object) -> str:
    if isinstance(value, float) and not np.isfinite(value):
        return ""
    return class_name(value.decode(errors="replace") if isinstance(value, bytes) else value)


def _from_one_hot(name: str, rows: np.ndarray) -> np.ndarray:
    check_classes(rows.shape[1])
    if rows.dtype.kind not in "buif" or ((rows > 0.5).sum(axis=1) != 1).any() or rows.max() > 1:
        raise LabError(f"{name} has several columns, so each row needs exactly one 1 among 0s.")
    return rows.argmax(axis=1)
