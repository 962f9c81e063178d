"""Named recipes. Their settings were chosen on validation data."""

from typing import Literal, cast, get_args

from mlp_core.data.description import Dataset
from mlp_core.data.splits import VALIDATION
from mlp_core.models.architecture import NETWORKS, ModelName
from mlp_core.training.recipe import Recipe, parse_recipe
from mlp_core.training.table_presets import table_settings

Preset = Literal["default", "sprint", "original", "shipped", "wide"]
Settings = dict[str, object]

LARGE = 20_000  # training examples
GROWTH = 0.25  # a set of a sixteenth the size trains half as long
SMALL_BATCH = 256
SMALLER_BATCH: dict[Preset, int] = {"sprint": 64, "original": 64}
SMALL_SMOOTHING = 0.15
FEW_TO_JUDGE_BY, FEW_EPOCHS = 50, 2  # validation examples, and the epochs that they choose among
FOR_LITTLE_WRITING: Settings = {"activation": "relu", "init_scale": 0.2, "weight_decay": 0.1}
# With plenty of it, larger batches and a β in tanh's bend get as far in less time.
FOR_MUCH_WRITING: dict[Preset, Settings] = {
    "default": {"learning_rate": 0.04, "epochs": 6, "label_smoothing": 0.0},
    "sprint": {"learning_rate": 0.03, "batchnorm_momentum": 0.3, "label_smoothing": 0.25},
}
QUICK_START: Settings = {"batch_size": 960, "init_scale": 0.3, "init_beta": 0.6}
SPRINT_EXAMPLES = 42 * 960
LEAST_WRITING = 6500  # examples in an epoch: the warps go on making new ones
ROWS_BATCH, ROWS_EPOCH = 128, 4000  # for tables and points
POINT_EPOCHS: dict[Preset, int] = {"default": 30, "shipped": 100}
MOST_REPEATS = 1000
MOST_COPIES = 16  # of one example in a batch

# The recipe of the shipped bn-5 for digits, in full: it must not change with another preset.
SHIPPED_DIGIT_READER: Settings = {
    "optimiser": "muon",
    "learning_rate": 0.012,
    "batch_size": 512,
    "epochs": 400,
    "init_scale": 0.5,
    "init_beta": 0.6,
    "weight_decay": 0.04,
    "label_smoothing": 0.03,
    "augmentation": "full",
    "bfloat16": True,
}

PRESETS: tuple[Preset, ...] = get_args(Preset)
DESCRIPTIONS: dict[Preset, str] = {
    "default": "A good network in some seconds.",
    "sprint": "One epoch, as fast as it will go.",
    "original": "The reference recipe: small batches, no augmentation.",
    "shipped": "The long recipe of the models that come with the app. It can take minutes.",
    "wide": "Three wide layers. On photos it is the most accurate, and takes minutes.",
}


def make_recipe(
    dataset: Dataset, model: ModelName, preset: Preset = "default", **changes: object
) -> Recipe:
    basis = {"model": model, "train_size": max(2, dataset.train_size)}
    settings = basis | NETWORKS[model] | _SETTINGS[preset](dataset, model)
    if not dataset.centred and settings.get("augmentation") == "full":
        settings["augmentation"] = "light"  # the full warps are made for writing
    settings |= _for_much_writing(dataset, model, preset) | _for_points(dataset, model, preset)
    settings |= _for_small_sets(dataset, preset, settings) | table_settings(dataset, model, preset)
    if changes.keys() & {"depth", "width"}:
        settings["widths"] = ""  # or the preset's would overrule them
    return parse_recipe(dataset, settings | changes)


def _is_writing(dataset: Dataset) -> bool:
    return dataset.kind == "ink" and dataset.centred


def _for_much_writing(dataset: Dataset, model: ModelName, preset: Preset) -> Settings:
    is_much = _is_writing(dataset) and dataset.train_size >= SPRINT_EXAMPLES
    if not (is_much and model == "bn-5" and preset in FOR_MUCH_WRITING):
        return {}
    enough = {"train_size": SPRINT_EXAMPLES} if preset == "sprint" else {}
    return QUICK_START | FOR_MUCH_WRITING[preset] | enough


def _for_points(dataset: Dataset, model: ModelName, preset: Preset) -> Settings:
    """With two inputs, a shallow network needs far larger weights than pixels call for."""
    if dataset.kind != "points" or model == "bn-5" or preset not in POINT_EPOCHS:
        return {}
    return {
        "optimiser": "adamw",
        "learning_rate": 0.02 if model == "ioc-nn" else 0.05,
        "epochs": POINT_EPOCHS[preset],
        "init_scale": 1.0,
        "weight_decay": 0.0,
        "bfloat16": False,
    }


def _for_small_sets(dataset: Dataset, preset: Preset, settings: Settings) -> Settings:
    """The presets were made for tens of thousands of examples. Fewer are shown more often."""
    size = max(2, dataset.train_size)
    if size >= LARGE:
        return {}
    if not dataset.is_pictures:
        batch_size = min(ROWS_BATCH, cast(int, settings.get("batch_size", ROWS_BATCH)))
        return {"batch_size": batch_size, "repeats": min(-(-ROWS_EPOCH // size), MOST_REPEATS)}
    shown = LARGE * (size / LARGE) ** GROWTH  # in an epoch
    batch_size = min(
        SMALLER_BATCH.get(preset, SMALL_BATCH), cast(int, settings.get("batch_size", LARGE))
    )
    batch_size = min(batch_size, MOST_COPIES * size)
    small: Settings = {"batch_size": batch_size}
    if settings.get("label_smoothing") and preset != "sprint":
        small["label_smoothing"] = SMALL_SMOOTHING
    if _is_writing(dataset) and settings["model"] == "bn-5" and preset in ("default", "shipped"):
        small |= FOR_LITTLE_WRITING
        shown = max(shown, LEAST_WRITING)
    if preset == "default" and dataset.sizes[VALIDATION] < FEW_TO_JUDGE_BY:
        # The best of many epochs would be the luckiest, so there are fewer and longer ones.
        shown *= cast(int, settings["epochs"]) / FEW_EPOCHS
        small["epochs"] = FEW_EPOCHS
    return small | {"repeats": min(round(shown / size), MOST_REPEATS)}


def _default(dataset: Dataset, model: ModelName) -> Settings:
    ink = dataset.kind == "ink"
    if model == "single-layer":
        return {"learning_rate": 0.005 if ink else 0.0007, "init_scale": 0.1, "epochs": 15}
    if ink and model != "bn-5":
        return {"learning_rate": 0.01, "weight_decay": 0.02, "augmentation": "full", "epochs": 15}
    return {
        "optimiser": "muon",
        "learning_rate": 0.02 if ink else 0.012,
        "batch_size": 512,
        "epochs": 6 if model == "numpy-mlp" else 8,
        "init_scale": 0.5,
        "weight_decay": 0.02 if ink else 0.05,
        "label_smoothing": 0.03,
        "augmentation": "full",
        "bfloat16": model != "numpy-mlp",
    }


def _sprint(dataset: Dataset, model: ModelName) -> Settings:
    if model == "single-layer":
        return _default(dataset, model) | {"epochs": 1, "threads": 2}
    deep = model == "bn-5"
    return {
        "optimiser": "muon",
        "learning_rate": 0.04 if dataset.kind == "ink" else 0.01,
        "batch_size": 768 if deep else 128,
        "epochs": 1,
        "init_scale": 0.2,
        "label_smoothing": 0.2 if deep else 0.0,
        "threads": 2,
        "bfloat16": model != "numpy-mlp",
    }


def _original(dataset: Dataset, model: ModelName) -> Settings:
    """The sources give no learning rate or run length; docs/results.md says what we chose."""
    plain: Settings = {"optimiser": "sgd", "schedule": "drop", "batch_size": 32, "epochs": 20}
    if dataset.kind == "ink":
        return plain | {"learning_rate": 0.1}
    if model == "ioc-nn":
        return {"learning_rate": 0.0003, "schedule": "constant", "batch_size": 64, "epochs": 30}
    return plain | {"learning_rate": 0.01, "batch_size": 64}


def _shipped(dataset: Dataset, model: ModelName) -> Settings:
    if model == "bn-5" and dataset.synthetic_digits:
        return SHIPPED_DIGIT_READER
    longer: Settings = {"epochs": 100}
    if model == "single-layer":
        longer = {"epochs": 60, "augmentation": "light"}
    elif model == "bn-5" and dataset.kind == "ink":
        longer = {"epochs": 200, "learning_rate": 0.012}
    elif dataset.kind == "photo":
        longer |= {"learning_rate": 0.008, "weight_decay": 0.1 if model == "bn-5" else 0.05}
    return _default(dataset, model) | longer


def _wide(dataset: Dataset, model: ModelName) -> Settings:
    layers: Settings = {"depth": 3, "width": 1024, "widths": "1024-512-512"}
    if model == "bn-5":
        layers["activation"] = "relu"
    if dataset.kind != "photo":
        return _default(dataset, "numpy-mlp") | layers | {"learning_rate": 0.005}
    long: Settings = {"epochs": 100, "batch_size": 2048, "weight_decay": 0.25}
    long |= {"whitening": 384, "mixup": 0.5, "bfloat16": model != "numpy-mlp"}
    return _default(dataset, "bn-5") | layers | long


_SETTINGS = {
    "default": _default,
    "sprint": _sprint,
    "original": _original,
    "shipped": _shipped,
    "wide": _wide,
}
