"""The training, validation and test splits, and the statistics that standardise them."""

import threading
from functools import cache
from typing import Literal

import numpy as np

from mlp_core.data import cifar
from mlp_core.data.catalog import DATASETS, DatasetName, Split
from mlp_core.paths import ASSETS

Part = Literal["train", "validation", "test"]

_loading = threading.Lock()  # visitors who arrive together share one copy


def is_available(dataset: DatasetName) -> bool:
    """Whether all of the data set is here, and undamaged."""
    return dataset == "mnist" or cifar.find_files() is not None


def load_split(dataset: DatasetName, part: Part) -> Split:
    """One split, loaded once and shared: do not write to it."""
    with _loading:
        whole = _published(dataset, "test" if part == "test" else "train")
    size = DATASETS[dataset].train_size
    rows = {"train": slice(size), "validation": slice(size, None), "test": slice(None)}
    return whole.take(rows[part])


def examples(dataset: DatasetName) -> Split:
    """Test images to look at: all of them, or the twenty CIFAR-10 samples that ship."""
    return load_split(dataset, "test") if is_available(dataset) else cifar.samples()


@cache
def input_statistics(dataset: DatasetName) -> tuple[np.ndarray, np.ndarray]:
    """The mean and deviation that every input column is standardised with, after / 255."""
    if dataset == "mnist":
        size = DATASETS[dataset].inputs
        return np.zeros(size, np.float32), np.ones(size, np.float32)
    return column_statistics(load_split(dataset, "train").images)


def column_statistics(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean and deviation of each pixel on a 0-1 scale, without a float copy of all images."""
    rows = images.reshape(len(images), -1)
    mean = rows.sum(axis=0, dtype=np.uint32) / len(rows)
    square = np.einsum("ij,ij->j", rows, rows, dtype=np.float64) / len(rows)
    deviation = np.sqrt(np.maximum(square - mean**2, 1e-6))
    return (mean / 255).astype(np.float32), (deviation / 255).astype(np.float32)


@cache
def _published(dataset: DatasetName, part: Literal["train", "test"]) -> Split:
    if dataset == "cifar10":
        return cifar.load(part)
    with np.load(ASSETS / "mnist.npz") as file:
        return Split(file[f"x_{part}"], file[f"y_{part}"].astype(np.int64))
