"""Where train.py lands, beside the run that it was written from, with the default presets.

Name data sets to try others: python -m benchmarks.scripts spiral cifar10
"""

import contextlib
import io
import os
import runpy
import sys
import tempfile
import time
from pathlib import Path

from mlp_core.data.datasets import BUILT_IN
from mlp_core.data.sources import tables
from mlp_core.exports.script.course import course_of_run
from mlp_core.exports.script.saving import script_files
from mlp_core.models.architecture import NETWORKS
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.training.presets import make_recipe
from tests.helpers import finish, start


def main(folder: Path) -> None:
    os.environ["MLP_LAB_HOME"] = str(folder)
    workspace, script = Workspace(Store()), folder / "train.py"
    penguins = tables.read_path(tables.EXAMPLE, tables.EXAMPLE_LABEL).collection
    datasets = BUILT_IN | {"penguins": OwnData(workspace).add("penguins", penguins)}
    print(f"{'':22} validation: run, train.py   test: run, train.py   lines   CPU s")
    for name in sys.argv[1:] or ["penguins", "spiral", "mnist"]:
        name, _, only = name.partition("/")
        for network in (each for each in NETWORKS if only in ("", each)):
            run = finish(workspace, start(workspace, make_recipe(datasets[name], network)))
            for file, content in script_files(course_of_run(workspace.store, run)).items():
                (folder / file).write_bytes(content)
            started = time.process_time()
            with contextlib.redirect_stdout(io.StringIO()) as output:
                runpy.run_path(str(script))
            validation, test = (line.split()[-1] for line in output.getvalue().splitlines()[-2:])
            print(
                f"{name:9} {network:12} {run.best.val_accuracy:15.2%} {validation:>9}"
                f"{run.best.test_accuracy:12.2%} {test:>9}"
                f"{len(script.read_bytes().splitlines()):8} {time.process_time() - started:7.1f}",
                flush=True,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        main(Path(home))
