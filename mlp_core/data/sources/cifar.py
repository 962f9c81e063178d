"""Find the CIFAR-10 files, decode them once and put their rows in a fixed order."""

import contextlib
import hashlib
import io
import os
import threading
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from mlp_core.data.description import Split
from mlp_core.data.sources.shipped import CIFAR10
from mlp_core.errors import LabError
from mlp_core.paths import ASSETS, home, write_atomically

FILES = {"train": "train-00000-of-00001.parquet", "test": "test-00000-of-00001.parquet"}
ROWS = {"train": 50_000, "test": 10_000}
SPLIT_SEED = b"0"
HOW_TO_GET = "Run: mlp-lab data download cifar10"

_checking = threading.Lock()  # visitors who arrive together wait for one decoding
_checked: dict[tuple[Path, int, int], str] = {}  # the damage in each version of a file


def download_folder() -> Path:
    return home() / "cifar10"


def find_files() -> Path | None:
    """The folder in which both files are sound, if there is one."""
    return next((f for f in _folders() if not any(damage_in(f, part) for part in FILES)), None)


def damage() -> str:
    """What is wrong with the files on this computer: a sentence for each damaged one."""
    return " ".join(filter(None, (damage_in(f, part) for f in _folders() for part in FILES)))


def damage_in(folder: Path, part: str) -> str:
    """Empty if the file is sound, which it is once it has been decoded."""
    version = _version(folder, part)
    with _checking:
        if version not in _checked:
            with contextlib.suppress(LabError):
                if not _cached(folder, part).exists():
                    _decode_and_cache(folder, part)
                _checked[version] = ""
        return _checked[version]


@cache
def samples() -> Split:
    """The first twenty test images, which ship with the app."""
    files = sorted((ASSETS / "cifar10-samples").glob("*.png"))
    images = np.stack([np.asarray(Image.open(file).convert("RGB")) for file in files])
    return Split(images, np.array([CIFAR10.classes.index(f.stem.split("-")[1]) for f in files]))


def load(part: str) -> Split:
    """The published "train" or "test" images, from the decoded cache where it is sound."""
    folder = find_files()
    if folder is None:
        raise LabError(f"{damage() or 'CIFAR-10 is not on this computer yet.'} {HOW_TO_GET}")
    unsound = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)
    with contextlib.suppress(*unsound), np.load(_cached(folder, part)) as file:
        return Split(file["images"], file["labels"])
    return _decode_and_cache(folder, part)


def decode(source: Path, rows: int) -> Split:
    """Read one parquet file, checking its columns and shapes."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    unsound = (pa.ArrowException, OSError, ValueError, TypeError, KeyError, SyntaxError)
    try:
        table = pq.read_table(source)
        if not {"img", "label"} <= set(table.column_names):
            raise ValueError("it needs the columns img and label")
        if len(table) != rows:
            raise ValueError(f"it has {len(table):,} rows in place of {rows:,}")
        labels = table["label"].to_numpy()
        if not np.isin(labels, range(len(CIFAR10.classes))).all():
            raise ValueError("its labels are not all between 0 and 9")
        images = np.empty((rows, *CIFAR10.shape), np.uint8)
        for row, cell in enumerate(table["img"].to_pylist()):
            picture = Image.open(io.BytesIO(cell["bytes"]))
            if picture.size != CIFAR10.shape[:2]:
                raise ValueError(f"picture {row} is not 32 × 32")
            images[row] = np.asarray(picture.convert("RGB"))
    except unsound as error:
        cause = str(error).strip().rstrip(".")
        raise LabError(f"{source} is damaged, or is not CIFAR-10: {cause}.") from error
    return Split(images, labels.astype(np.int64))


def in_fixed_order(split: Split) -> Split:
    """Shuffle by a seeded hash of the pixels, with the shipped samples first.

    Copies of CIFAR-10 differ in row order. A shuffle by row number would give each copy its own
    validation split, full of images that the shipped models were trained on.
    """
    first = {image.tobytes(): place for place, image in enumerate(samples().inputs)}

    def rank(row: int) -> tuple[int, bytes]:
        pixels = split.inputs[row].tobytes()
        return first.get(pixels, len(first)), hashlib.sha256(SPLIT_SEED + pixels).digest()

    return split.take(np.array(sorted(range(len(split.labels)), key=rank)))


def _folders() -> list[Path]:
    """Those that hold both files, the user's own first."""
    folders = [download_folder()]
    if given := os.environ.get("MLP_LAB_DATA"):
        folders[:0] = [Path(given).expanduser() / "cifar10", Path(given).expanduser()]
    return [f for f in dict.fromkeys(folders) if all((f / n).is_file() for n in FILES.values())]


def _version(folder: Path, part: str) -> tuple[Path, int, int]:
    stamp = (folder / FILES[part]).stat()
    return folder / FILES[part], stamp.st_size, stamp.st_mtime_ns


def _cached(folder: Path, part: str) -> Path:
    stamp = (folder / FILES[part]).stat()
    return home() / "cache" / f"cifar10-{part}-{stamp.st_size}-{int(stamp.st_mtime)}.npz"


def _decode_and_cache(folder: Path, part: str) -> Split:
    version, cached = _version(folder, part), _cached(folder, part)
    try:
        split = in_fixed_order(decode(folder / FILES[part], ROWS[part]))
    except LabError as error:
        _checked[version] = str(error)
        raise
    with contextlib.suppress(OSError):  # a full or read-only home costs time, nothing else
        cached.parent.mkdir(parents=True, exist_ok=True)
        content = io.BytesIO()
        np.savez(content, images=split.inputs, labels=split.labels)
        write_atomically(cached, content.getbuffer())
    return split
