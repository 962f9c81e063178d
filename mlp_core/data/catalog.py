"""What there is to know about a data set without loading it."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

DatasetName = Literal["mnist", "cifar10"]
CLASS_COUNT = 10


class Split(NamedTuple):
    images: np.ndarray  # (N, 28, 28) or (N, 32, 32, 3), uint8
    labels: np.ndarray  # (N,), int64

    def take(self, index: slice | np.ndarray) -> "Split":
        return Split(self.images[index], self.labels[index])


@dataclass(frozen=True)
class Dataset:
    title: str
    shape: tuple[int, ...]
    classes: tuple[str, ...]
    train_size: int

    @property
    def inputs(self) -> int:
        return math.prod(self.shape)


DATASETS: dict[DatasetName, Dataset] = {
    "mnist": Dataset("MNIST", (28, 28), tuple("0123456789"), 48_000),
    "cifar10": Dataset(
        "CIFAR-10",
        (32, 32, 3),
        ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"),
        45_000,
    ),
}
