"""What a data set's models are judged by, and what guessing would score."""

from contextlib import suppress
from functools import lru_cache

import msgspec
import numpy as np

from mlp_core.data.datasets import is_available, load_split
from mlp_core.data.description import PARTS, Dataset, Part
from mlp_core.data.folds import load_fold
from mlp_core.data.sources.shipped import is_shipped
from mlp_core.errors import LabError
from mlp_core.models.model import Metrics, Model
from mlp_core.models.tasks import MetricName, Regression, make_task

SKEWED = 0.8  # where one class has more of the examples, plain accuracy flatters


def metric_for(dataset: Dataset) -> MetricName:
    if dataset.task == "regress":
        return "r2"
    dataset = dataset.on_pixels  # it has the same labels, and they need no extractor
    is_skewed = not is_shipped(dataset) and is_available(dataset) and _top_share(dataset) > SKEWED
    return "balanced_accuracy" if is_skewed else "accuracy"


def baseline(
    dataset: Dataset, metric: MetricName, part: Part = "test", fold: int = 1
) -> float | None:
    """The score of the training split's commonest class, or mean. None without the examples."""
    dataset = dataset.on_pixels
    with suppress(LabError):  # a damaged file must not hide the scores that are stored
        return _baseline(dataset, metric, part, fold) if is_available(dataset) else None
    return None


def with_test_scores(model: Model) -> Metrics:
    """Its metrics, with its score on the test set and the baseline's."""
    test, task = load_split(model.dataset, "test"), model.task
    score = model.score(*test)
    guessed = task.baseline(load_split(model.dataset, "train").labels, test.labels)
    found = {"test_accuracy": score.accuracy, "test_score": score.value}
    found["baseline_score"] = guessed.value
    if isinstance(task, Regression):
        found |= {"test_rmse": task.rmse(score), "baseline_rmse": task.rmse(guessed)}
    return msgspec.structs.replace(model.card.metrics, **found)


@lru_cache(maxsize=256)
def _top_share(dataset: Dataset) -> float:
    labels = np.concatenate([load_split(dataset, part).labels for part in PARTS])
    return float(np.bincount(labels).max() / len(labels)) if len(labels) else 0.0


@lru_cache(maxsize=256)
def _baseline(dataset: Dataset, metric: MetricName, part: Part, fold: int) -> float:
    train, labels = (load_fold(dataset, each, fold).labels for each in ("train", part))
    return make_task(dataset.out_size, metric).baseline(train, labels).value
