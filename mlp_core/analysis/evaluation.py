"""How a model does on a whole test set."""

import msgspec
import numpy as np

from mlp_core.analysis.perturb import ROBUSTNESS
from mlp_core.analysis.statistics import Bin, balanced_accuracy, confusion_matrix, reliability
from mlp_core.data.datasets import load_split
from mlp_core.data.description import PARTS, Split
from mlp_core.data.sources.shipped import is_shipped
from mlp_core.models.model import Model
from mlp_core.models.tasks import Classification, Regression, softmax
from mlp_core.runs.model_splits import split_of
from mlp_core.training.scoring import baseline

ROBUSTNESS_IMAGES = 2000
ATTACK = "attack"  # the name of a curve, beside those of perturb.ROBUSTNESS


class Evaluation(msgspec.Struct, frozen=True):
    """Small enough to be stored with a model, for computers that do not have the data."""

    train_loss: float  # on the images it trained on, unaugmented and with their true labels
    train_accuracy: float
    val_loss: float
    test_loss: float
    confusion: list[list[int]]  # [label][answer]
    reliability: list[Bin]
    robustness: dict[str, list[float]]  # accuracy at each of perturb.ROBUSTNESS's levels
    packed_correct: bytes  # a bit for each test image
    train_balanced_accuracy: float | None = None  # model files 1 and 2 have none

    @property
    def correct(self) -> np.ndarray:
        bits = np.frombuffer(self.packed_correct, np.uint8)
        return np.unpackbits(bits, count=int(np.sum(self.confusion))).astype(bool)

    @property
    def accuracy(self) -> float:
        return float(self.correct.mean())

    @property
    def balanced_accuracy(self) -> float:
        return balanced_accuracy(np.array(self.confusion))


class Errors(msgspec.Struct, frozen=True):
    """How far a regression's answers are from some labels."""

    r2: float
    rmse: float  # the root of the mean squared error, in the label's unit
    mae: float  # the mean absolute error


class RegressionEvaluation(msgspec.Struct, frozen=True):
    train: Errors
    validation: Errors
    test: Errors
    baseline: Errors  # on the test set, of always answering the training labels' mean


def evaluate(model: Model) -> Evaluation | RegressionEvaluation:
    test_logits = model.logits(load_split(model.dataset, "test").inputs)
    if model.architecture.is_regression:
        return score_regression(model, test_logits)
    changes = ROBUSTNESS if model.dataset.is_pictures else {}
    curves = {change: robustness(model, change) for change in changes}
    return msgspec.structs.replace(score(model, test_logits), robustness=curves)


def score(model: Model, test_logits: np.ndarray, most: int | None = None) -> Evaluation:
    """All but the robustness. `most` limits the training and the validation examples."""
    (train, validation, test), classes = _splits(model, most), model.dataset.out_size
    train_logits, answers = model.logits(train.inputs), test_logits.argmax(axis=1)
    trained = confusion_matrix(train.labels, train_logits.argmax(axis=1), classes)
    correct = answers == test.labels
    return Evaluation(
        train_loss=_cross_entropy(train_logits, train.labels),
        train_accuracy=float(trained.trace() / trained.sum()),
        train_balanced_accuracy=balanced_accuracy(trained),
        val_loss=_cross_entropy(model.logits(validation.inputs), validation.labels),
        test_loss=_cross_entropy(test_logits, test.labels),
        confusion=confusion_matrix(test.labels, answers, classes).tolist(),
        reliability=reliability(softmax(test_logits).max(axis=1), correct),
        robustness={},
        packed_correct=np.packbits(correct).tobytes(),
    )


def score_regression(
    model: Model, test_outputs: np.ndarray, most: int | None = None
) -> RegressionEvaluation:
    train, validation, test = _splits(model, most)
    mean = load_split(model.dataset, "train").labels.mean()
    return RegressionEvaluation(
        train=errors(model.predict(train.inputs), train.labels),
        validation=errors(model.predict(validation.inputs), validation.labels),
        test=errors(test_outputs[:, 0], test.labels),
        baseline=errors(np.full(len(test.labels), mean), test.labels),
    )


def errors(answers: np.ndarray, labels: np.ndarray) -> Errors:
    residuals, spread = labels - answers, float(labels.std()) or 1.0
    r2 = Regression(spread).score(answers[:, None], labels).value
    return Errors(r2, float(np.sqrt((residuals**2).mean())), float(np.abs(residuals).mean()))


def baseline_of(model: Model) -> float | None:
    """What guessing scores in its test, by its metric. None where that cannot be known."""
    metrics, dataset = model.card.metrics, model.dataset
    if metrics.baseline_score is not None:
        return metrics.baseline_score
    if is_shipped(dataset) and (stored := stored_evaluation(model)):
        counts = np.sum(stored.confusion, axis=1)  # the commonest is so in training too
        return float(counts.max() / counts.sum())
    return baseline(dataset, metrics.metric)


def robustness(model: Model, change: str, count: int = ROBUSTNESS_IMAGES) -> list[float]:
    """The accuracy on the first test images, at each level of one of perturb.ROBUSTNESS."""
    images, labels = load_split(model.dataset, "test").take(slice(count))
    apply, levels = ROBUSTNESS[change]
    return [model.accuracy(apply(images, level), labels) for level in levels]


def stored_evaluation(model: Model) -> Evaluation | None:
    """Of a classifier."""
    stored = model.card.evaluation
    return msgspec.convert(stored, Evaluation) if stored and model.dataset.classes else None


def _splits(model: Model, most: int | None) -> tuple[Split, Split, Split]:
    train, validation, test = (split_of(model, part) for part in PARTS)
    return train.take(slice(most)), validation.take(slice(most)), test


def _cross_entropy(logits: np.ndarray, labels: np.ndarray) -> float:
    """Whichever loss it trained with, so that models can be compared."""
    return Classification(logits.shape[1]).score(logits, labels).loss
