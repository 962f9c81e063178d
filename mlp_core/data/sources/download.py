"""Fetch CIFAR-10."""

import hashlib
from contextlib import AbstractContextManager
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

import httpx2
from filelock import FileLock
from huggingface_hub import constants
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.file_download import http_get

from mlp_core.data.sources import cifar
from mlp_core.data.sources.imported import Progress
from mlp_core.errors import LabError

URL = (
    "https://huggingface.co/datasets/uoft-cs/cifar10/resolve/"
    "0b2714987fa478483af9968de7c934580d0bb9a2/plain_text/"
)
SHA256 = {
    "train": "8428b53a88a11ac374111006708df51469e315a22ac6d66470afd9c78d2ae883",
    "test": "841389e6f2d64f28bf17310e430aebac20ec3ba611a3c5e231dc93c645ce84de",
}
REFUSALS: dict[int, str] = {
    HTTPStatus.FORBIDDEN: "the server, or a filter on this network, forbids it",
    HTTPStatus.NOT_FOUND: "the file is no longer at that address",
    HTTPStatus.TOO_MANY_REQUESTS: "this network has made too many requests, and must wait a while",
}

# Only whole chunks are saved, and a poor connection may never get through the library's 10 MB.
constants.DOWNLOAD_CHUNK_SIZE = 2**14


def download_cifar(progress: Progress) -> None:
    """Fetch and decode what is missing or damaged, going on from where an earlier try ended."""
    if cifar.find_files():
        return
    folder = cifar.download_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):  # the app and a command may both be asked to
            for part, name in cifar.FILES.items():
                if not (folder / name).is_file() or cifar.damage_in(folder, part):
                    bar = partial(_Bar, f"Downloading the {part} images", progress)
                    _fetch(folder / name, SHA256[part], bar)
                progress(f"Decoding the {part} images", 1.0)
                if damage := cifar.damage_in(folder, part):
                    raise LabError(damage)
    except (OSError, httpx2.HTTPError, _WrongChecksum) as error:
        raise LabError(
            f"CIFAR-10 could not be downloaded: {_cause(error)}. Try again, or fetch "
            f"{' and '.join(cifar.FILES.values())} from {URL} and put them in {folder}"
        ) from error


class _WrongChecksum(Exception):
    pass


def _fetch(path: Path, sha256: str, bar: Any) -> None:
    """A file gets its name only once its checksum is right."""
    draft = path.with_suffix(".part")
    with draft.open("ab") as file:
        try:
            http_get(URL + path.name, file, resume_size=file.tell(), tqdm_class=bar)
        except HfHubHTTPError as error:
            # This status says that the draft lacks nothing.
            if error.response.status_code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                raise
    with draft.open("rb") as file:
        arrived = hashlib.file_digest(file, "sha256").hexdigest()
    if arrived != sha256:
        draft.unlink()
        raise _WrongChecksum
    draft.replace(path)


def _cause(error: Exception) -> str:
    if isinstance(error, HfHubHTTPError):
        status = error.response.status_code
        return f"{REFUSALS.get(status, 'the server answered with an error')} (HTTP {status})"
    if isinstance(error, httpx2.HTTPError | ConnectionError):
        return f"the server could not be reached, or the connection broke ({error})"
    if isinstance(error, OSError):
        return f"the file could not be saved ({error.strerror or error})"
    return "the file that arrived has the wrong checksum"


class _Bar(AbstractContextManager["_Bar"]):
    """As much of a tqdm progress bar as `http_get` uses."""

    def __init__(
        self, text: str, progress: Progress, total: int | None, initial: int, **_: object
    ) -> None:
        self.text, self.progress, self.total, self.done = text, progress, total, initial

    def update(self, size: int) -> None:
        self.done += size
        self.progress(self.text, min(1.0, self.done / self.total) if self.total else 0.0)

    def __exit__(self, *_: object) -> None:
        pass
