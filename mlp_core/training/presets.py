"""Named recipes. Their settings were chosen on validation data."""

from typing import Literal, get_args

from mlp_core.data.catalog import DATASETS, DatasetName
from mlp_core.models.architecture import NETWORKS, ModelName
from mlp_core.training.recipe import Recipe, parse_recipe

Preset = Literal["default", "sprint", "original", "shipped"]
Settings = dict[str, object]

PRESETS: tuple[Preset, ...] = get_args(Preset)
DESCRIPTIONS: dict[Preset, str] = {
    "default": "A good network in a quarter of a minute.",
    "sprint": "One pass over the data, as fast as it will go.",
    "original": "The reference recipe: small batches, no augmentation.",
    "shipped": "The recipe of the models that come with the app. It takes minutes.",
}


def make_recipe(
    dataset: DatasetName, model: ModelName, preset: Preset = "default", **changes: object
) -> Recipe:
    choose = {"default": _default, "sprint": _sprint, "original": _original, "shipped": _shipped}
    basis = {"dataset": dataset, "model": model, "train_size": DATASETS[dataset].train_size}
    return parse_recipe(basis | NETWORKS[model] | choose[preset](dataset, model) | changes)


def _default(dataset: DatasetName, model: ModelName) -> Settings:
    mnist = dataset == "mnist"
    if model == "single-layer":
        return {"learning_rate": 0.005 if mnist else 0.0007, "init_scale": 0.1, "epochs": 15}
    if mnist and model != "bn-5":
        return {"learning_rate": 0.01, "weight_decay": 0.02, "augmentation": "full", "epochs": 15}
    return {
        "optimiser": "muon",
        "learning_rate": 0.02 if mnist else 0.012,
        "batch_size": 512,
        "epochs": 6 if model == "numpy-mlp" else 8,
        "init_scale": 0.5,
        "weight_decay": 0.02 if mnist else 0.05,
        "label_smoothing": 0.03,
        "augmentation": "full",
        "bfloat16": model != "numpy-mlp",
    }


def _sprint(dataset: DatasetName, model: ModelName) -> Settings:
    if model == "single-layer":
        return _default(dataset, model) | {"epochs": 1, "threads": 2}
    deep = model == "bn-5"
    return {
        "optimiser": "muon",
        "learning_rate": 0.04 if dataset == "mnist" else 0.01,
        "batch_size": 768 if deep else 128,
        "epochs": 1,
        "init_scale": 0.2,
        "label_smoothing": 0.2 if deep else 0.0,
        "threads": 2,
        "bfloat16": model != "numpy-mlp",
    }


def _original(dataset: DatasetName, model: ModelName) -> Settings:
    """The sources give no learning rate or run length; docs/results.md says what we chose."""
    plain: Settings = {"optimiser": "sgd", "schedule": "drop", "batch_size": 32, "epochs": 20}
    if dataset == "mnist":
        return plain | {"learning_rate": 0.1}
    if model == "ioc-nn":
        return {"learning_rate": 0.0003, "schedule": "constant", "batch_size": 64, "epochs": 30}
    return plain | {"learning_rate": 0.01, "batch_size": 64}


def _shipped(dataset: DatasetName, model: ModelName) -> Settings:
    longer: Settings = {"epochs": 100}
    if model == "single-layer":
        longer = {"epochs": 60, "augmentation": "light"}
    elif model == "bn-5" and dataset == "mnist":
        longer = {"epochs": 200, "learning_rate": 0.012}
    elif dataset == "cifar10":
        longer |= {"learning_rate": 0.008, "weight_decay": 0.1 if model == "bn-5" else 0.05}
    return _default(dataset, model) | longer
