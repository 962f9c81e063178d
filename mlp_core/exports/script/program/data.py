"""The examples, in batches."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mlp_core.exports.script.program.augmentation import shift, warp
from mlp_core.exports.script.program.settings import (
    BALANCE,
    BATCH_SIZE,
    CLASSES,
    DATA_FILE,
    IS_PICTURES,
    LABEL_NOISE,
    LABEL_SMOOTHING,
    MIXUP,
    REPEATS,
    SEED,
    SHIFT,
    SYNTHETIC,
    WARP,
    WHITENING,
)
from mlp_core.training.batches import SYNTHETIC_SHARE

Data = dict[str, np.ndarray]


def load_data() -> Data:
    """x_train, y_train, x_val, y_val, x_test and y_test, and the training set's mean and std."""
    if not (path := Path(__file__).with_name(DATA_FILE)).exists():
        raise SystemExit(
            f"Put {DATA_FILE} beside this program. To get it, open the Runs page of MLP Lab, and\n"
            "choose the run and train.py under Download. A hand-in is a run once you upload it."
        )
    with np.load(path) as file:
        data = dict(file)
    if LABEL_NOISE:
        add_noise(data["y_train"])
    if LABEL_NOISE and SYNTHETIC:
        add_noise(data["y_synthetic"])
    return data


def add_noise(labels: np.ndarray) -> None:
    """Redraw a share of the labels, in place. Some of them come out right again."""
    rng = np.random.default_rng([SEED, len(labels), 0, 2])
    rows = rng.permutation(len(labels))[: round(LABEL_NOISE * len(labels))]
    if CLASSES:
        labels[rows] = rng.choice(CLASSES, len(rows))
    else:
        labels[rows] = rng.choice(labels, len(rows))


def standardise(x: np.ndarray, data: Data) -> np.ndarray:
    if IS_PICTURES:
        x = x.reshape(len(x), -1).astype(np.float32) / 255
    x = (x - data["mean"]) / data["std"]
    if WHITENING:
        x = x @ data["whitening"]  # the training set's principal axes, scaled to even them out
    return x.astype(np.float32)


def steps_in_epoch(data: Data) -> int:
    """Examples that fill no whole batch are left out."""
    if REPEATS > 1:
        return len(data["y_train"]) * REPEATS // BATCH_SIZE
    else:
        return len(data["y_train"]) // BATCH_SIZE


def batches(data: Data, epoch: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The training set in a new order: inputs, and what the network should answer."""
    rng, labels = np.random.default_rng([SEED, epoch]), data["y_train"]
    if BALANCE:
        # Each class comes up equally often, however rare it is.
        classes = [rng.permutation(np.flatnonzero(labels == c)) for c in np.unique(labels)]
        each = -(-len(labels) * REPEATS // len(classes))
        order = rng.permutation(np.concatenate([np.resize(rows, each) for rows in classes]))
    elif REPEATS > 1:
        order = np.concatenate([rng.permutation(len(labels)) for _ in range(REPEATS)])
    else:
        order = rng.permutation(len(labels))
    for step in range(steps_in_epoch(data)):
        rows = order[step * BATCH_SIZE : (step + 1) * BATCH_SIZE]
        x, y = data["x_train"][rows], labels[rows]
        if SYNTHETIC:
            # Some give way to synthetic digits, in styles that MNIST lacks.
            swapped = rng.random(len(y)) < SYNTHETIC_SHARE
            picked = rng.integers(len(data["y_synthetic"]), size=swapped.sum())
            x[swapped], y[swapped] = data["x_synthetic"][picked], data["y_synthetic"][picked]
        if WARP:
            x = warp(x, rng)
        if SHIFT:
            x = shift(x, rng)
        x = standardise(x, data)
        if CLASSES:
            targets = np.eye(CLASSES)[y]  # 1 for the label's class, and 0 for the others
        else:
            targets = (y[:, None] - data["y_mean"]) / data["y_std"]
        if LABEL_SMOOTHING:
            targets = (1 - LABEL_SMOOTHING) * targets + LABEL_SMOOTHING / CLASSES
        if MIXUP:
            # Each example, and its target, takes a share of the one before it (Zhang et al.).
            share = rng.beta(MIXUP, MIXUP, (len(x), 1)).astype(np.float32)
            share = np.minimum(share, 1 - share)
            x, targets = (a + share * (np.roll(a, 1, axis=0) - a) for a in (x, targets))
        yield x, targets
