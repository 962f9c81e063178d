"""How a model does on a whole test set."""

import msgspec
import numpy as np

from mlp_core.analysis.perturb import ROBUSTNESS
from mlp_core.analysis.statistics import Bin, confusion_matrix, reliability
from mlp_core.data.datasets import load_split
from mlp_core.models.model import Model
from mlp_core.models.tasks import softmax
from mlp_core.paths import ASSETS

ROBUSTNESS_IMAGES = 2000
ATTACK = "attack"  # the name of a curve, beside those of perturb.ROBUSTNESS
STORED_ATTACKS = ASSETS / "results" / "attacks.json"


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

    @property
    def correct(self) -> np.ndarray:
        bits = np.frombuffer(self.packed_correct, np.uint8)
        return np.unpackbits(bits, count=int(np.sum(self.confusion))).astype(bool)

    @property
    def accuracy(self) -> float:
        return float(self.correct.mean())

    @property
    def class_accuracy(self) -> np.ndarray:
        """NaN for a class with no test example."""
        with np.errstate(invalid="ignore"):
            return np.diag(self.confusion) / np.sum(self.confusion, axis=1)


def evaluate(model: Model) -> Evaluation:
    changes = ROBUSTNESS if model.dataset.is_pictures else {}
    curves = {change: robustness(model, change) for change in changes}
    test_logits = model.logits(load_split(model.dataset, "test").inputs)
    return msgspec.structs.replace(score(model, test_logits), robustness=curves)


def score(model: Model, test_logits: np.ndarray, most: int | None = None) -> Evaluation:
    """All but the robustness. `most` limits the training and the validation examples."""
    dataset = model.dataset
    size = model.card.recipe.get("train_size")
    size = size if isinstance(size, int) and size > 0 else dataset.train_size
    train = load_split(dataset, "train").take(slice(size)).take(slice(most))
    validation, test = load_split(dataset, "validation"), load_split(dataset, "test")
    validation, train_logits = validation.take(slice(most)), model.logits(train.inputs)
    answers = test_logits.argmax(axis=1)
    correct = answers == test.labels
    return Evaluation(
        train_loss=model.task.score(train_logits, train.labels).loss,
        train_accuracy=float((train_logits.argmax(axis=1) == train.labels).mean()),
        val_loss=model.score(*validation).loss,
        test_loss=model.task.score(test_logits, test.labels).loss,
        confusion=confusion_matrix(test.labels, answers, dataset.out_size).tolist(),
        reliability=reliability(softmax(test_logits).max(axis=1), correct),
        robustness={},
        packed_correct=np.packbits(correct).tobytes(),
    )


def robustness(model: Model, change: str, count: int = ROBUSTNESS_IMAGES) -> list[float]:
    """The accuracy on the first test images, at each level of one of perturb.ROBUSTNESS."""
    images, labels = load_split(model.dataset, "test").take(slice(count))
    apply, levels = ROBUSTNESS[change]
    return [model.accuracy(apply(images, level), labels) for level in levels]


def stored_attacks() -> dict[str, list[float]]:
    """`accuracy_under_attack` by model ID, for shipped models whose data must be downloaded."""
    return msgspec.json.decode(STORED_ATTACKS.read_bytes(), type=dict[str, list[float]])


def stored_evaluation(model: Model) -> Evaluation | None:
    stored = model.card.evaluation
    return msgspec.convert(stored, Evaluation) if stored else None
