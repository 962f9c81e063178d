"""Where files live, and how they are written."""

import os
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).parent

# A wheel carries app.py, pages/ and assets/ inside the package; a clone has them beside it.
APP_ROOT = _PACKAGE if (_PACKAGE / "app.py").exists() else _PACKAGE.parent
ASSETS = APP_ROOT / "assets"


def home() -> Path:
    """The folder for runs, downloads and caches."""
    folder = os.environ.get("MLP_LAB_HOME") or user_data_path("mlp-lab", appauthor=False)
    return Path(folder).expanduser().absolute()


def write_atomically(path: Path, content: bytes | memoryview) -> None:
    """Replace `path` so that a reader, or a crash, finds the old file or the new one, whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
