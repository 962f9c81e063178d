"""Estimated against measured time and memory, from a small network up to the parameter limit.

Each is a stored run in a process of its own, on one thread. Its time is CPU seconds from the first
step to the last checkpoint. "Watching" is the part of that outside the steps, each epoch's
validation and the closing test: the live statistics, the store and the checkpoints.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest.mock import patch

from mlp_core.data.sources.shipped import MNIST
from mlp_core.models.architecture import ModelName
from mlp_core.models.model import Model
from mlp_core.runs.job import Job
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.training.estimate import estimate
from mlp_core.training.presets import Preset, make_recipe
from mlp_core.training.trainer import Trainer

MEDIUM: dict[str, Any] = {"depth": 3, "width": 800, "epochs": 1, "train_size": 24_000}
LARGE: dict[str, Any] = {"depth": 3, "width": 2048, "epochs": 2, "train_size": 24_000}
CASES: dict[str, tuple[ModelName, Preset, dict[str, Any]]] = {
    "single-layer": ("single-layer", "default", {}),
    "numpy-mlp": ("numpy-mlp", "default", {"epochs": 3}),
    "bn-5, original": ("bn-5", "original", {"epochs": 1}),
    "bn-5, default": ("bn-5", "default", {}),
    "3 × 800, Muon": ("bn-5", "default", MEDIUM),
    "3 × 800, Muon, float32": ("bn-5", "default", MEDIUM | {"bfloat16": False}),
    "3 × 2,048, AdamW": ("bn-5", "default", LARGE | {"optimiser": "adamw"}),
}


# Reports and checkpoints fall due by CPU time here, or a busy machine would add to them.
@patch("time.perf_counter", time.process_time)
@patch("time.monotonic", time.process_time)
def measure(name: str) -> str:
    model, preset, changes = CASES[name]
    recipe = make_recipe(MNIST, model, preset, device="cpu", **changes)
    expected, spent = estimate(recipe), list[float]()
    for kind, method in (Trainer, "take_step"), (Trainer, "validate"), (Model, "score"):
        setattr(kind, method, _timed(getattr(kind, method), spent))
    with tempfile.TemporaryDirectory() as home:
        store = Store(Path(home))
        job = Job(store, Workspace(store).start([(name, recipe)])[0].id, ("queued",))
        started = time.process_time()
        while job.advance():
            pass
        seconds = time.process_time() - started
    assert job.run.status == "finished", job.run.message
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    return (
        f"{name:23} {recipe.architecture.parameter_count:10,} parameters: "
        f"{expected.seconds:5.1f} s estimated, {seconds:5.1f} s measured; "
        f"{expected.megabytes:5,.0f} MB estimated, {megabytes:5,.0f} MB measured; "
        f"watching {1 - sum(spent) / seconds:.0%}"
    )


def _timed(method: Callable[..., object], spent: list[float]) -> Callable[..., object]:
    def timed(*arguments: object) -> object:
        started = time.process_time()
        result = method(*arguments)
        spent.append(time.process_time() - started)
        return result

    return timed


if __name__ == "__main__":
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for line in pool.imap(measure, CASES):
            print(line, flush=True)
