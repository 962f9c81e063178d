"""What a network is asked to do: its loss and that loss's gradient, its scores, and its baseline.

Outputs are (examples, outputs) and labels (examples,). Any axes before those belong to networks
that run side by side.
"""

from dataclasses import dataclass
from itertools import repeat
from typing import Literal, NamedTuple

import msgspec
import numpy as np

from mlp_core.models.arrays import Array, argmax, library
from mlp_core.numbers import percent

LossName = Literal["cross-entropy", "squared"]
MetricName = Literal["accuracy", "balanced_accuracy", "r2"]


class Score(msgspec.Struct, frozen=True):
    """How a network did on some examples."""

    loss: float  # the mean, without label smoothing
    accuracy: float | None  # a regression has none
    value: float = float("nan")  # by the task's metric: the higher, the better

    def __post_init__(self) -> None:
        if np.isnan(self.value) and self.accuracy is not None:  # up to run store 3, the only metric
            msgspec.structs.force_setattr(self, "value", self.accuracy)


class Metric(NamedTuple):
    title: str
    baseline: str  # what scores the baseline
    is_share: bool  # from 0 to 1, and shown in per cent

    def show(self, value: float | None, decimals: int = 1) -> str:
        if self.is_share or value is None:
            return percent(value, decimals)
        return f"{value:z.{decimals + 1}f}".replace("-", "−")


METRICS: dict[MetricName, Metric] = {
    "accuracy": Metric("accuracy", "always the commonest class", True),
    "balanced_accuracy": Metric("balanced accuracy", "always the commonest class", True),
    "r2": Metric("R²", "always the mean", False),
}


def softmax(logits: Array) -> Array:
    """exp(z) / Σ exp(z). Subtracting the largest logit changes nothing, and avoids overflow."""
    xp = library(logits)
    exp = xp.exp(logits - xp.amax(logits, axis=-1, keepdims=True))
    return exp / exp.sum(axis=-1, keepdims=True)


def log_softmax(logits: Array) -> Array:
    xp = library(logits)
    z = logits - xp.amax(logits, axis=-1, keepdims=True)
    return z - xp.log(xp.exp(z).sum(axis=-1, keepdims=True))


def improves(score: float | None, best: float | None) -> bool:
    """How the best epoch is chosen: by its score on validation, and of equals the latest.

    On a small validation set ties are common, and the longer-trained network is usually better.
    """
    return score is not None and (best is None or score >= best)


class Task:
    metric: MetricName

    def targets(self, labels: Array) -> Array:
        """What the network should answer: (examples, outputs)."""
        raise NotImplementedError

    def losses(self, outputs: Array, labels: Array) -> Array:
        """One for each example."""
        raise NotImplementedError

    def gradient(self, outputs: Array, targets: Array) -> Array:
        """∂(mean loss) / ∂outputs"""
        raise NotImplementedError

    def measure(self, outputs: Array, labels: Array) -> tuple[Array | None, Array]:
        """The accuracy, if there is one, and the value of the metric."""
        raise NotImplementedError

    def answers(self, outputs: Array) -> Array:
        """In the form of the labels."""
        raise NotImplementedError

    def guess(self, train_labels: np.ndarray) -> np.ndarray:
        """The outputs of the best answer that ignores the input. Its score is the baseline."""
        raise NotImplementedError

    def scores(self, outputs: Array, labels: Array, losses: Array | None = None) -> list[Score]:
        """One for each network."""
        losses = self.losses(outputs, labels) if losses is None else losses
        accuracy, value = self.measure(outputs, labels)
        accuracies = repeat(None) if accuracy is None else _listed(accuracy)
        return list(map(Score, _listed(losses.mean(axis=-1)), accuracies, _listed(value)))

    def score(self, outputs: np.ndarray, labels: np.ndarray) -> Score:
        return self.scores(outputs.astype(np.float64), labels)[0]

    def baseline(self, train_labels: np.ndarray, labels: np.ndarray) -> Score:
        return self.score(np.tile(self.guess(train_labels), (len(labels), 1)), labels)


@dataclass(frozen=True)
class Classification(Task):
    """The outputs are logits z, and p = softmax(z). The loss is cross-entropy, −log p(label)."""

    classes: int
    metric: MetricName = "accuracy"

    def targets(self, labels: Array) -> Array:
        """One-hot: 1 for the label's class, and 0 for the others."""
        return 1.0 * (
            labels[..., None] == library(labels).arange(self.classes, device=labels.device)
        )

    def losses(self, outputs: Array, labels: Array) -> Array:
        return -(log_softmax(outputs) * self.targets(labels)).sum(axis=-1)

    def gradient(self, outputs: Array, targets: Array) -> Array:
        """(p − target) / batch size"""
        return (softmax(outputs) - targets) / outputs.shape[-2]

    def measure(self, outputs: Array, labels: Array) -> tuple[Array, Array]:
        """Balanced accuracy is the mean of the classes' own accuracies, so each counts alike."""
        xp, right = library(outputs), self.answers(outputs) == labels
        accuracy = xp.asarray(right, dtype=outputs.dtype).mean(axis=-1)
        if self.metric == "accuracy":
            return accuracy, accuracy
        members = self.targets(labels)
        counts = members.sum(axis=-2)
        recalls = (members * right[..., None]).sum(axis=-2) / counts.clip(min=1)
        return accuracy, recalls.sum(axis=-1) / (counts > 0).sum(axis=-1)

    def answers(self, outputs: Array) -> Array:
        return argmax(outputs)

    def guess(self, train_labels: np.ndarray) -> np.ndarray:
        return np.log(np.bincount(train_labels, minlength=self.classes) + 1e-9)


class SquaredClassification(Classification):
    """The loss is Σ (p − target)². A sure but wrong answer lies on softmax's flat end, so it is
    corrected far more slowly than under cross-entropy."""

    def losses(self, outputs: Array, labels: Array) -> Array:
        return ((softmax(outputs) - self.targets(labels)) ** 2).sum(axis=-1)

    def gradient(self, outputs: Array, targets: Array) -> Array:
        """With e = p − target:  2 p (e − Σ p e) / batch size"""
        p = softmax(outputs)
        error = p - targets
        return p * (error - (p * error).sum(axis=-1, keepdims=True)) * (2 / outputs.shape[-2])


@dataclass(frozen=True)
class Regression(Task):
    """The one output is an amount. The loss is its squared error, in the labels' deviations."""

    deviation: float = 1.0  # training sees standardised labels
    metric: MetricName = "r2"

    def targets(self, labels: Array) -> Array:
        return labels[..., None]

    def losses(self, outputs: Array, labels: Array) -> Array:
        return ((outputs[..., 0] - labels) / self.deviation) ** 2

    def gradient(self, outputs: Array, targets: Array) -> Array:
        """2 (output − target) / deviation² / batch size"""
        return (outputs - targets) * (2 / self.deviation**2 / outputs.shape[-2])

    def measure(self, outputs: Array, labels: Array) -> tuple[None, Array]:
        """R² = 1 − squared error / variance of the labels. Labels that are all alike score 0."""
        variance = ((labels - labels.mean(axis=-1, keepdims=True)) ** 2).mean(axis=-1)
        error = ((outputs[..., 0] - labels) ** 2).mean(axis=-1)
        varies = variance > 1e-12 * self.deviation**2
        return None, (1 - error / (variance + ~varies)) * varies

    def answers(self, outputs: Array) -> Array:
        return outputs[..., 0]

    def guess(self, train_labels: np.ndarray) -> np.ndarray:
        return train_labels.mean(keepdims=True)

    def rmse(self, score: Score) -> float:
        """The root of the mean squared error, in the label's unit."""
        return float(self.deviation * score.loss**0.5)


def _listed(values: Array) -> list[float]:
    return list(values.reshape(-1).tolist())


def make_task(
    outputs: int, metric: MetricName, loss: LossName = "cross-entropy", deviation: float = 1.0
) -> Task:
    if outputs == 1:
        return Regression(deviation)
    return (SquaredClassification if loss == "squared" else Classification)(outputs, metric)
