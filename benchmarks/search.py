"""The usual homework as whole processes: `mlp-lab search`, a plain PyTorch loop and scikit-learn.

3 rates × 3 widths × 2 activations × 3 seeds, one hidden layer on MNIST, two epochs of Adam in
batches of 256. Ours also validates each epoch, and stores every run with its curves and weights.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import median

from mlp_core.paths import ASSETS

RATES, ACTIVATIONS = "0.001,0.003,0.01", "relu,tanh"
FIXED = "depth=1 batchnorm=false optimiser=adamw schedule=constant epochs=2 batch_size=256"
BASELINES = Path(__file__).parent / "baselines"


def ours(widths: str) -> list[str]:
    lists = f"learning_rate={RATES}", f"width={widths}", f"activation={ACTIVATIONS}"
    command = "-m mlp_core search --dataset mnist --model bn-5 --preset original --seeds 3 --json"
    options = [f"--set={each}" for each in FIXED.split()] + [f"--vary={each}" for each in lists]
    return command.split() + options


def timed(arguments: list[str]) -> tuple[float, float]:
    """Seconds, and the best mean accuracy on validation, which the first line of output has."""
    with tempfile.TemporaryDirectory() as home:
        started, environment = time.perf_counter(), os.environ | {"MLP_LAB_HOME": home}
        output = subprocess.check_output([sys.executable, *arguments], env=environment)
        return time.perf_counter() - started, json.loads(output.splitlines()[0])["val_accuracy"]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--widths", default="32,64,128")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    grid = [str(ASSETS / "mnist.npz"), RATES, args.widths, ACTIVATIONS]
    peer = [str(BASELINES / "sklearn_grid.py"), *grid]
    commands = {
        "ours": ours(args.widths),
        "a plain PyTorch loop": [str(BASELINES / "torch_grid.py"), *grid],
        "scikit-learn, one fit at a time": [*peer, "1"],
        "scikit-learn, a process a core": [*peer, "-1"],
    }
    rounds = [list(map(timed, commands.values())) for _ in range(args.rounds)]
    seconds = [median(each for each, _ in column) for column in zip(*rounds, strict=True)]
    for name, took, (_, accuracy) in zip(commands, seconds, rounds[0], strict=True):
        print(f"{name}: {took:.1f} s ({took / seconds[0]:.2f}×), best {accuracy:.2%}")


if __name__ == "__main__":
    main()
