"""Each device on the work that users give it: stored runs and searches, with all their records.

"Ready" is the time in a process that has trained there before, as the app's worker has. "Whole"
is a command from its start to its end, with Python's, PyTorch's and the device's start-up.
"""

import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from mlp_core.data.sources.shipped import MNIST
from mlp_core.experiments.search.plan import begin, make_plan
from mlp_core.experiments.search.results import combinations
from mlp_core.runs.store import Store
from mlp_core.runs.worker import Worker
from mlp_core.runs.workspace import Workspace
from mlp_core.setting import as_text
from mlp_core.training.devices import available_devices
from mlp_core.training.presets import Preset, make_recipe


class Case(NamedTuple):
    preset: Preset
    settings: dict[str, Any] = {}
    varied: dict[str, list[Any]] = {}
    seeds: int = 1


SMALL = {"depth": 3, "width": 128, "optimiser": "adamw", "batch_size": 512, "epochs": 2}
RATES = [round(0.001 * 1.5**n, 4) for n in range(10)]
CASES = {
    "sprint": Case("sprint"),
    "default": Case("default"),
    "original": Case("original"),
    "54-sprints": Case(
        "sprint", {}, {"learning_rate": RATES[4:], "weight_decay": [0, 0.01, 0.1]}, seeds=3
    ),
    "1000-runs": Case(
        "original", SMALL, {"learning_rate": RATES, "weight_decay": [0, 0.01, 0.03, 0.1, 0.3]}, 20
    ),
}


def ready(case: Case, device: str) -> tuple[float, float]:
    """Seconds from Start to the stored, ranked result, and its accuracy on validation."""
    with tempfile.TemporaryDirectory() as home:
        workspace, started = Workspace(Store(Path(home))), time.perf_counter()
        recipe = make_recipe(MNIST, "bn-5", case.preset, device=device, threads=1, **case.settings)
        if case.varied:
            begin(workspace, make_plan(recipe, case.varied, case.seeds))
        else:
            workspace.start([("run", recipe)])
        worker = Worker(workspace.store)
        while worker.work() or worker.work():
            pass
        runs = workspace.runs()
        best = combinations(runs)[0].best_run if case.varied else runs[0]
        assert {run.status for run in runs} == {"finished"}, {run.message for run in runs}
        return time.perf_counter() - started, best.best.val_score or 0


def whole(case: Case, device: str) -> float:
    words = ["search" if case.varied else "train", "--dataset=mnist", f"--preset={case.preset}"]
    words += [f"--set={n}={v}" for n, v in (case.settings | {"device": device}).items()]
    words += [f"--vary={name}={as_text(values)}" for name, values in case.varied.items()]
    words += [f"--seeds={case.seeds}"] * bool(case.varied)
    with tempfile.TemporaryDirectory() as home:
        started, environment = time.perf_counter(), os.environ | {"MLP_LAB_HOME": home}
        command = [sys.executable, "-m", "mlp_core", *words]
        subprocess.run(command, env=environment, check=True, capture_output=True)
        return time.perf_counter() - started


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--device", default=available_devices()[0])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    ready(CASES["sprint"], args.device)
    for name in args.cases:
        rounds = [ready(CASES[name], args.device) for _ in range(args.rounds)]
        times = ", ".join(f"{seconds:.2f}" for seconds, _ in rounds)
        print(
            f"{args.device} {name}: ready {median(seconds for seconds, _ in rounds):.2f} s "
            f"({times}), whole {whole(CASES[name], args.device):.1f} s, best {rounds[0][1]:.2%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
