"""The examples that a training program reads: an .npz of plain arrays."""

import json
import zipfile
from typing import IO

import numpy as np

from mlp_core.data.datasets import input_statistics, label_statistics
from mlp_core.data.description import PARTS
from mlp_core.data.kinds.ink.synthetic import BLOCK, synthetic_block
from mlp_core.models.files import to_npz, unpack
from mlp_core.models.model import Card, Metrics, Model
from mlp_core.models.shipped import shipped_model
from mlp_core.training.recipe import Recipe
from mlp_core.training.scoring import baseline
from mlp_core.training.whitening import basis_of


def data_name(stem: str) -> str:
    return f"{stem}-data.npz"


def model_name(stem: str) -> str:
    return f"{stem}-model.npz"


def data_megabytes(recipe: Recipe) -> float:
    """Unpacked. It is known without the examples."""
    dataset = recipe.dataset
    examples = recipe.train_size + sum(dataset.sizes[1:]) + BLOCK * recipe.synthetic_blocks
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
    splits = dict(zip(("train", "val", "test"), map(recipe.split, PARTS), strict=True))
    mean, std = input_statistics(dataset)
    arrays = {"classes": np.array(dataset.classes, str)}
    if recipe.start_from:
        start = shipped_model(recipe.start_from)
        mean, std = start.input_mean, start.input_std
        arrays |= start.weights
    arrays |= {"mean": mean, "std": std, "about": _about(recipe, mean, std)}
    if dataset.task == "regress":
        arrays["y_mean"], arrays["y_std"] = np.array(label_statistics(dataset))[:, None]
    for part, (inputs, labels) in splits.items():
        arrays |= {f"x_{part}": inputs, f"y_{part}": labels}
    if blocks := [synthetic_block(number) for number in range(recipe.synthetic_blocks)]:
        arrays["x_synthetic"], arrays["y_synthetic"] = map(
            np.concatenate, zip(*blocks, strict=True)
        )
    if recipe.whitening:
        arrays["whitening"] = basis_of(dataset, recipe.train_size, recipe.whitening)
    return arrays


def _about(recipe: Recipe, mean: np.ndarray, std: np.ndarray) -> np.ndarray:
    """The metadata of the model that the program saves. It has no recipe, which may be edited."""
    metrics = Metrics(metric=recipe.metric, baseline_score=baseline(recipe.dataset, recipe.metric))
    blank = Model(recipe.dataset, recipe.architecture, {}, mean, std, Card(metrics))
    return np.frombuffer(json.dumps(unpack(to_npz(blank))[1]).encode(), np.uint8)
