"""Labelled pictures, from class folders, a ZIP of them, a drawings file or arrays.

`opening` lists what is there and guesses its form; `collecting` then prepares every picture.
"""

from pathlib import Path

from mlp_core.data.archives import open_file
from mlp_core.data.description import KindName
from mlp_core.data.sources.images import files, folders
from mlp_core.data.sources.images.arrays import to_npz
from mlp_core.data.sources.images.collecting import collect
from mlp_core.data.sources.images.found import Found
from mlp_core.data.sources.images.opening import find_in_file
from mlp_core.data.sources.imported import Imported, Progress
from mlp_core.errors import LabError

__all__ = ["from_found", "read_path", "to_npz"]


def read_path(path: Path, kind: KindName | None, progress: Progress) -> Imported:
    if path.is_dir():
        return from_found(folders.find(files.in_folder(path)), kind, progress)
    with open_file(path) as file:
        return from_found(find_in_file(path.name, file), kind, progress)


def from_found(found: Found, kind: KindName | None, progress: Progress) -> Imported:
    forms = [f for f in found.forms if kind in (None, "photo" if f == "photo" else "ink")]
    if not forms:
        raise LabError("Drawings are always of the kind ink.")
    return collect(found, forms[0], progress)
