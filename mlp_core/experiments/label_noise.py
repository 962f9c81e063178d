"""A convex network against its free twin, with a share of the training labels drawn at random."""

from collections.abc import Sequence
from typing import Any

import msgspec

from mlp_core.data.datasets import load_split
from mlp_core.data.description import Dataset
from mlp_core.data.sources.shipped import CIFAR10, SHIPPED
from mlp_core.experiments.search.plan import Plan, make_plan
from mlp_core.experiments.search.results import Spread, spread
from mlp_core.runs.registry import run_model
from mlp_core.runs.run import Run
from mlp_core.runs.store import Store
from mlp_core.training.batches import training_set
from mlp_core.training.presets import make_recipe
from mlp_core.training.recipe import Recipe

SHARES, WIDE_SHARES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0), (0.0, 0.4, 0.8, 1.0)
# Few images and many epochs, so that a network has the chance to learn them by heart.
NARROW: dict[str, Any] = {"train_size": 8000, "epochs": 50, "batch_size": 128, "schedule": "cosine"}
WIDE = NARROW | {"depth": 3, "width": 800, "batchnorm": True}
WIDE |= {"epochs": 30, "batch_size": 256, "bfloat16": True}


class Trial(msgspec.Struct, frozen=True):
    recipe: dict[str, Any]  # its flat settings
    train_accuracy: float  # against the labels it was shown, random ones included
    last_test_accuracy: float
    best_test_accuracy: float  # at the best validation epoch


def sweeps(wide: bool) -> list[Plan]:
    """Searches like any other. Only the wide twin has room to learn every label by heart."""
    lists = {"convex": (True, False), "label_noise": WIDE_SHARES if wide else SHARES}
    if wide:
        return [make_plan(_basis(CIFAR10, WIDE), lists, seeds=2)]
    return [make_plan(_basis(dataset, NARROW), lists, seeds=3) for dataset in SHIPPED.values()]


def trial_of(store: Store, run: Run) -> Trial:
    """Nothing is chosen among these runs, so each of them can be tested."""
    assert run.recipe is not None
    last, test = run_model(store, run, "last"), load_split(run.dataset, "test")
    shown, best = last.accuracy(*training_set(run.recipe)), run_model(store, run, "best")
    return Trial(run.recipe.settings, shown, last.accuracy(*test), best.accuracy(*test))


def over_seeds(trials: Sequence[Trial], measure: str, settings: dict[str, Any]) -> Spread:
    """One measure of the trials that have these settings."""
    found = spread(getattr(t, measure) for t in trials if settings.items() <= t.recipe.items())
    assert found is not None
    return found


def file_name(wide: bool) -> str:
    """In assets/results."""
    return "label-noise-wide.json" if wide else "label-noise.json"


def _basis(dataset: Dataset, settings: dict[str, Any]) -> Recipe:
    rate = 0.003 if dataset.kind == "ink" else 0.001
    return make_recipe(
        dataset, "ioc-nn", "original", optimiser="adamw", learning_rate=rate, **settings
    )
