"""Fetch CIFAR-10."""

from collections.abc import Callable
from dataclasses import dataclass

from mlp_core.data import cifar
from mlp_core.errors import LabError

URL = (
    "https://huggingface.co/datasets/uoft-cs/cifar10/resolve/"
    "0b2714987fa478483af9968de7c934580d0bb9a2/plain_text/"
)
SHA256 = {
    "train": "8428b53a88a11ac374111006708df51469e315a22ac6d66470afd9c78d2ae883",
    "test": "841389e6f2d64f28bf17310e430aebac20ec3ba611a3c5e231dc93c645ce84de",
}

Progress = Callable[[str, float], None]  # what is happening, and the share of it that is done


def download_cifar(progress: Progress) -> None:
    """Fetch what is missing, then decode it. A file appears only once its checksum is right."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    folder = cifar.download_folder()
    try:
        for part, name in cifar.FILES.items() if cifar.find_files() is None else ():
            bar = _Bar(f"Downloading the {part} images", progress)
            downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=1 << 20, timeout=20)
            pooch.retrieve(URL + name, SHA256[part], name, folder, downloader=downloader)
    except (OSError, ValueError) as error:
        raise LabError(
            f"CIFAR-10 could not be downloaded: {_cause(error)}. Try again, or fetch "
            f"{' and '.join(cifar.FILES.values())} from {URL} and put them in {folder}"
        ) from error
    for done, part in enumerate(cifar.FILES):
        progress("Decoding the images", done / len(cifar.FILES))
        cifar.load(part)


def _cause(error: Exception) -> str:
    import requests

    if isinstance(error, requests.RequestException):
        return "the server could not be reached, or the connection broke"
    if isinstance(error, OSError):
        return f"the file could not be saved ({error.strerror or error})"
    return "the file that arrived has the wrong checksum"


@dataclass
class _Bar:
    """The progress bar interface that pooch calls."""

    text: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        self.progress(self.text, min(1.0, self.done / self.total) if self.total else 0.0)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass
