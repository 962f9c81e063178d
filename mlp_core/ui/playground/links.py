"""The Playground's points and networks as the query of a link, and back."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from mlp_core.data.description import Cloud
from mlp_core.data.kinds.points import feature_keys
from mlp_core.data.sources.clouds import dataset_of, parse_cloud
from mlp_core.errors import LabError
from mlp_core.experiments.film import MAX_EDITS, Edit, most_epochs
from mlp_core.setting import as_text
from mlp_core.training.recipe import Recipe, parse_recipe

POINTS = ("shape", "classes", "count", "noise", "train_share", "points_seed", "features")
SETTINGS: dict[str, Any] = {  # and what they start as: plain gradient descent
    "widths": "4-2",
    "activation": "tanh",
    "batchnorm": False,
    "layernorm": False,
    "residual": False,
    "convex": False,
    "members": 1,
    "gate": False,
    "init_scale": 1.0,
    "optimiser": "sgd",
    "learning_rate": 0.1,
    "schedule": "constant",
    "batch_size": 16,
    "epochs": 200,
    "weight_decay": 0.0,
    "l1": 0.0,
    "dropout": 0.0,
    "seed": 0,
}
RARE = (
    "repeats",
    "train_size",
    "label_noise",
    "label_smoothing",
    "batchnorm_momentum",
    "loss",
    "constraint",
    "balance",
)
SHARED = ("epochs", "repeats", "train_size", "label_noise")  # two networks see the same points
PREFIXES = ("", "b_")  # the second network is the first, but for what b_NAME says
USUAL_SHARE = 1 / 3  # of what a film may cost, unless the epochs are asked for

Painted = Sequence[tuple[float, float, int]]


class Setup(NamedTuple):
    cloud: Cloud
    recipes: list[Recipe]  # one, or two side by side
    edits: list[tuple[Edit, ...]]  # for each recipe
    ignored: list[str]  # the names whose values made no sense


def link_to(recipe: Recipe, second: Recipe | None = None) -> dict[str, str]:
    """For a recipe on points, and one to show beside it. Painted points are not in the address."""
    cloud = recipe.dataset.cloud
    assert isinstance(cloud, Cloud)
    points = msgspec.structs.asdict(cloud) | {"features": list(cloud.features)}
    points["points_seed"] = points.pop("seed")
    del points["painted"]
    settings, usual = settings_of(recipe), settings_of(recipe_for(cloud, {}))
    query = points | {n: v for n, v in settings.items() if n in SETTINGS or v != usual[n]}
    if second:
        query |= {"compare": True} | {f"b_{n}": v for n, v in differences(second, recipe).items()}
    return {name: as_text(value) for name, value in query.items()}


def read_link(query: Mapping[str, str], painted: Painted = ()) -> Setup:
    """What a link asks for. Whether its settings fit together is for the film's `problems`."""
    ignored: list[str] = []

    def sound(names: Sequence[str], check: Callable[[Any], object], prefix: str = "") -> dict:
        given: dict[str, str] = {}
        for name in (name for name in names if prefix + name in query):
            try:
                check(trial := given | {name: query[prefix + name]})
                given = trial
            except LabError:
                ignored.append(prefix + name)
        return given

    cloud = _cloud(sound(POINTS, _cloud), painted)
    names = [*SETTINGS, *RARE]
    sides = [sound(names, lambda given: recipe_for(cloud, given))]
    if query.get("compare") == "true":
        own = [name for name in names if name not in SHARED]
        sides.append(sides[0] | sound(own, lambda given: recipe_for(cloud, given), PREFIXES[1]))
    fitting = min(int(USUAL_SHARE * most_epochs(recipe_for(cloud, side))) for side in sides)
    epochs = {"epochs": max(1, min(SETTINGS["epochs"], fitting))}
    recipes = [recipe_for(cloud, epochs | side) for side in sides]

    edits = []
    for prefix, recipe in zip(PREFIXES, recipes, strict=False):
        try:
            edits.append(_edits(query.get(f"{prefix}edits", ""), recipe))
        except (LabError, msgspec.ValidationError):
            edits.append(())
            ignored.append(f"{prefix}edits")
    return Setup(cloud, recipes, edits, sorted(ignored))


def recipe_for(cloud: Cloud, given: Mapping[str, object]) -> Recipe:
    """A batch or a training set that is larger than the points there are takes them all."""
    dataset = dataset_of(cloud)
    available = max(2, dataset.train_size)
    settings = SETTINGS | {"train_size": available} | dict(given)
    if not settings["widths"]:
        raise LabError("`widths` must be as in 8-4-2, or none.")
    if settings["widths"] == "none":  # an activation would act on the outputs, and bend the border
        settings |= {"widths": "", "depth": 0, "width": 1, "activation": "none"}
    if cloud.is_curve:  # the stage shows how one network's units add up
        settings |= {"members": 1, "gate": False}
    asked = parse_recipe(dataset, settings | {"model": "numpy-mlp", "device": "cpu"})
    network, size = asked.architecture, min(asked.train_size, available)
    if network.batchnorm:  # NumPy is quicker for layers this small, but has no BatchNorm
        network = msgspec.structs.replace(network, model="bn-5")
    batch_size = min(asked.batch_size, size * asked.repeats)
    return msgspec.structs.replace(
        asked, architecture=network, train_size=size, batch_size=batch_size
    )


def settings_of(recipe: Recipe) -> dict[str, Any]:
    """By their names in the address."""
    settings = recipe.settings | {"widths": widths_text(recipe.architecture.hidden)}
    return {name: settings[name] for name in (*SETTINGS, *RARE)}


def differences(recipe: Recipe, other: Recipe) -> dict[str, Any]:
    theirs = settings_of(other)
    return {name: value for name, value in settings_of(recipe).items() if value != theirs[name]}


def widths_text(hidden: Sequence[int]) -> str:
    return "-".join(map(str, hidden)) or "none"


def edits_text(edits: Sequence[Edit]) -> str | None:
    return ",".join("_".join(map(as_text, edit)) for edit in edits) or None


def _cloud(given: Mapping[str, str], painted: Painted = ()) -> Cloud:
    settings: dict[str, Any] = {"shape": "circle", **given}
    settings["seed"] = settings.pop("points_seed", 0)
    settings["features"] = [name for name in given.get("features", "").split(",") if name]
    cloud = parse_cloud(settings | {"painted": painted if settings["shape"] == "painted" else ()})
    return msgspec.structs.replace(cloud, features=tuple(feature_keys(cloud)[2:]))  # each once


def _edits(text: str, recipe: Recipe) -> tuple[Edit, ...]:
    parts = [part.split("_") for part in text.split(",") if part]
    if len(parts) > MAX_EDITS:
        raise LabError(f"A network can have {MAX_EDITS} edits.")
    edits = msgspec.convert(parts, list[Edit], strict=False)
    for edit in edits:
        edit.check(recipe.architecture)
    return tuple(sorted({edit[:-1]: edit for edit in edits}.values()))  # of two, the later holds
