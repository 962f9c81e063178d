"""From a user's folder or file to a collection, and back."""

from pathlib import Path

from mlp_core.data.collection import Collection
from mlp_core.data.description import KindName
from mlp_core.data.sources import images, tables
from mlp_core.data.sources.imported import Imported, Progress
from mlp_core.errors import LabError


def read_path(path: Path, label: str | None, kind: KindName | None, progress: Progress) -> Imported:
    """`label` names a table's column. `kind` overrules what pictures are taken for."""
    if not path.exists():
        raise LabError(f"There is no file or folder {path}.")
    if path.is_file() and (label is not None or path.suffix.lower() in tables.SUFFIXES):
        if kind:
            raise LabError("--kind is for pictures, and this is a table.")
        return tables.read_path(path, label)
    if label is not None:
        raise LabError("--label names a column of a table, and this is a folder.")
    return images.read_path(path, kind, progress)


def as_file(collection: Collection) -> tuple[str, bytes]:
    """The suffix and content of a file that imports again."""
    if collection.dataset.is_pictures:
        return ".npz", images.to_npz(collection)
    return ".csv", tables.to_csv(collection)
