"""The files in a folder, a ZIP or an upload, listed alike. Nothing is ever unpacked to the disk."""

import os
import re
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mlp_core.data.archives import is_hidden, member_names, reading_zip
from mlp_core.data.pictures import check_file_size, read_image_file
from mlp_core.data.sources.images import limits
from mlp_core.errors import LabError


class File(NamedTuple):
    path: tuple[str, ...]
    read: Callable[[], bytes]

    @property
    def name(self) -> str:
        return "/".join(self.path)


def split_path(name: str) -> tuple[str, ...]:
    """PowerShell writes backslashes."""
    return tuple(part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))


def in_folder(folder: Path) -> list[File]:
    def refuse(error: OSError) -> None:
        raise LabError(f"The folder {error.filename} cannot be read: {error.strerror}.")

    files, seen, count = [], set(), 0
    for root, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        place = Path(root)
        seen.add(place.resolve())
        folders[:] = [f for f in folders if not is_hidden(f) and (place / f).resolve() not in seen]
        limits.check_files(count := count + len(folders) + len(names))
        parts = place.relative_to(folder).parts
        files += [File((*parts, name), partial(read_image_file, place / name)) for name in names]
    return files


def in_upload(name: str, content: bytes) -> File:
    return File(split_path(name) or ("?",), lambda: content)


def in_zip(archive: zipfile.ZipFile) -> tuple[list[File], list[str]]:
    """The files, and a note if their names had to be guessed."""
    limits.check_unpacked(archive, limits.MAX_ZIP_MB)
    members = archive.infolist()
    limits.check_files(len(members))
    names, is_guess = member_names(archive)
    files = [
        File(split_path(name), partial(_read_member, archive, member))
        for member, name in zip(members, names, strict=True)
        if split_path(name) and not name.endswith(("/", "\\"))
    ]
    doubt = "The ZIP does not say what alphabet its names are in. Rename a class that looks wrong."
    return files, [doubt] * is_guess


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    check_file_size(member.file_size)
    with reading_zip("The ZIP is damaged at this file."), archive.open(member) as file:
        return file.read(member.file_size + 1)
