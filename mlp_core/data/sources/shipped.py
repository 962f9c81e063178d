"""The data sets that come with MLP Lab, each with four trained models."""

import numpy as np

from mlp_core.data.description import Dataset, Split
from mlp_core.paths import ASSETS

# A fingerprint here is the start of the SHA-256 of the published file: mnist.npz, and CIFAR-10's
# training parquet.
MNIST = Dataset(
    name="mnist",
    title="MNIST",
    kind="ink",
    shape=(28, 28),
    classes=tuple("0123456789"),
    sizes=(48_000, 12_000, 10_000),
    fingerprint="06af5dfe73b70e3b",
    synthetic_digits=True,
)
CIFAR10 = Dataset(
    name="cifar10",
    title="CIFAR-10",
    kind="photo",
    shape=(32, 32, 3),
    classes=(
        "airplane",
        "automobile",
        "bird",
        "cat",
        "deer",
        "dog",
        "frog",
        "horse",
        "ship",
        "truck",
    ),
    sizes=(45_000, 5_000, 10_000),
    fingerprint="8428b53a88a11ac3",
    mirror=True,
)
SHIPPED = {dataset.name: dataset for dataset in (MNIST, CIFAR10)}
CAPTIONS = {MNIST: "MNIST digits", CIFAR10: "CIFAR-10 photos"}


def is_shipped(dataset: Dataset) -> bool:
    return dataset in CAPTIONS


def load_mnist(part: str) -> Split:
    """The published "train" or "test" images."""
    with np.load(ASSETS / "mnist.npz") as file:
        return Split(file[f"x_{part}"], file[f"y_{part}"].astype(np.int64))
