"""What a program passes for a table, as a sheet: a DataFrame, dictionaries or an array."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from mlp_core.data.description import Column
from mlp_core.data.tables.reading import as_text
from mlp_core.data.tables.sheet import listed
from mlp_core.data.tables.words import as_category, column_names, place_of
from mlp_core.errors import LabError

Named = list[tuple[str, Any]]  # each column's heading and cells


def named_columns(data: Any, numbered: bool = False) -> Named | None:
    """None for what has no names: an array, or unless `numbered` a DataFrame made of one."""
    if hasattr(data, "columns"):
        if not numbered and list(data.columns) == list(range(len(data.columns))):
            return None
        if not hasattr(data, "items"):  # Polars
            return [(name, list(data[name])) for name in data.columns]
        mark = {"category": " [category]"}
        return [(f"{name}{mark.get(c.dtype.name, '')}", _cells(c)) for name, c in data.items()]
    if hasattr(data, "items"):  # one row, or a list for each column
        return [(str(name), list(v) if np.ndim(v) else [v]) for name, v in data.items()]
    if isinstance(data, Sequence) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return [(str(name), [row.get(name) for row in data]) for name in names]
    return None


def as_array(data: Any) -> np.ndarray:
    """Of numbers, if all cells are, and else of the cells as they are."""
    with suppress(ValueError):
        if (array := np.asarray(data)).dtype.kind in "buif":
            return array
    return np.asarray(data, object)


def with_categories(columns: Sequence[Column], given: Named) -> Named:
    """With the columns of categories that were passed one-hot, named as we or pandas name them."""
    names = column_names([title for title, _ in given])
    more: Named = []
    for column in columns:
        if not column.categories or place_of(column.name, names) is not None:
            continue
        hot = {
            as_category(title[len(column.name) + len(joint) :]): cells
            for title, cells in given
            for joint in (": ", "_")
            if title.startswith(column.name + joint)
        }
        if hot.keys() & set(column.categories):
            more.append((column.name, _from_one_hot(column, hot)))
    return given + more


def _cells(series: Any) -> Any:
    """Numbers stay an array: a table of pixels has too many for a list."""
    return series.to_numpy() if series.dtype.kind in "fiu" else series.tolist()


def _from_one_hot(column: Column, hot: dict[str, Any]) -> list[str]:
    """A row of only 0s has the category without a column, as with drop_first."""
    known = [name for name in column.categories if name in hot]
    others = [name for name in column.categories if name not in hot]
    texts = np.array([list(map(as_text, hot[name])) for name in known])
    ones, zeros = np.isin(texts, ("1", "True")), np.isin(texts, ("0", "False"))
    count = ones.sum(axis=0)
    if not (ones | zeros).all() or count.max() > 1 or (count.min() == 0 and len(others) > 1):
        raise LabError(
            f"In each row, one of the columns of {column.name!r} must be 1 and the others 0. "
            f"Or pass that column itself, with {listed(list(column.categories))}."
        )
    return np.where(count, np.array(known)[ones.argmax(axis=0)], "".join(others[:1])).tolist()
