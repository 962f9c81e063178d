"""Start workers: one stays warm beside the server, and more come for a search or a class."""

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
SPARE_SECONDS = 180  # that any worker but the first stays when idle

_starting = threading.Lock()
_workers: dict[int, subprocess.Popen[bytes]] = {}


def ensure_workers(count: int = 1) -> None:
    """Start those of the server's first `count` workers that are not alive."""
    with _starting:
        for place in range(count):
            if place not in _workers or _workers[place].poll() is not None:
                _workers[place] = start_worker(
                    *[f"--idle={SPARE_SECONDS}", "--cpu-only"] * (place > 0)
                )
                lower_priority(_workers[place].pid)


def start_worker(*options: str) -> subprocess.Popen[bytes]:
    """It ends by itself when this process does. multiprocessing would run app.py again in it."""
    return subprocess.Popen(
        [sys.executable, "-m", "mlp_core.runs.worker", *options],
        stdin=subprocess.PIPE,
        cwd=Path(mlp_core.__file__).parent.parent,
        env=os.environ | _absolute_folders(),
    )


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
