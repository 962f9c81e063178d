"""ioc-nn against its unconstrained twin, with a share of the training labels drawn at random."""

from typing import Any

import msgspec

from mlp_core.data.datasets import load_split
from mlp_core.data.description import Dataset
from mlp_core.training.batches import training_set
from mlp_core.training.presets import make_recipe
from mlp_core.training.recipe import Recipe
from mlp_core.training.trainer import Trainer

SHARES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)


class Trial(msgspec.Struct, frozen=True):
    recipe: dict[str, Any]  # its flat settings
    train_accuracy: float  # against the labels it was shown, random ones included
    last_test_accuracy: float
    best_test_accuracy: float  # at the best validation epoch


def noise_recipe(dataset: Dataset, convex: bool, share: float, seed: int) -> Recipe:
    """Few images and many epochs, so that a network has the chance to learn them by heart."""
    rate = 0.003 if dataset.kind == "ink" else 0.001
    fixed = {"train_size": 8000, "epochs": 50, "batch_size": 128, "schedule": "cosine"}
    varied = {"convex": convex, "label_noise": share, "seed": seed}
    return make_recipe(
        dataset, "ioc-nn", "original", optimiser="adamw", learning_rate=rate, **fixed, **varied
    )


def run_trial(recipe: Recipe) -> Trial:
    trainer = Trainer(recipe)
    for _ in trainer.run():
        pass
    last, test = trainer.model(), load_split(recipe.dataset, "test")
    shown = last.accuracy(*training_set(recipe))
    return Trial(
        recipe.settings, shown, last.accuracy(*test), (trainer.best or last).accuracy(*test)
    )
