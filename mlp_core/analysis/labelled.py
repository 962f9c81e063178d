"""A model's answers against the labels that came with a user's inputs."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from mlp_core.analysis.evaluation import errors
from mlp_core.analysis.prediction import Prediction
from mlp_core.data.description import Dataset
from mlp_core.data.shelf import Shelf
from mlp_core.data.versions import class_names
from mlp_core.errors import LabError
from mlp_core.models.layers.rescale import Rescale
from mlp_core.models.model import Model
from mlp_core.models.tasks import METRICS
from mlp_core.numbers import amount, percent


def own_name(label: str, own: Dataset, shown: Dataset) -> str:
    """What a model of `own` calls a label. It may be named as in either version."""
    names = class_names(own, shown)
    return own.classes[names.index(label)] if label in names else label


def score_in_words(
    model: Model, dataset: Dataset, labelled: Sequence[tuple[Prediction, str]]
) -> str:
    """Its score beside the baseline, in words. `dataset` is its description, with its owner."""
    answers, labels = zip(*labelled, strict=True)
    if model.architecture.is_regression:
        return _of_amounts(model, np.array([a.value for a in answers]), np.array(labels, float))
    present = _present(dataset)
    names = {label: own_name(label, dataset, present) for label in set(labels)}
    counts = Counter(names[label] for label in labels)
    right = Counter(answer.text for answer, label in labelled if answer.text == names[label])
    words = (
        f"{right.total():,} of {len(labels):,} right ({percent(right.total() / len(labels), 2)})"
    )
    guessed = max(counts.values()) / len(labels)
    if model.card.metrics.metric == "balanced_accuracy":
        balanced = sum(right[name] / count for name, count in counts.items()) / len(counts)
        words, guessed = f"{words}, balanced accuracy {percent(balanced, 2)}", 1 / len(counts)
    return f"{words}; {METRICS['accuracy'].baseline}: {percent(guessed, 2)}"


def _of_amounts(model: Model, answers: np.ndarray, labels: np.ndarray) -> str:
    mean, _ = Rescale().own(model.weights)

    def words(answers: np.ndarray) -> str:
        found = errors(answers, labels)
        r2 = f", R² {METRICS['r2'].show(found.r2, 2)}" if np.ptp(labels) else ""
        return f"RMSE {amount(found.rmse, model.dataset.label_unit)}{r2}"

    guessed = words(mean.repeat(len(labels)))
    return f"{words(answers)} on {len(labels):,} labelled; {METRICS['r2'].baseline}: {guessed}"


def _present(dataset: Dataset) -> Dataset:
    with suppress(LabError):
        return Shelf(dataset.owner).get(dataset.name) if dataset.owner else dataset
    return dataset
