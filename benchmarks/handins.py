"""The time to pack the usual homework as a hand-in, and to check thirty and three hundred."""

import io
import os
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from mlp_core.data.sources.shipped import MNIST
from mlp_core.experiments.search.plan import begin, make_plan
from mlp_core.exports import export_model
from mlp_core.exports.handins.finding import only_model
from mlp_core.exports.handins.making import MODEL, hand_in
from mlp_core.exports.handins.register import Register
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.training.presets import make_recipe
from tests.helpers import finish

HOMEWORK: dict[str, list[object]] = {
    "learning_rate": [0.001, 0.003, 0.01],
    "width": [32, 64, 128],
    "activation": ["relu", "tanh"],
}
SEEDS, CLASSES = 3, (30, 300)
BRIEFLY = {
    "optimiser": "adamw",
    "augmentation": "none",
    "depth": 1,
    "epochs": 2,
    "train_size": 1024,
}


@contextmanager
def timed(what: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{what}: {time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} s of CPU")


def anothers(content: bytes, student: int) -> bytes:
    """The same hand-in, with other weights."""
    model = only_model("work.zip", content)
    weights = {name: value * (1 + student / 1000) for name, value in model.weights.items()}
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        new.writestr(MODEL, export_model(replace(model, weights=weights), "safetensors"))
        for name in set(old.namelist()) - {MODEL}:
            new.writestr(name, old.read(name))
    return file.getvalue()


def main() -> None:
    workspace = Workspace(Store())
    runs = begin(
        workspace, make_plan(make_recipe(MNIST, "bn-5", "default", **BRIEFLY), HOMEWORK, SEEDS)
    )
    for run in runs:
        if workspace.get(run.id).status == "queued":
            finish(workspace, run)
    with timed(f"Packing a search of {len(runs)} runs"):
        content = hand_in(workspace.store, workspace.entry(runs[0].entry))
    network = only_model("work.zip", content).architecture
    print(f"It takes {len(content) / 1000:.0f} kB, with {network.parameter_count:,} parameters.")
    for size in CLASSES:
        files = [(f"{student}.zip", anothers(content, student)) for student in range(size)]
        Register(workspace).clear()
        with timed(f"Checking {size} different hand-ins on MNIST"):
            assert not any(row.problem for row in Register(workspace).add(files))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["MLP_LAB_HOME"] = home
        main()
