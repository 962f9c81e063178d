"""Seconds that a preset takes on MNIST, against a plain PyTorch loop's and scikit-learn's to 97%.

    python -m benchmarks.sprint            the sprint preset, which has to reach 97%
    python -m benchmarks.sprint default    the default preset, which has to reach 98.5%

Ours is `train_seconds` of a new `mlp-lab train` process, with its validation, recording and
checkpoints. The baselines stop when they first reach 97% on validation, and their checks are free.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from functools import partial
from statistics import median

import torch
from sklearn.neural_network import MLPClassifier

from benchmarks.plain import PlainLoop, tensors
from mlp_core.training.devices import has_fast_bfloat16

SEEDS = {"sprint": 7, "default": 5}
GOAL, CHECK_EVERY = 0.97, 250


def ours(preset: str, bfloat16: bool, seed: int) -> tuple[float, float]:
    words = f"train --dataset mnist --model bn-5 --preset {preset} --device cpu --json"
    words += f" --seed {seed} --set bfloat16={bfloat16}"
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "mlp_core", *words.split()]
        done = subprocess.run(command, env=os.environ | {"MLP_LAB_HOME": home}, capture_output=True)
    record = json.loads(done.stdout)
    return record["train_seconds"], record["test_accuracy"]


def plain_loop(seed: int) -> tuple[float, float]:
    torch.set_num_threads(1)  # two are no quicker on batches of 32
    loop, validation = PlainLoop(seed), tensors("validation")
    seconds, started = 0.0, time.perf_counter()
    for step in loop.steps():
        if step % CHECK_EVERY == 0:
            seconds += time.perf_counter() - started
            if loop.accuracy(*validation) >= GOAL:
                break
            started = time.perf_counter()
    return seconds, loop.accuracy(*tensors("test"))


def scikit_learn(seed: int) -> tuple[float, float]:
    """MLPClassifier with its default settings, an epoch at a time."""
    train, validation, test = (
        [tensor.numpy() for tensor in tensors(part)] for part in ("train", "validation", "test")
    )
    classifier, seconds = MLPClassifier(random_state=seed), 0.0
    while not seconds or classifier.score(*validation) < GOAL:
        started = time.perf_counter()
        classifier.partial_fit(*train, classes=range(10))
        seconds += time.perf_counter() - started
    return seconds, classifier.score(*test)


def main() -> None:
    parser = ArgumentParser()
    parser.add_argument("preset", nargs="?", default="sprint", choices=SEEDS)
    preset = parser.parse_args().preset
    contenders = {
        f"{preset}, bfloat16": partial(ours, preset, True),
        f"{preset}, float32": partial(ours, preset, False),
        "plain loop": partial(plain_loop),
        "scikit-learn": partial(scikit_learn),
    }
    if not has_fast_bfloat16("cpu"):
        del contenders[f"{preset}, bfloat16"]
    rounds = [
        {name: run(seed) for name, run in contenders.items()} for seed in range(SEEDS[preset])
    ]
    plain = median(results["plain loop"][0] for results in rounds)
    for name in contenders:
        seconds, scores = zip(*(results[name] for results in rounds), strict=True)
        print(
            f"{name:18} {median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f}), "
            f"{plain / median(seconds):.1f}× as fast as the plain loop, "
            f"test accuracy {min(scores):.2%} to {max(scores):.2%}"
        )


if __name__ == "__main__":
    main()
