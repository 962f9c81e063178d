"""Open a user's file or ZIP, and read the names in a ZIP. Nothing is ever unpacked to the disk."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from mlp_core.errors import LabError

HOUSEKEEPING = ("__macosx", "thumbs.db", "desktop.ini", "__pycache__", "icon\r")
ENCRYPTED, NAMED_IN_UTF8 = 0x1, 0x800  # flags of a ZIP's member
UNICODE_PATH = 0x7075  # an extra field, which 7-Zip, WinRAR and WinZip write
# Without either, macOS writes UTF-8, and Windows the code page of its language.
CODE_PAGES = ["cp850", "cp866", "cp932", "gbk", "cp949"]


@contextmanager
def open_file(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise LabError(f"The file cannot be read: {error.strerror}.") from error


def open_zip(file: BinaryIO) -> zipfile.ZipFile:
    with reading_zip("The ZIP is cut short or damaged. Make or download it again."):
        archive = zipfile.ZipFile(file)
    members = archive.infolist()
    if any(member.flag_bits & ENCRYPTED for member in members):
        raise LabError("The ZIP has a password. Unpack it, and add what is in it.")
    # Of the others, Python reads some not at all, and the rest without a bound on memory.
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise LabError("The ZIP is compressed in an unusual way. Unpack it, and add what is in it.")
    return archive


def member_names(archive: zipfile.ZipFile) -> tuple[list[str], bool]:
    """In the order of `infolist`, and whether their alphabet had to be guessed."""
    members = archive.infolist()
    said = list(map(_unicode_name, members))
    raw = [b"" if name else _raw_name(m) for m, name in zip(members, said, strict=True)]
    encoding = "utf_8"
    try:  # all or none: one short name in another alphabet can be valid UTF-8 by chance
        b" ".join(raw).decode(encoding)
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes  # slow to import

        folders = {part for name in raw for part in name.split(b"/")[:-1] or [name]}
        foreign = b" ".join(sorted(part for part in folders if not part.isascii()))
        guess = from_bytes(foreign, cp_isolation=CODE_PAGES).best() if foreign else None
        encoding = guess.encoding if guess else CODE_PAGES[0]
    names = [name or old.decode(encoding, "replace") for name, old in zip(said, raw, strict=True)]
    return names, encoding != "utf_8"


def visible_members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    named = zip(member_names(archive)[0], archive.infolist(), strict=True)
    return {n: m for n, m in named if not n.endswith("/") and not any(map(is_hidden, n.split("/")))}


def is_hidden(name: str) -> bool:
    """Its owner does not see it, so it is left out without a word."""
    return name.casefold() in HOUSEKEEPING or name.startswith(".")


@contextmanager
def reading_zip(refusal: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
        raise LabError(refusal) from error


def _raw_name(member: zipfile.ZipInfo) -> bytes:
    return member.orig_filename.encode("utf-8" if member.flag_bits & NAMED_IN_UTF8 else "cp437")


def _unicode_name(member: zipfile.ZipInfo) -> str:
    """Empty if the ZIP does not give one. The checksum shows a field that a renaming outdated."""
    extra, start = member.extra, struct.pack("<BI", 1, zlib.crc32(_raw_name(member)))
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        content, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == UNICODE_PATH and content.startswith(start):
            with suppress(UnicodeDecodeError):
                return content[len(start) :].decode()
    return member.orig_filename if member.flag_bits & NAMED_IN_UTF8 else ""
