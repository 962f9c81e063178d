"""Seconds to 97% on MNIST: the sprint preset, a plain PyTorch loop and scikit-learn.

Ours is `train_seconds` of a new `mlp-lab train` process, with its validation, recording and
checkpoints. The baselines stop when they first reach 97% on validation, and their checks are free.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from statistics import median

import torch
from sklearn.neural_network import MLPClassifier

from benchmarks.plain import PlainLoop, tensors

SEEDS, GOAL, CHECK_EVERY = 7, 0.97, 250


def ours(seed: int) -> tuple[float, float]:
    words = f"train --dataset mnist --model bn-5 --preset sprint --device cpu --json --seed {seed}"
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
    contenders = (ours, plain_loop, scikit_learn)
    rounds = [[contender(seed) for contender in contenders] for seed in range(SEEDS)]
    for place, contender in enumerate(contenders):
        seconds, scores = zip(*(results[place] for results in rounds), strict=True)
        print(
            f"{contender.__name__:13} {median(seconds):.2f} s ({min(seconds):.2f} to "
            f"{max(seconds):.2f}), {median(seconds) / median(r[0][0] for r in rounds):.1f}× ours, "
            f"test accuracy {min(scores):.2%} to {max(scores):.2%}"
        )


if __name__ == "__main__":
    main()
