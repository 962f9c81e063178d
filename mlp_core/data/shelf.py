"""One person's own data sets on disk. See docs/formats.md.

Every version is a file of its own that never changes, so an edit cannot reach what a run used.
"""

import hashlib
import io
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from mlp_core.data.collection import Collection
from mlp_core.data.description import Dataset, Split
from mlp_core.data.kinds import kind_of
from mlp_core.data.splits import deal
from mlp_core.errors import LabError
from mlp_core.paths import home, write_atomically

FORMAT_VERSION = 2
CURRENT, FEATURES = "current.json", "features.sqlite"


class _Current(msgspec.Struct):
    format_version: int
    dataset: Dataset


class NoSuchDataset(LabError):
    def __init__(self, name: str) -> None:
        super().__init__(f"There is no data set {name!r}. It may have been deleted.")


class Shelf:
    def __init__(self, owner: str) -> None:
        self.owner, self.folder = owner, home() / "datasets" / owner

    def datasets(self) -> list[Dataset]:
        """The current version of each, without any that is unreadable."""
        found = []
        for file in self.folder.glob(f"*/{CURRENT}"):
            with suppress(LabError):
                found.append(_read_current(file, file.parent.name))
        return sorted(found, key=lambda dataset: dataset.name.casefold())

    def get(self, name: str) -> Dataset:
        return _read_current(self._place(name) / CURRENT, name)

    def is_taken(self, name: str) -> bool:
        return (self._place(name) / CURRENT).exists()

    def has(self, dataset: Dataset) -> bool:
        return self._file(dataset).is_file()

    def collection(self, dataset: Dataset) -> Collection:
        with self._open(dataset) as file:
            names = "stored", "labels", "given", *["bursts"] * ("bursts" in file)
            return Collection(dataset.on_pixels, *(file[name] for name in names))

    def dealt(self, dataset: Dataset) -> Split:
        """The examples as they are stored: those for training, for validation and for the test."""
        with self._open(dataset) as file:
            return Split(file["stored"], file["labels"]).take(file["order"])

    def order(self, dataset: Dataset) -> np.ndarray:
        """Which row of the collection each of the dealt examples is."""
        with self._open(dataset) as file:
            return np.asarray(file["order"])

    def features_file(self, dataset: Dataset) -> Path:
        """One for all its versions."""
        return self._place(dataset.name) / FEATURES

    def put(self, collection: Collection) -> Dataset:
        """Split it, and make it the current version. A kill leaves the old one or the new."""
        dataset, labels, order = split_up(collection)
        dataset = msgspec.structs.replace(dataset, owner=self.owner)
        arrays = {"stored": collection.stored, "given": collection.given.astype(np.int8)}
        arrays |= {"bursts": collection.bursts} if collection.bursts.any() else {}
        content = io.BytesIO()
        np.savez(content, allow_pickle=False, labels=labels, order=order, **arrays)
        self._place(dataset.name).mkdir(parents=True, exist_ok=True)
        for leftover in self.folder.glob("*/.*.part"):  # of a kill
            leftover.unlink()
        write_atomically(self._file(dataset), content.getbuffer())
        current = msgspec.json.encode(_Current(FORMAT_VERSION, dataset))
        write_atomically(self._place(dataset.name) / CURRENT, current)
        return dataset

    def keep_only(self, current: Dataset, used: Iterable[Dataset]) -> None:
        """Delete the earlier versions of a data set that are not `used`."""
        kept = {self._file(dataset) for dataset in (current, *used)}
        for file in {*self._place(current.name).glob("*.npz")} - kept:
            with suppress(OSError):  # Windows, while it is being read: the next edit tries again
                file.unlink()

    def remove(self, name: str) -> None:
        if not self.is_taken(name):
            raise NoSuchDataset(name)
        (self._place(name) / CURRENT).unlink()
        shutil.rmtree(self._place(name), ignore_errors=True)

    def _place(self, name: str) -> Path:
        """A user's text is never a path."""
        return (
            self.folder / hashlib.sha256(name.casefold().encode(errors="replace")).hexdigest()[:16]
        )

    def _file(self, dataset: Dataset) -> Path:
        return self._place(dataset.name) / f"{dataset.fingerprint}.npz"

    @contextmanager
    def _open(self, dataset: Dataset) -> Iterator[Any]:
        try:
            with self._file(dataset).open("rb") as raw, np.load(raw, allow_pickle=False) as file:
                yield file
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise LabError(
                f"The file of {dataset.title} is damaged or missing. Delete the data set, and "
                "add it again."
            ) from error


def split_up(collection: Collection) -> tuple[Dataset, np.ndarray, np.ndarray]:
    """Its description with its sizes and fingerprint, its labels, and its rows part by part."""
    parts = deal(collection)
    dataset = kind_of(collection.dataset).fit(collection.dataset, collection.stored[parts[0]])
    dataset = msgspec.structs.replace(dataset, sizes=tuple(map(len, parts)))
    order = np.concatenate(parts)
    labels = collection.labels.astype(np.float64 if dataset.task == "regress" else np.int64)
    fingerprint = _fingerprint(dataset, collection.stored, labels, order)
    return msgspec.structs.replace(dataset, fingerprint=fingerprint), labels, order


def megabytes_by_owner() -> dict[str, float]:
    sizes: dict[str, float] = {}
    folder = home() / "datasets"
    for file in [*folder.glob("*/*/*.npz"), *folder.glob(f"*/*/{FEATURES}")]:
        with suppress(FileNotFoundError):
            sizes[file.parts[-3]] = sizes.get(file.parts[-3], 0) + file.stat().st_size / 2**20
    return sizes


def _read_current(file: Path, name: str) -> Dataset:
    try:
        content = msgspec.json.decode(file.read_bytes(), type=dict[str, Any])
        if content.get("format_version") not in range(1, FORMAT_VERSION + 1):  # 2 only adds fields
            raise LabError(f"{name} was stored by a newer MLP Lab. Update MLP Lab to open it.")
        return msgspec.convert(content, _Current).dataset
    except (FileNotFoundError, NotADirectoryError):
        raise NoSuchDataset(name) from None
    except (OSError, UnicodeDecodeError, msgspec.DecodeError) as error:
        raise LabError(f"The description of {name} cannot be read: {error}.") from error


def _fingerprint(
    dataset: Dataset, stored: np.ndarray, labels: np.ndarray, order: np.ndarray
) -> str:
    """Of everything that decides what a run sees, and of nothing else."""
    nameless = msgspec.structs.replace(dataset, name="", title="", owner="", fingerprint="")
    fields = msgspec.structs.asdict(nameless)
    if dataset.task == "classify":  # so an edit that is undone gives a version 1 set its own back
        del fields["task"], fields["label_unit"]
    if not dataset.photo_side:
        del fields["photo_side"]
    digest = hashlib.sha256(msgspec.json.encode(fields) + labels[order].tobytes())
    for row in order.tolist():
        digest.update(stored[row].tobytes())
    return digest.hexdigest()[:16]
