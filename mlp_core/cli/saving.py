"""Writing the file that a command was given, without destroying one of the user's.

MLP Lab knows its own files by their checksums, so one that was edited counts as the user's.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from mlp_core.errors import LabError
from mlp_core.models.files import read_model
from mlp_core.paths import home, write_atomically


def check_free(path: Path, force: bool) -> None:
    """Call it for every file before the work begins, so that none is written in vain."""
    if not path.parent.is_dir():
        raise LabError(f"{path} cannot be written: there is no folder {path.parent}.")
    if path.exists() and not path.is_file():
        raise LabError(f"{path} cannot be written: it is not a file.")
    if path.exists() and not force and not _can_be_replaced(path):
        raise LabError(
            f"{path} exists, and is not as MLP Lab wrote it. Choose another name, or replace it "
            "with --force."
        )


def save(path: Path, content: bytes) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise LabError(f"{path} cannot be written: {error.strerror}.") from error
    with suppress(OSError):  # without the receipt, replacing the file takes --force
        receipt = _receipt(hashlib.sha256(content).hexdigest())
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()


def _can_be_replaced(path: Path) -> bool:
    with path.open("rb") as file:
        if _receipt(hashlib.file_digest(file, "sha256").hexdigest()).exists() or not file.tell():
            return True
    with suppress(LabError):  # a model carries its checksum, wherever it was written
        return bool(read_model(path))
    return False


def _receipt(checksum: str) -> Path:
    return home() / "cache" / "written" / checksum[:32]
