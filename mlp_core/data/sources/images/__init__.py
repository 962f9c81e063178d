"""Labelled pictures, from class folders, a ZIP of them, a drawings file or arrays."""

from pathlib import Path

from mlp_core.data.collection import Collection
from mlp_core.data.description import KindName
from mlp_core.data.sources.imported import Imported, Progress


def read_path(path: Path, kind: KindName | None, progress: Progress) -> Imported:
    raise NotImplementedError


def to_npz(collection: Collection) -> bytes:
    raise NotImplementedError
