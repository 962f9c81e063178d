"""Train the original recipes, and set our figures beside the reported ones."""

from collections.abc import Callable

import msgspec
import numpy as np

from mlp_core.data.datasets import load_split
from mlp_core.data.description import Dataset
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.models.architecture import ModelName
from mlp_core.models.model import Model
from mlp_core.training.presets import make_recipe
from mlp_core.training.trainer import Trainer

LOSS_WINDOW = 1000

# Reported by others. The CIFAR-10 figures are from the model card nani1764/smai-mlp-model.
REPORTED: dict[tuple[Dataset, ModelName], dict[str, float]] = {
    (MNIST, "bn-5"): {
        "test_accuracy": 0.97,
        "train_loss": 0.029,
        "val_loss": 0.105,
        "first_ten_correct": 10,
    },
    (MNIST, "single-layer"): {"first_ten_correct": 7},
    (CIFAR10, "numpy-mlp"): {"val_accuracy": 0.4867, "test_accuracy": 0.4895},
    (CIFAR10, "ioc-nn"): {"test_accuracy": 0.4552, "best_epoch_test_accuracy": 0.5066},
}
METRIC_NAMES = {
    "test_accuracy": "test accuracy at the end",
    "best_epoch_test_accuracy": "test accuracy at the best epoch",
    "val_accuracy": "validation accuracy",
    "train_loss": "training loss",
    "val_loss": "validation loss",
    "first_ten_correct": "right of the first ten test images",
}


class Figure(msgspec.Struct, frozen=True):
    model: str
    metric: str
    reported: float
    measured: list[float]  # one for each seed

    def show(self, value: float) -> str:
        return f"{value:.2%}" if self.metric.endswith("accuracy") else f"{value:.3g}"

    @property
    def ours(self) -> str:
        """The mean, and the standard deviation if there are several seeds."""
        mean = self.show(float(np.mean(self.measured)))
        if len(self.measured) == 1:
            return mean
        spread = float(np.std(self.measured, ddof=1))
        return f"{mean} ± {self.show(float(f'{spread:.2g}'))}"


class Reproduction(msgspec.Struct, frozen=True):
    figures: list[Figure]
    loss_curves: dict[str, list[float]]  # for the first seed: see window_means


def reproduce(
    dataset: Dataset, name: ModelName, seeds: int, progress: Callable[[float], None]
) -> Reproduction:
    results, curves = [], []
    for seed in range(seeds):
        recipe = make_recipe(dataset, name, "original", seed=seed, fused_batchnorm=False)
        trainer, losses = Trainer(recipe), []
        for report in trainer.run():
            losses.append(report.losses)
            progress((seed + trainer.step / recipe.total_steps) / seeds)
        results.append(measure(trainer.model(), trainer.best or trainer.model()))
        curves.append(window_means(np.concatenate(losses)))
    model_id = f"{dataset.name}/{name}"
    figures = [
        Figure(model_id, metric, reported, [result[metric] for result in results])
        for metric, reported in REPORTED[dataset, name].items()
    ]
    return Reproduction(figures, {model_id: curves[0]})


def measure(last: Model, best: Model) -> dict[str, float]:
    dataset = last.dataset
    train, validation = load_split(dataset, "train"), load_split(dataset, "validation")
    test = load_split(dataset, "test")
    return {
        "test_accuracy": last.accuracy(*test),
        "best_epoch_test_accuracy": best.accuracy(*test),
        "val_accuracy": last.accuracy(*validation),
        "train_loss": last.score(*train).loss,
        "val_loss": last.score(*validation).loss,
        "first_ten_correct": round(10 * last.accuracy(*test.take(slice(10)))),
    }


def window_means(losses: np.ndarray) -> list[float]:
    """The original loss plot: log10 of each step's loss, averaged over every 1,000 steps."""
    whole = losses[: len(losses) // LOSS_WINDOW * LOSS_WINDOW]
    return np.log10(np.maximum(whole, 1e-12)).reshape(-1, LOSS_WINDOW).mean(axis=1).tolist()
