"""The examples that a training program reads: an .npz of plain arrays."""

import zipfile
from typing import IO

import numpy as np

from mlp_core.data.datasets import input_statistics, load_split
from mlp_core.data.kinds.ink.synthetic import BLOCK, synthetic_block
from mlp_core.training.batches import SYNTHETIC_BLOCKS_PER_EPOCH
from mlp_core.training.recipe import Recipe
from mlp_core.training.whitening import basis_of

MOST_BLOCKS = 200


def data_name(stem: str) -> str:
    return f"{stem}-data.npz"


def uses_synthetic_digits(recipe: Recipe) -> bool:
    return recipe.augmentation == "full" and recipe.dataset.synthetic_digits


def data_megabytes(recipe: Recipe) -> float:
    """Unpacked. It is known without the examples."""
    dataset = recipe.dataset
    examples = recipe.train_size + sum(dataset.sizes[1:]) + BLOCK * _blocks(recipe)
    each = dataset.in_size * (1 if dataset.is_pictures else 4) + 8
    return (examples * each + 4 * dataset.in_size * recipe.whitening) / 2**20


def write_data(recipe: Recipe, file: IO[bytes]) -> None:
    """Like np.savez_compressed, but several times quicker. Photos would hardly shrink."""
    arrays = _arrays(recipe)
    method = zipfile.ZIP_STORED if recipe.dataset.kind == "photo" else zipfile.ZIP_DEFLATED
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def _arrays(recipe: Recipe) -> dict[str, np.ndarray]:
    dataset = recipe.dataset
    splits = {
        "train": load_split(dataset, "train").take(slice(recipe.train_size)),
        "val": load_split(dataset, "validation"),
        "test": load_split(dataset, "test"),
    }
    mean, std = input_statistics(dataset)
    arrays = {"classes": np.array(dataset.classes), "mean": mean, "std": std}
    for part, (inputs, labels) in splits.items():
        arrays |= {f"x_{part}": inputs, f"y_{part}": labels}
    if blocks := [synthetic_block(number) for number in range(_blocks(recipe))]:
        arrays["x_synthetic"], arrays["y_synthetic"] = map(np.stack, zip(*blocks, strict=True))
    if recipe.whitening:
        arrays["whitening"] = basis_of(dataset, recipe.train_size, recipe.whitening)
    return arrays


def _blocks(recipe: Recipe) -> int:
    """Of synthetic digits."""
    count = min(MOST_BLOCKS, SYNTHETIC_BLOCKS_PER_EPOCH * recipe.epochs)
    return count * uses_synthetic_digits(recipe)
