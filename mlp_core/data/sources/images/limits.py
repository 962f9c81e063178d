"""How much may be imported. Each limit is checked before the work that it bounds."""

from collections.abc import Iterable
from zipfile import ZipFile

from mlp_core.data.collection import MAX_EXAMPLES
from mlp_core.data.description import MAX_CLASSES
from mlp_core.data.names import natural_order
from mlp_core.errors import LabError

MAX_FILES = 250_000  # of any sort: macOS adds a hidden one for each picture
MAX_ZIP_MB = 4000  # unpacked; its pictures are read one at a time
MAX_ARRAYS_MB = 750  # unpacked, and in memory at once; CIFAR-10 as float32 just fits
MAX_DRAWINGS_MB = 100  # unpacked
MAX_INFLATION = 200  # times; MNIST as float64 shrinks to about a twentieth
HARMLESS_MB = 100  # however small it was


def check_files(count: int) -> None:
    if count > MAX_FILES:
        raise LabError(f"There are more than {MAX_FILES:,} files and folders, which is the limit.")


def check_examples(count: int) -> None:
    if count > MAX_EXAMPLES:
        raise LabError(f"There are more than {MAX_EXAMPLES:,} pictures, which is the limit.")


def check_unpacked(archive: ZipFile, limit_mb: int) -> None:
    """A member is never read past the size that it claims, so the claims can be believed."""
    unpacked, packed = sum(member.file_size for member in archive.infolist()), archive.start_dir
    size = f"The file unpacks to {unpacked / 2**20:,.0f} MB"
    if unpacked > limit_mb * 2**20:
        raise LabError(f"{size}, and the limit is {limit_mb:,} MB.")
    if unpacked > max(HARMLESS_MB * 2**20, MAX_INFLATION * packed):
        raise LabError(f"{size}, more than the limit of {MAX_INFLATION} times its own size.")


def check_classes(count: int) -> None:
    if count > MAX_CLASSES:
        raise LabError(f"There are {count:,} classes, and the limit is {MAX_CLASSES}.")


def classes_of(labels: Iterable[str]) -> list[str]:
    """The different labels, in order."""
    check_classes(len(different := set(labels)))
    return sorted(sorted(different), key=natural_order)
