"""The extractor's file: where it comes from, and whether it is here."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from mlp_core.errors import LabError
from mlp_core.paths import home

NAME, MEGABYTES = "DINOv2-small", 88
REPOSITORY, REVISION = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE = "model.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
START = b"\x60\x5c\0\0"  # how the file begins

WITHOUT_IT = (
    "Without it a network learns from pixels, which takes hundreds of photos a class, and tells "
    "everyday objects apart little better than guessing."
)


class Missing(LabError):
    def __init__(self) -> None:
        fault = f"is damaged or of another version in {path().parent}"
        super().__init__(
            f"Features come from the pretrained network {NAME}, which "
            f"{fault if path().exists() else 'is not on this computer'}. Download it "
            f"({MEGABYTES} MB) on the Predict page, or with: mlp-lab data download extractor"
        )


def path() -> Path:
    folder = os.environ.get("MLP_LAB_EXTRACTOR") or home() / "extractor"
    return Path(folder).expanduser() / FILE


def is_here() -> bool:
    try:
        return _is_sound(path(), path().stat().st_mtime_ns)
    except OSError:
        return False


def load() -> dict[str, np.ndarray]:
    if not is_here():
        raise Missing
    return _read(path())


@lru_cache(maxsize=4)
def _is_sound(file: Path, modified: int) -> bool:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == SHA256


@lru_cache(maxsize=1)
def _read(file: Path) -> dict[str, np.ndarray]:
    return load_file(file)
