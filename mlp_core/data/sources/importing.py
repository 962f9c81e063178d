"""From a user's folder, file, DataFrame or arrays to a collection, and back."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from mlp_core.data.collection import Collection
from mlp_core.data.description import KindName, TaskName
from mlp_core.data.sources import images, tables
from mlp_core.data.sources.images.array_labels import as_labels
from mlp_core.data.sources.images.arrays import find_in
from mlp_core.data.sources.images.found import Found
from mlp_core.data.sources.images.opening import holds_pictures
from mlp_core.data.sources.imported import Imported, Progress
from mlp_core.data.sources.tables import pixels
from mlp_core.data.sources.tables.collecting import Change
from mlp_core.data.tables import formats, frames
from mlp_core.data.tables.limits import check_size
from mlp_core.data.tables.sheet import GUESSES, Choices, Sheet, read_sheet, sheet_of
from mlp_core.data.tables.words import column_names
from mlp_core.errors import LabError


def _quiet(doing: str, share: float) -> None:
    pass


def read_path(
    path: Path,
    label: str | None,
    kind: KindName | None,
    progress: Progress,
    task: TaskName | None = None,
    chosen: Choices = GUESSES,
) -> Imported:
    """`label` names a table's column. `kind` overrules what pictures are taken for."""
    if not path.exists():
        raise LabError(f"There is no file or folder {path}.")
    if holds_pictures(path):
        if label is not None:
            raise LabError("--label names a column of a table, and these are pictures.")
        _only_classes(task)
        return images.read_path(path, kind, progress)
    table = open_table(formats.read_file(path), label, task, chosen)
    if isinstance(table, Found):
        return images.from_found(table, kind, progress)
    if kind:
        raise LabError("--kind is for pictures, and this is a table.")
    return tables.from_sheet(table, label, task)


def open_table(
    content: bytes, label: str | None, task: TaskName | None, chosen: Choices
) -> Sheet | Found:
    """Its cells or, if they are pixels, its pictures."""
    found = task != "regress" and pixels.in_file(formats.unpack(content, chosen.page)[0], label)
    return found or read_sheet(content, (), chosen)


def read_data(
    data: Any, label: str | None = None, task: TaskName | None = None, progress: Progress = _quiet
) -> Imported:
    """From a path, a DataFrame, dictionaries, or (X, y) with rows or pictures in X."""
    if isinstance(data, str | PathLike):
        return read_path(Path(data).expanduser(), label, None, progress, task)
    if isinstance(data, tuple) and len(data) == 2:
        return _read_pair(*data, label, task, progress)
    if not (given := frames.named_columns(data, numbered=True)):
        raise LabError("Give a path, a DataFrame, or a pair (X, y) of inputs and their labels.")
    header, columns = [title for title, _ in given], [cells for _, cells in given]
    if task != "regress" and (
        found := pixels.in_columns(column_names(header), columns.__getitem__, label)
    ):
        return images.from_found(found, None, progress)
    return tables.from_sheet(_sheet(header, columns), None if label is None else str(label), task)


def as_file(collection: Collection) -> tuple[str, bytes]:
    """The suffix and content of a file that imports again."""
    if collection.dataset.is_pictures:
        return ".npz", images.to_npz(collection)
    return ".csv", tables.to_csv(collection)


def _read_pair(
    x: Any, y: Any, label: str | None, task: TaskName | None, progress: Progress
) -> Imported:
    given, changes = frames.named_columns(x), dict[str, Change]()
    if not given or pixels.may_be_pixels([title for title, _ in given]):
        array = np.column_stack([cells for _, cells in given]) if given else frames.as_array(x)
        if not array.ndim or not array.size:
            raise LabError("X needs a row, or a picture, for each example.")
        may_be_flat = task != "regress" and (given or array.shape[1:] == (pixels.MNIST_PIXELS,))
        if array.ndim > 2 or (may_be_flat and pixels.are_pixels(array)):
            _only_classes(task)
            return images.from_found(find_in(array, pixels.as_label_array(y)), None, progress)
    if not given:
        columns = (array.astype(int) if array.dtype == bool else array).reshape(len(array), -1).T
        given = list(zip(column_names([""] * len(columns)), columns, strict=True))
        if array.dtype != object:  # whoever made the array has chosen and cleaned its columns
            changes = {name: "as written" for name, _ in given}
    labels = frames.as_array(y)
    if labels.ndim == 2 and labels.shape[1] > 1:
        labels = np.array(as_labels("y", labels, len(labels)))
    if len(labels := np.ravel(labels)) != len(given[0][1]):
        raise LabError(f"X has {len(given[0][1]):,} rows, and y has {len(labels):,} labels.")
    is_category = getattr(getattr(y, "dtype", None), "name", "") == "category"
    name = f"{label or getattr(y, 'name', None) or 'label'}{' [category]' * is_category}"
    sheet = _sheet([*(title for title, _ in given), name], [*(c for _, c in given), labels])
    return tables.from_sheet(sheet, sheet.names[-1], task, changes)


def _sheet(header: list[str], columns: list[Any]) -> Sheet:
    check_size(len(columns[0]), len(columns))
    return sheet_of(header, columns)


def _only_classes(task: TaskName | None) -> None:
    if task == "regress":
        raise LabError("Pictures are sorted into classes. A regression needs a table.")
