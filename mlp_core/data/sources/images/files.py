"""The files in a folder, a ZIP or an upload, listed alike. Nothing is ever unpacked to the disk."""

import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from charset_normalizer import from_bytes

from mlp_core.data.pictures import MAX_FILE_MB, read_image_file
from mlp_core.data.sources.images import limits
from mlp_core.errors import LabError

HOUSEKEEPING = ("__macosx", "thumbs.db", "desktop.ini", "__pycache__", "icon\r")
ENCRYPTED, NAMED_IN_UTF8 = 0x1, 0x800  # flags of a ZIP's member
# Without the flag, macOS writes UTF-8, and Windows the code page of its language.
CODE_PAGES = ["utf_8", "cp850", "cp866", "cp932", "gbk", "cp949"]


class File(NamedTuple):
    path: tuple[str, ...]
    read: Callable[[], bytes]

    @property
    def name(self) -> str:
        return "/".join(self.path)


def is_hidden(name: str) -> bool:
    """Its owner does not see it, so it is left out without a word."""
    return name.casefold() in HOUSEKEEPING or name.startswith(".")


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


def open_zip(file: BinaryIO) -> zipfile.ZipFile:
    with _reading("The ZIP is cut short or damaged. Make or download it again."):
        archive = zipfile.ZipFile(file)
    members = archive.infolist()
    limits.check_files(len(members))
    if any(member.flag_bits & ENCRYPTED for member in members):
        raise LabError("The ZIP has a password. Unpack it, and add the folder.")
    # Of the others, Python reads some not at all, and the rest without a bound on memory.
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise LabError("The ZIP is compressed in an unusual way. Unpack it, and add the folder.")
    return archive


def check_inflation(archive: zipfile.ZipFile, limit_mb: int) -> None:
    """A member is never read past the size that it claims, so the claims can be believed."""
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_unpacked(unpacked, archive.start_dir, limit_mb)


def in_zip(archive: zipfile.ZipFile) -> tuple[list[File], list[str]]:
    """The files, and a note if their names had to be guessed."""
    check_inflation(archive, limits.MAX_ZIP_MB)
    members = archive.infolist()
    raw = {m: m.orig_filename.encode("cp437") for m in members if not m.flag_bits & NAMED_IN_UTF8}
    folders = {part for name in raw.values() for part in name.split(b"/")[:-1] or [name]}
    foreign = b" ".join(sorted(part for part in folders if not part.isascii()))
    guess = from_bytes(foreign, cp_isolation=CODE_PAGES).best()
    encoding = guess.encoding if guess else "cp850"
    names = (raw[m].decode(encoding, "replace") if m in raw else m.orig_filename for m in members)
    files = [
        File(split_path(name), partial(_read_member, archive, member))
        for member, name in zip(members, names, strict=True)
        if split_path(name) and not name.endswith(("/", "\\"))
    ]
    doubt = "The ZIP does not say what alphabet its names are in. Rename a class that looks wrong."
    return files, [doubt] * (encoding != "utf_8")


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.file_size > MAX_FILE_MB * 2**20:
        raise LabError(f"The file is larger than the limit of {MAX_FILE_MB} MB.")
    with _reading("The ZIP is damaged at this file."), archive.open(member) as file:
        return file.read(member.file_size + 1)


@contextmanager
def _reading(refusal: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
        raise LabError(refusal) from error
