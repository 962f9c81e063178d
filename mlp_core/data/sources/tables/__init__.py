"""A CSV with a label column."""

from pathlib import Path

from mlp_core.data.collection import Collection
from mlp_core.data.sources.imported import Imported

SUFFIXES = (".csv", ".tsv", ".txt")


def read_path(path: Path, label: str | None) -> Imported:
    raise NotImplementedError


def to_csv(collection: Collection) -> bytes:
    raise NotImplementedError
