"""Named recipes: one table, and one rule for small sets. All were chosen on validation data."""

import math
from typing import Any, Literal, get_args

from mlp_core.data.description import Dataset
from mlp_core.data.extractor import weights
from mlp_core.data.sources.corrections import holds_corrections
from mlp_core.data.sources.shipped import MNIST
from mlp_core.data.splits import VALIDATION
from mlp_core.errors import LabError
from mlp_core.models.architecture import NETWORKS, Architecture, ModelName
from mlp_core.training.recipe import Recipe, parse_recipe, with_changes
from mlp_core.training.scoring import metric_for

Preset = Literal["default", "sprint", "original", "shipped", "wide"]
Settings = dict[str, Any]

PRESETS: tuple[Preset, ...] = get_args(Preset)
DESCRIPTIONS: dict[Preset, str] = {
    "default": "A good network in some seconds.",
    "sprint": "One epoch, as fast as it will go.",
    "original": "The reference recipe: small batches, no augmentation.",
    "shipped": "The long recipe of the models that come with the app. It can take minutes.",
    "wide": "Three wide layers. On photos it is the most accurate, and takes minutes.",
}
DEFAULT_NETWORK: ModelName = "bn-5"
AUTO = "auto"

LARGE = 20_000  # training examples, which the table is made for
SPRINT_EXAMPLES = 42 * 960

# fmt: off
MUON = dict(optimiser="muon", batch_size=512, init_scale=0.5, label_smoothing=0.03,
            augmentation="full", bfloat16=True)
SPRINT = dict(optimiser="muon", batch_size=128, init_scale=0.2, bfloat16=True)
# With plenty of writing, larger batches and a β in tanh's bend get as far in less time.
QUICK_START = dict(batch_size=960, init_scale=0.3, init_beta=0.6)
FEW_SYMBOLS = MUON | dict(activation="relu", init_scale=0.2)
# One epoch, since validation cannot tell whether a correction has been learned yet.
GOING_ON = dict(start_from=f"{MNIST.name}/bn-5", optimiser="muon", batch_size=1024, repeats=20,
                label_smoothing=0.03)
WARPED = dict(augmentation="full")
POINTS = dict(label_smoothing=0.03)
# ELU bends gently, so with two inputs it needs far larger weights than pixels call for.
CONVEX_POINTS = POINTS | dict(init_scale=3)
ROWS = dict(init_scale=0.5, label_smoothing=0.03)
# Four small ReLU networks, averaged. On the tuning tables, bins of the numbers added nothing.
ENSEMBLE = ROWS | dict(depth=3, width=64, activation="relu", batchnorm=False, members=4,
                       soft_clip=True, optimiser="muon")
SGD = dict(optimiser="sgd", schedule="drop")
WIDE = dict(widths="1024-512-512")
WIDE_PHOTOS = MUON | WIDE | dict(batch_size=2048, whitening=384, mixup=0.5)
RELU = dict(activation="relu")
# Plain gradient steps keep the weight that each group of features was given.
FEATURES = dict(optimiser="momentum", batch_size=32, init_scale=0.1, label_smoothing=0.01)
ONE_LAYER = dict(depth=1, width=128, activation="relu", batchnorm=False)

# The first row that fits is the recipe. What it leaves out is as in `Recipe`.
# "auto" fits where no network is named.
TABLE: dict[Preset, list[tuple[str, str, int, float, float, Settings]]] = {
    #    data              network        epochs  rate  decay  the rest
    "default": [
        ("corrections",    "bn-5",          1, 0.002,  0,    GOING_ON),
        ("much writing",   "bn-5",          6, 0.04,   0.02, MUON | QUICK_START | dict(label_smoothing=0)),
        ("little writing", "bn-5",          8, 0.02,   0.1,  FEW_SYMBOLS),
        ("ink",            "bn-5",          8, 0.02,   0.02, MUON),
        ("ink",            "single-layer", 15, 0.005,  0,    dict(init_scale=0.1)),
        ("ink",            "any",          15, 0.01,   0.02, WARPED),
        ("table",          "auto",         20, 0.02,   0,    ENSEMBLE),
        ("table",          "bn-5",         10, 0.02,   0.05, ROWS),
        ("table",          "single-layer", 10, 0.03,   0.05, ROWS | dict(init_scale=0.1)),
        ("table",          "any",          10, 0.01,   0.05, ROWS),
        ("features",       "auto",          4, 0.01,   0,    FEATURES | ONE_LAYER),
        ("features",       "any",           4, 0.01,   0,    FEATURES),
        ("points",         "single-layer", 30, 0.05,   0,    {}),
        ("points",         "ioc-nn",       30, 0.05,   0,    CONVEX_POINTS),
        ("points",         "numpy-mlp",    30, 0.05,   0,    POINTS),
        ("any",            "single-layer", 15, 0.0007, 0,    dict(init_scale=0.1)),
        ("any",            "numpy-mlp",     6, 0.012,  0.05, MUON),
        ("any",            "any",           8, 0.012,  0.05, MUON),
    ],
    "sprint": [
        ("much writing",   "bn-5",          1, 0.03,   0,    SPRINT | QUICK_START | dict(
            train_size=SPRINT_EXAMPLES, batchnorm_momentum=0.3, label_smoothing=0.25)),
        ("ink",            "bn-5",          1, 0.04,   0,    SPRINT | dict(batch_size=768, label_smoothing=0.2)),
        ("ink",            "single-layer",  1, 0.005,  0,    dict(init_scale=0.1)),
        ("ink",            "any",           1, 0.04,   0,    SPRINT),
        ("table",          "bn-5",          1, 0.02,   0.05, ROWS),
        ("table",          "single-layer",  1, 0.01,   0.05, ROWS | dict(init_scale=0.1)),
        ("table",          "any",           1, 0.01,   0.05, ROWS),
        ("any",            "bn-5",          1, 0.01,   0,    SPRINT | dict(batch_size=768, label_smoothing=0.2)),
        ("any",            "single-layer",  1, 0.0007, 0,    dict(init_scale=0.1)),
        ("any",            "any",           1, 0.01,   0,    SPRINT),
    ],
    "original": [  # the sources give no rate or run length; docs/results.md says what we chose
        ("ink",            "any",          20, 0.1,    0,    SGD | dict(batch_size=32)),
        ("any",            "ioc-nn",       30, 0.0003, 0,    dict(schedule="constant", batch_size=64)),
        ("any",            "any",          20, 0.01,   0,    SGD | dict(batch_size=64)),
    ],
    "shipped": [
        ("digits",         "bn-5",        400, 0.012,  0.04, MUON | dict(init_beta=0.6)),
        ("little writing", "bn-5",        200, 0.012,  0.1,  FEW_SYMBOLS),
        ("ink",            "bn-5",        200, 0.012,  0.02, MUON),
        ("ink",            "single-layer", 60, 0.005,  0,    dict(init_scale=0.1, augmentation="light")),
        ("ink",            "any",         100, 0.01,   0.02, WARPED),
        ("table",          "auto",         60, 0.02,   0,    ENSEMBLE),
        ("table",          "bn-5",         60, 0.02,   0.05, ROWS),
        ("table",          "single-layer", 60, 0.01,   0.05, ROWS | dict(init_scale=0.1)),
        ("table",          "any",          60, 0.01,   0.05, ROWS),
        ("points",         "bn-5",        100, 0.012,  0.05, MUON),
        ("points",         "single-layer",100, 0.05,   0,    {}),
        ("points",         "ioc-nn",      100, 0.05,   0,    CONVEX_POINTS),
        ("points",         "numpy-mlp",   100, 0.05,   0,    POINTS),
        ("any",            "bn-5",        100, 0.008,  0.1,  MUON),
        ("any",            "single-layer", 60, 0.0007, 0,    dict(init_scale=0.1, augmentation="light")),
        ("any",            "any",         100, 0.008,  0.05, MUON),
    ],
    "wide": [
        ("photo",          "bn-5",        100, 0.012,  0.25, WIDE_PHOTOS | RELU),
        ("photo",          "any",         100, 0.012,  0.25, WIDE_PHOTOS),
        ("ink",            "bn-5",         15, 0.005,  0.02, WARPED | WIDE | RELU),
        ("ink",            "any",          15, 0.005,  0.02, WARPED | WIDE),
        ("any",            "bn-5",          6, 0.005,  0.05, MUON | WIDE | RELU | dict(bfloat16=False)),
        ("any",            "any",           6, 0.005,  0.05, MUON | WIDE | dict(bfloat16=False)),
    ],
}
# fmt: on

GROWTH = 0.25  # a set of pictures of a sixteenth the size trains half as long
LEAST_WRITING = 6500  # examples in an epoch: the warps go on making new ones
ROWS_BATCH, ROWS_EPOCH = 128, 4000  # for tables and points
FULL_DECAY_UP_TO = 1200  # rows
DECAY = 3  # times the root of inputs / rows
FEATURES_SHOWN = 6400  # examples in a run, at least
MOST_REPEATS = 1000
MOST_COPIES = 16  # of one picture in a batch
SMALL_SMOOTHING = 0.15
FEW_TO_JUDGE_BY, FEW_EPOCHS = 50, 2  # validation examples, and the epochs that they choose among
NEW_WEIGHTS = {*Architecture.__struct_fields__, "whitening", "start_from"}  # changes that need them


def make_recipe(
    dataset: Dataset, model: ModelName | None = None, preset: Preset = "default", **changes: object
) -> Recipe:
    """With no network named, the one that suits the data."""
    networks = {model or DEFAULT_NETWORK, model or AUTO, "any"}
    if wants_features(dataset, model, preset) and weights.is_here():
        changes = {"inputs": "features"} | changes
    dataset = dataset.with_inputs("features" if changes.get("inputs") == "features" else "pixels")
    model, words = model or DEFAULT_NETWORK, _words_for(dataset)
    for what, name, known in ("network", model, NETWORKS), ("preset", preset, PRESETS):
        if name not in known:
            raise LabError(f"There is no {what} {name!r}. There are: {', '.join(known)}.")
    if changes.keys() & NEW_WEIGHTS:
        words.discard("corrections")
    epochs, rate, decay, rest = next(
        row[2:] for row in TABLE[preset] if row[0] in words and row[1] in networks
    )
    settings: Settings = {"model": model, "train_size": max(2, dataset.train_size)}
    settings |= NETWORKS[model] | dict(epochs=epochs, learning_rate=rate, weight_decay=decay) | rest
    settings["threads"] = 2 if preset == "sprint" else 1
    settings["balance"] = preset != "original" and metric_for(dataset) == "balanced_accuracy"
    if dataset.train_size < LARGE and "start_from" not in settings:
        settings |= _for_a_small_set(dataset, preset, settings)
    if rest is ENSEMBLE:
        settings |= _for_this_table(dataset)
    return parse_recipe(dataset, with_changes(_where_it_applies(dataset, settings), changes))


def wants_features(dataset: Dataset, model: ModelName | None, preset: Preset) -> bool:
    """A network that is asked for by name stays on pixels."""
    return dataset.suits_features and model is None and preset == "default"


def _words_for(dataset: Dataset) -> set[str]:
    """The words of the table's first column that describe it."""
    is_writing = dataset.kind == "ink" and dataset.centred
    fits = {
        "corrections": holds_corrections(dataset),
        "digits": dataset.synthetic_digits,
        "much writing": is_writing and dataset.train_size >= SPRINT_EXAMPLES,
        "little writing": is_writing and dataset.train_size < LARGE,
    }
    return {"any", dataset.kind, *filter(fits.get, fits)}


def _for_a_small_set(dataset: Dataset, preset: Preset, settings: Settings) -> Settings:
    """Fewer examples are shown more often, in smaller batches, and held back from rote learning."""
    size, batch_size = max(2, dataset.train_size), settings.get("batch_size", 256)
    is_usual, is_deep = preset not in ("original", "wide"), settings["model"] == "bn-5"
    if dataset.kind == "features":
        is_few = preset == "default" and dataset.sizes[VALIDATION] < FEW_TO_JUDGE_BY
        epochs = FEW_EPOCHS if is_few else settings["epochs"]
        repeats = -(-FEATURES_SHOWN // (epochs * size))
        return {
            "epochs": epochs,
            "repeats": repeats,
            "batch_size": min(batch_size, ROWS_BATCH, size * repeats),
        }
    if not dataset.is_pictures:
        repeats = min(-(-ROWS_EPOCH // size), MOST_REPEATS)
        small: Settings = {"batch_size": min(ROWS_BATCH, batch_size), "repeats": repeats}
        if dataset.kind == "table" and is_usual and is_deep:  # no augmentation stands in its way
            small["weight_decay"] = round(min(1.0, FULL_DECAY_UP_TO / size), 2)
        return small
    shown = LARGE * (size / LARGE) ** GROWTH  # in an epoch
    largest = 64 if preset in ("sprint", "original") else 256
    small = {"batch_size": min(largest, batch_size, MOST_COPIES * size)}
    if settings.get("label_smoothing") and preset != "sprint":
        small["label_smoothing"] = SMALL_SMOOTHING
    if "little writing" in _words_for(dataset) and is_deep and preset in ("default", "shipped"):
        shown = max(shown, LEAST_WRITING)
    if preset == "default" and dataset.sizes[VALIDATION] < FEW_TO_JUDGE_BY:
        # The best of many epochs would be the luckiest, so there are fewer and longer ones.
        shown *= settings["epochs"] / FEW_EPOCHS
        small["epochs"] = FEW_EPOCHS
    return small | {"repeats": min(round(shown / size), MOST_REPEATS)}


def _for_this_table(dataset: Dataset) -> Settings:
    """The more inputs there are to a row, the easier it is to learn the rows by heart. A long
    table learns as well from larger batches, and sooner."""
    rows = max(1, dataset.train_size)
    decay = round(min(1.0, DECAY * math.sqrt(dataset.in_size / rows)), 2)
    return {"weight_decay": decay, "batch_size": 256 * 2 ** min(2, rows // LARGE)}


def _where_it_applies(dataset: Dataset, settings: Settings) -> Settings:
    """Without the training settings that have no meaning for this data or this network."""
    recipe, network = parse_recipe(dataset, settings), Architecture.__struct_fields__
    kept = {name: v for name, v in settings.items() if name in network or recipe.applies(name)}
    if not dataset.centred and kept.get("augmentation") == "full":
        kept["augmentation"] = "light"  # the full warps are made for writing
    return kept
