"""Where train.py lands, beside the run that it was written from, with the default presets.

Name data sets to try others: python -m benchmarks.scripts spiral cifar10
"""

import subprocess
import sys
import time
from pathlib import Path

from benchmarks.harness import new_home
from mlp_core.data.datasets import BUILT_IN
from mlp_core.data.sources import tables
from mlp_core.data.sources.importing import read_data
from mlp_core.exports.script.course import course_of_run
from mlp_core.exports.script.saving import script_files
from mlp_core.models.architecture import NETWORKS
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.training.presets import make_recipe
from tests.helpers import finish, start


def main(folder: Path) -> None:
    workspace, script = Workspace(Store()), folder / "train.py"
    penguins = read_data(tables.EXAMPLE, tables.EXAMPLE_LABEL).collection
    datasets = BUILT_IN | {"penguins": OwnData(workspace).add("penguins", penguins)}
    print(f"{'':22} validation: run, train.py   test: run, train.py   lines seconds")
    for name in sys.argv[1:] or ["penguins", "spiral", "wave-curve", "mnist"]:
        name, _, only = name.partition("/")
        for network in (each for each in NETWORKS if only in ("", each)):
            run = finish(workspace, start(workspace, make_recipe(datasets[name], network)))
            for file, content in script_files(course_of_run(workspace.store, run)).items():
                (folder / file).write_bytes(content)
            started = time.perf_counter()
            output = subprocess.check_output([sys.executable, "-I", script], cwd=folder, text=True)
            validation, test = (line.split()[-1] for line in output.splitlines()[-2:])
            ours = [
                run.metric.show(score, 2) for score in (run.best.val_score, run.best.test_score)
            ]
            print(
                f"{name:10} {network:12} {ours[0]:>14} {validation:>9}{ours[1]:>12} {test:>9}"
                f"{len(script.read_bytes().splitlines()):8} {time.perf_counter() - started:7.1f}",
                flush=True,
            )


if __name__ == "__main__":
    with new_home() as home:
        main(home)
