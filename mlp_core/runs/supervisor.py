"""Keep one warm worker beside the server."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import mlp_core
from mlp_core.paths import home

NICENESS = 10

_starting = threading.Lock()
_worker: subprocess.Popen[bytes] | None = None


def ensure_worker() -> None:
    """Start the worker, unless it is alive. It ends by itself when this process does."""
    global _worker
    with _starting:
        if _worker is None or _worker.poll() is not None:
            # multiprocessing would run app.py again in the child.
            _worker = start_at_low_priority([sys.executable, "-m", "mlp_core.runs.worker"])


def start_at_low_priority(command: list[str]) -> subprocess.Popen[bytes]:
    """Drawing comes first, and training takes what is left."""
    flags = 0
    if sys.platform == "win32":
        # Given at the start, because a venv's python.exe only launches the real one.
        flags = subprocess.BELOW_NORMAL_PRIORITY_CLASS
    process = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        cwd=Path(mlp_core.__file__).parent.parent,
        env=os.environ | _absolute_folders(),
        creationflags=flags,
    )
    if sys.platform != "win32":
        # Only root may ask for less niceness than it inherited.
        os.setpriority(os.PRIO_PROCESS, process.pid, max(NICENESS, os.nice(0)))
    return process


def _absolute_folders() -> dict[str, str]:
    folders = {"MLP_LAB_HOME": str(home())}
    if data := os.environ.get("MLP_LAB_DATA"):
        folders["MLP_LAB_DATA"] = str(Path(data).expanduser().absolute())
    return folders
