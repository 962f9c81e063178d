"""Fetch CIFAR-10 or the extractor from Hugging Face, or from the mirror in HF_ENDPOINT.

The library's `hf_hub_download` starts afresh after a failure and waits in silence, so the file is
read through the library's session, from where an earlier try ended.
"""

import hashlib
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import httpx2
from filelock import FileLock
from huggingface_hub import get_session, hf_hub_url

from mlp_core.data.extractor import weights
from mlp_core.data.sources import cifar
from mlp_core.data.sources.imported import Progress
from mlp_core.errors import LabError

REPOSITORY, REVISION = "uoft-cs/cifar10", "0b2714987fa478483af9968de7c934580d0bb9a2"
SHA256 = {
    "train": "8428b53a88a11ac374111006708df51469e315a22ac6d66470afd9c78d2ae883",
    "test": "841389e6f2d64f28bf17310e430aebac20ec3ba611a3c5e231dc93c645ce84de",
}
PARQUET = b"PAR1"  # how such a file begins
TRIES = 5  # in a row that bring nothing
TIMEOUT, LONGEST_WAIT = 30, 300  # seconds

LOGIN = "this network sent a web page in its place, and may want you to log in with a browser"
REFUSALS: dict[int, str] = {
    HTTPStatus.FORBIDDEN: "the server, or a filter on this network, forbids it",
    HTTPStatus.NOT_FOUND: "the file is no longer at that address",
    HTTPStatus.TOO_MANY_REQUESTS: "this network has made too many requests, and must wait a while",
    HTTPStatus.NETWORK_AUTHENTICATION_REQUIRED: LOGIN,
}


class _Failure(Exception):
    """Its text is the cause. With `wait`, another try may succeed after so many seconds."""

    def __init__(self, cause: str, wait: int | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


class _File(NamedTuple):
    title: str
    repository: str
    revision: str
    name: str  # within the repository
    sha256: str
    start: bytes
    repository_type: str = "model"

    @property
    def url(self) -> str:
        endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
        return hf_hub_url(
            self.repository,
            self.name,
            repo_type=self.repository_type,
            revision=self.revision,
            endpoint=endpoint,
        )


def download_cifar(progress: Progress) -> None:
    """Fetch and decode what is missing or damaged."""
    if cifar.find_files():
        return
    folder = cifar.download_folder()
    files = {part: _cifar_file(part) for part in cifar.FILES}
    with _downloading("CIFAR-10", [*files.values()], folder):
        for part, name in cifar.FILES.items():
            if not (folder / name).is_file() or cifar.damage_in(folder, part):
                _fetch(files[part], folder / name, progress)
            progress(f"Decoding the {part} images", 1.0)
            if damage := cifar.damage_in(folder, part):
                raise LabError(damage)


def download_extractor(progress: Progress) -> None:
    if weights.is_here():
        return
    where = weights.REPOSITORY, weights.REVISION, weights.FILE
    file = _File(weights.NAME, *where, weights.SHA256, weights.START)
    with _downloading(weights.NAME, [file], weights.path().parent):
        if not weights.is_here():  # or it came while this waited for the lock
            _fetch(file, weights.path(), progress)


def _cifar_file(part: str) -> _File:
    name = f"plain_text/{cifar.FILES[part]}"
    return _File(f"the {part} images", REPOSITORY, REVISION, name, SHA256[part], PARQUET, "dataset")


@contextmanager
def _downloading(title: str, files: list[_File], folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):  # the app and a command may both be asked to
            yield
    except (OSError, _Failure) as error:
        reason = getattr(error, "strerror", None)
        cause = f"the file could not be saved ({reason})" if reason else str(error).rstrip(".")
        names = " and ".join(file.name.rpartition("/")[2] for file in files)
        them = "them" if files[1:] else "it"
        raise LabError(
            f"{title} could not be downloaded: {cause}. Try again, or fetch {names} from "
            f"{files[0].url.rpartition('/')[0]}/ and put {them} in {folder}"
        ) from error


def _fetch(file: _File, path: Path, progress: Progress) -> None:
    """A file gets its name only once its checksum is right."""
    draft, tries, share = path.with_suffix(".part"), 0, 0.0

    def show(now: float) -> None:
        nonlocal share
        progress(f"Downloading {file.title}", share := now)

    draft.touch()
    while True:
        size = draft.stat().st_size
        try:
            _complete(draft, file.url, file.start, show)
            break
        except _Failure as failure:
            tries = 1 if draft.stat().st_size > size else tries + 1
            if failure.wait is None or failure.wait > LONGEST_WAIT or tries == TRIES:
                raise
            for left in range(max(failure.wait, tries), 0, -1):
                progress(f"Trying again in {left} s: {failure}", share)
                time.sleep(1)
    with draft.open("rb") as content:
        arrived = hashlib.file_digest(content, "sha256").hexdigest()
    if arrived != file.sha256:
        draft.unlink()
        raise _Failure("the file that arrived has the wrong checksum")
    draft.replace(path)


def _complete(draft: Path, url: str, start: bytes, show: Callable[[float], None]) -> None:
    """Ask for what the draft lacks. It is not touched until the answer is known to be the file."""
    size = draft.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={size}-"} if size else {})
    try:
        with _session().stream("GET", url, headers=headers, timeout=TIMEOUT) as response:
            if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                return  # it lacks nothing
            if not response.is_success:
                raise _refusal(response)
            chunks = response.iter_bytes()
            first, is_rest = next(chunks, b""), response.status_code == HTTPStatus.PARTIAL_CONTENT
            if not is_rest and not (first and start.startswith(first[: len(start)])):
                raise _Failure(LOGIN)
            with draft.open("ab" if is_rest else "wb") as file:
                total = file.tell() + int(response.headers.get("Content-Length", 0))
                for chunk in chain([first], chunks):
                    file.write(chunk)
                    show(file.tell() / total if file.tell() <= total else 0.0)
    except (httpx2.InvalidURL, httpx2.UnsupportedProtocol) as error:
        raise _Failure("HF_ENDPOINT must be an address like https://mirror.example") from error
    except httpx2.HTTPError as error:
        cause = f"the server could not be reached, or the connection broke ({error})"
        raise _Failure(cause, wait=0) from error


def _session() -> httpx2.Client:
    """Making one fails only over the proxy in the environment."""
    try:
        return get_session()
    except (ImportError, ValueError, httpx2.InvalidURL) as error:
        raise _Failure(
            "the proxy in ALL_PROXY or HTTPS_PROXY cannot be used. A SOCKS proxy's address must "
            f'begin with socks5://, and it needs a package: "{sys.executable}" -m pip install '
            "socksio"
        ) from error


def _refusal(response: httpx2.Response) -> _Failure:
    status, headers = response.status_code, response.headers
    cause = f"{REFUSALS.get(status, 'the server answered with an error')} (HTTP {status})"
    if status not in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.REQUEST_TIMEOUT):
        return _Failure(cause)
    # Hugging Face gives the seconds as RateLimit: "resolvers";r=0;t=55, and others as Retry-After.
    told = re.search(r"(?:^|t=)(\d+)\b", headers.get("Retry-After") or headers.get("RateLimit", ""))
    return _Failure(cause, wait=int(told[1]) if told else 0)
