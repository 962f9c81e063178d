"""What the Compare page knows of a model. Each figure is measured when a tab first needs it."""

import statistics
import timeit

import numpy as np

from mlp_core.analysis import evaluation
from mlp_core.analysis.adversarial import accuracy_under_attack
from mlp_core.analysis.evaluation import ATTACK, ROBUSTNESS_IMAGES, Evaluation, stored_evaluation
from mlp_core.caching import remembered
from mlp_core.data.datasets import examples, is_available
from mlp_core.models.tasks import softmax
from mlp_core.ui.kit.effort import ModelKey
from mlp_core.ui.kit.library import Choice

LARGE = 1_000_000  # parameters. On every example, ten times as many would take a minute
SAMPLE, SAMPLE_FOR_CURVES = 2000, 400
TIMINGS = 15


def is_sampled(choice: Choice) -> bool:
    """Whether its figures, but for those on the test set, come from a part of the examples."""
    large = choice.architecture.parameter_count > LARGE
    return large and not _stored(choice) and choice.dataset.train_size > SAMPLE


def evaluation_of(choice: Choice) -> Evaluation:
    return _stored(choice) or _score(ModelKey.of(choice))


def probabilities(choice: Choice) -> np.ndarray:
    """For each of the test examples that are on this computer."""
    logits = _logits(ModelKey.of(choice), len(examples(choice.dataset).labels))
    return softmax(logits.astype(np.float64))


def curve(choice: Choice, change: str) -> list[float] | None:
    """None if it was not stored, and the examples to measure it on are not here."""
    if stored := _stored(choice):
        attacks = evaluation.stored_attacks().get(f"{choice.dataset.name}/{choice.id}")
        if found := attacks if change == ATTACK else stored.robustness.get(change):
            return found
    return _curve(ModelKey.of(choice), change) if is_available(choice.dataset) else None


def prediction_seconds(choice: Choice) -> float:
    return _prediction_seconds(ModelKey.of(choice))


def _stored(choice: Choice) -> Evaluation | None:
    """Shipped models bring theirs along. What any other file says of itself is not believed."""
    return None if choice.run else stored_evaluation(choice.model)


@remembered
def _logits(key: ModelKey, count: int) -> np.ndarray:
    return key.model.logits(examples(key.choice.dataset).inputs[:count])


@remembered
def _score(key: ModelKey) -> Evaluation:
    logits = _logits(key, key.choice.dataset.sizes[2])
    return evaluation.score(key.model, logits, SAMPLE if is_sampled(key.choice) else None)


@remembered
def _curve(key: ModelKey, change: str) -> list[float]:
    if change == ATTACK:
        return accuracy_under_attack(key.model)
    count = SAMPLE_FOR_CURVES if is_sampled(key.choice) else ROBUSTNESS_IMAGES
    return evaluation.robustness(key.model, change, count)


@remembered
def _prediction_seconds(key: ModelKey) -> float:
    model = key.model
    example = np.zeros((1, *model.dataset.shape), np.uint8)
    return statistics.median(timeit.repeat(lambda: model.logits(example), number=1, repeat=TIMINGS))
