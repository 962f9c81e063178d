"""`mlp-lab predict`, as a whole process: on one picture, on many drawings and on a large CSV.

The baseline only imports NumPy and Pillow. The drawings are
drawings.jsonl.gz in MLP_LAB_DATA, and are left out without it.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from mlp_core.paths import ASSETS
from tests.helpers import COMMAND, ROOT
from tests.pictures import DIGITS, dark

TURNS = 7
CSV_ROWS = 100_000
BASELINE = [sys.executable, "-c", "import numpy, PIL.Image"]


def seconds(*command: object) -> tuple[float, float]:
    """On the clock, and on the processor, which Windows does not tell."""
    started, before = time.perf_counter(), os.times()
    subprocess.run(list(map(str, command)), cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])


def report(what: str, times: list[tuple[float, float]]) -> None:
    wall, cpu = np.median(times, axis=0)
    print(f"{what:34} {wall:5.2f} s, {cpu:5.2f} s of CPU (median of {len(times)})", flush=True)


def large_table(folder: Path) -> tuple[str, Path]:
    """A model of the penguins, and their rows many times over."""
    source, path = ASSETS / "penguins.csv", folder / "many.csv"
    seconds(*COMMAND, "data", "add", "penguins", source, "--label", "species")
    train = "train --dataset penguins --model numpy-mlp --epochs 1 --json"
    done = subprocess.run([*COMMAND, *train.split()], cwd=ROOT, capture_output=True, check=True)
    header, *rows = source.read_text(encoding="utf-8").splitlines()
    path.write_text("\n".join([header, *islice(cycle(rows), CSV_ROWS)]), encoding="utf-8")
    return json.loads(done.stdout)["run"], path


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    with tempfile.TemporaryDirectory() as name:
        os.environ["MLP_LAB_HOME"], folder = name, Path(name)
        dark(DIGITS[7]).save(folder / "seven.png")
        predict = [*COMMAND, "predict", "--json"]
        commands: dict[str, Sequence[object]] = {
            "One picture of a digit": [*predict, folder / "seven.png"],
            "One photo": [*predict, "--dataset", "cifar10", ASSETS / "cifar10-samples/00-cat.png"],
            "Baseline": BASELINE,
        }
        turns = [[seconds(*command) for command in commands.values()] for _ in range(TURNS + 1)]
        for what, times in zip(commands, zip(*turns[1:], strict=True), strict=True):
            report(what, list(times))
        if "--quick" in sys.argv:
            return
        drawings = Path(os.environ.get("MLP_LAB_DATA", "")) / "drawings.jsonl.gz"
        if drawings.exists():
            report("10,098 drawings, four models", [seconds(*predict, "--drawings", drawings)])
        run, table = large_table(folder)
        report(f"{CSV_ROWS:,} rows", [seconds(*predict, "--model", run, table)])


if __name__ == "__main__":
    main()
