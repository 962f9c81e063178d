"""Where files live, and how they are written."""

import glob
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_exponential

_PACKAGE = Path(__file__).parent

# A wheel carries app.py, pages/ and assets/ inside the package; a clone has them beside it.
APP_ROOT = _PACKAGE if (_PACKAGE / "app.py").exists() else _PACKAGE.parent
ASSETS = APP_ROOT / "assets"

BLOCKED_SECONDS = 5  # how long another program may hold a file before writing to it fails


def home() -> Path:
    """The folder for runs, downloads and caches."""
    folder = os.environ.get("MLP_LAB_HOME") or user_data_path("mlp-lab", appauthor=False)
    return Path(folder).expanduser().absolute()


def write_atomically(path: Path, content: bytes | memoryview) -> None:
    """Replace `path` so that a reader, or a crash, finds the old file or the new one, whole.

    Raises PermissionError, and keeps the old file, if another program will not let go of it.
    """
    _remove_abandoned_drafts(path)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, path)
    finally:
        with suppress(OSError):  # a draft that is held too must not hide the first error
            draft.unlink()


def _remove_abandoned_drafts(path: Path) -> None:
    """Those of processes that were killed as they wrote this file."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.[0-9]*.part"):
        from psutil import pid_exists  # seldom needed

        with suppress(OSError, ValueError, OverflowError):
            if not pid_exists(int(draft.stem.removeprefix(f".{path.name}."))):
                draft.unlink()


@retry(
    retry=retry_if_exception_type(PermissionError),
    wait=wait_exponential(multiplier=0.005, max=0.1),
    stop=stop_after_delay(BLOCKED_SECONDS),
    reraise=True,
)
def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while a reader, such as a page or a virus scanner, has either file open."""
    draft.replace(path)
