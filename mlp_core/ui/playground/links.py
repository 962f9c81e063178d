"""The Playground's points and recipe as the query of a link."""

import msgspec

from mlp_core.data.description import Cloud
from mlp_core.training.recipe import Recipe
from mlp_core.ui.kit.address import as_text

SETTINGS = (
    "activation",
    "batchnorm",
    "convex",
    "init_scale",
    "optimiser",
    "learning_rate",
    "schedule",
    "batch_size",
    "epochs",
    "weight_decay",
    "l1",
    "dropout",
    "seed",
)


def link_to(recipe: Recipe) -> dict[str, str]:
    """For a recipe on points. Painted ones are not in the address."""
    cloud, settings = recipe.dataset.cloud, recipe.settings
    assert isinstance(cloud, Cloud)
    points = msgspec.structs.asdict(cloud) | {"features": list(cloud.features)}
    points["points_seed"] = points.pop("seed")
    del points["painted"]
    layers = {"widths": "-".join(map(str, recipe.architecture.hidden)) or "none"}
    query = points | layers | {name: settings[name] for name in SETTINGS}
    return {name: as_text(value) for name, value in query.items()}
