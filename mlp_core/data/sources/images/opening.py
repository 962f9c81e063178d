"""Find out what sort of file or folder a user has brought, and what it holds."""

import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from mlp_core.data.archives import open_zip, visible_members
from mlp_core.data.pictures import SUFFIXES
from mlp_core.data.sources.images import arrays, drawings, files, folders, limits
from mlp_core.data.sources.images.found import Found
from mlp_core.data.tables.formats import IN_A_WORKBOOK
from mlp_core.errors import LabError

FIGURES = 3  # pictures, that may lie beside a table in a ZIP
DRAWINGS_SUFFIXES = (".jsonl", ".ndjson", ".json", ".jsonl.gz", ".ndjson.gz", ".json.gz")


def holds_pictures(path: Path) -> bool:
    """Whether it is for this module. Any other file is taken for a table, whatever its ending."""
    if path.is_dir() or path.name.lower().endswith((*SUFFIXES, *DRAWINGS_SUFFIXES, ".npz")):
        return True
    with suppress(OSError), path.open("rb") as file:
        if not (start := file.read(2)).startswith(b"PK"):
            return start == b'{"'
        names = {name.lower() for name in visible_members(open_zip(file))}
        is_workbook = not names.isdisjoint(map(str.lower, IN_A_WORKBOOK))
        pictures = sum(name.endswith((*SUFFIXES, ".npy")) for name in names)
        return not is_workbook and pictures >= min(len(names) / 2, FIGURES + 1)
    return False


def open_upload(name: str, content: bytes) -> Found:
    return find_in_file(name, io.BytesIO(content))


def open_uploaded_folder(uploads: Sequence[tuple[str, bytes]]) -> Found:
    """Each file has its path within the folder for a name."""
    limits.check_files(len(uploads))
    return folders.find([files.in_upload(*upload) for upload in uploads])


def find_in_file(name: str, file: BinaryIO) -> Found:
    start, name = file.read(4), name.lower()
    file.seek(0)
    if not start:
        raise LabError("The file is empty.")
    if start.startswith(b"PK"):
        archive = open_zip(file)
        if (members := archive.namelist()) and all(m.endswith(".npy") for m in members):
            return arrays.find(archive)
        return folders.find(*files.in_zip(archive))
    if name.endswith(DRAWINGS_SUFFIXES) or start.startswith(b"{"):
        return drawings.find(file)
    if PurePosixPath(name).suffix in SUFFIXES:
        raise LabError(f"This is a single picture. {folders.ADVICE}")
    raise LabError(
        "This is not a ZIP of class folders, a drawings file (.jsonl) or arrays (.npz). Unpack "
        "any other archive, and add its folder."
    )
