"""Keep one warm worker beside the server."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil

import mlp_core
from mlp_core.paths import home

LOW_PRIORITY = psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 10

_starting = threading.Lock()
_worker: subprocess.Popen[bytes] | None = None


def ensure_worker() -> None:
    """Start the worker, unless it is alive. It ends by itself when this process does."""
    global _worker
    with _starting:
        if _worker is None or _worker.poll() is not None:
            # multiprocessing would run app.py again in the child.
            _worker = subprocess.Popen(
                [sys.executable, "-m", "mlp_core.runs.worker"],
                stdin=subprocess.PIPE,
                cwd=Path(mlp_core.__file__).parent.parent,
                env=os.environ | _absolute_folders(),
            )
            lower_priority(_worker.pid)


def lower_priority(pid: int) -> None:
    """Drawing comes first, and training takes what is left."""
    with suppress(psutil.Error):  # it has ended, or it started lower than this
        process = psutil.Process(pid)
        process.nice(LOW_PRIORITY)
        for child in process.children():  # a venv's python.exe only launches the real one
            child.nice(LOW_PRIORITY)


def _absolute_folders() -> dict[str, str]:
    folders = {"MLP_LAB_HOME": str(home())}
    if data := os.environ.get("MLP_LAB_DATA"):
        folders["MLP_LAB_DATA"] = str(Path(data).expanduser().absolute())
    return folders
