"""The original recipe step for step: a stored run with all live statistics, and a plain loop.

Runs on every device that is present. The two take turns, an epoch each.
"""

import tempfile
import time
from itertools import islice
from pathlib import Path

import torch

from benchmarks.plain import STEPS, PlainLoop
from mlp_core.data.sources.shipped import MNIST
from mlp_core.runs.job import Job
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.training.devices import available_devices
from mlp_core.training.presets import make_recipe


def measure(store: Store, device: str) -> None:
    recipe = make_recipe(MNIST, "bn-5", "original", device=device)
    job = Job(store, Workspace(store).start([("steps", recipe)])[0].id, ("queued",))
    steps, ours, plain = PlainLoop(0, device).steps(), 0.0, 0.0
    for epoch in range(1, recipe.epochs + 1):
        started = time.perf_counter()
        while job.run.step < epoch * recipe.steps_per_epoch:
            job.advance()
        between = time.perf_counter()
        list(islice(steps, recipe.steps_per_epoch))
        torch.get_device_module(device).synchronize()
        ours, plain = ours + between - started, plain + time.perf_counter() - between
    job.release()
    print(
        f"{device}, {STEPS:,} steps: ours {ours:.1f} s, plain {plain:.1f} s ({plain / ours:.2f}×)"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        for present in available_devices():
            measure(Store(Path(home)), present)
