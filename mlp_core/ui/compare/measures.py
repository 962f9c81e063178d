"""What the Compare page knows of a model. Each figure is measured when a tab first needs it."""

import statistics
import timeit
from collections.abc import Callable
from functools import cache
from typing import TypeVar

import numpy as np
import streamlit as st

from mlp_core.analysis import evaluation
from mlp_core.analysis.adversarial import accuracy_under_attack
from mlp_core.analysis.evaluation import (
    ATTACK,
    ROBUSTNESS_IMAGES,
    Evaluation,
    RegressionEvaluation,
    stored_evaluation,
)
from mlp_core.analysis.importance import permutation_importance
from mlp_core.analysis.linear import linear_model
from mlp_core.analysis.statistics import r2_interval
from mlp_core.analysis.threshold import Sweep, positive_class, sweep
from mlp_core.caching import remembered
from mlp_core.data.datasets import examples, is_available, load_split
from mlp_core.data.description import PHOTO_SIDE, Dataset
from mlp_core.data.extractor import weights
from mlp_core.data.extractor.dinov2 import extract
from mlp_core.models.model import Model
from mlp_core.models.tasks import make_task, softmax
from mlp_core.plots.base import GREY, Style
from mlp_core.training.scoring import metric_for
from mlp_core.ui.kit.effort import MULTIPLICATIONS, ModelKey
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.markup import literal

LARGE = 1_000_000  # parameters. On every example, ten times as many would take a minute
SAMPLE, SAMPLE_FOR_CURVES = 2000, 400
TIMINGS = 15
MOST_SHUFFLES, FEWEST_SHUFFLED = 10, 200  # of a column, and rows
SHUFFLING_EFFORT = 10 * MULTIPLICATIONS

T = TypeVar("T")


class _Linear(Choice):
    @property
    def model(self) -> Model:
        return linear_model(self.dataset, metric_for(self.dataset))


def with_linear(choices: list[Choice]) -> list[Choice]:
    """For a table, the linear model joins them."""
    if (dataset := choices[0].dataset).kind != "table":
        return choices
    name = "Logistic regression" if dataset.classes else "Linear regression"
    return [*choices, _Linear("linear", dataset, Style(name, GREY), short_name=name)]


def each(choices: list[Choice], measure: Callable[[Choice], T]) -> list[T]:
    """A large network takes some seconds the first time, so the page says which it waits for."""
    results = []
    with st.container(key="testing"):
        for choice in choices:
            with st.spinner(f"Testing {literal(choice.style.name)}"):
                results.append(measure(choice))
    return results


def choose_one(choices: list[Choice]) -> Choice:
    """For the tabs that show one model at a time."""
    if len(choices) == 1:
        return choices[0]
    labelled = {choice.id: choice.label for choice in choices}
    look = {"width": 380, "label_visibility": "collapsed"}
    chosen = controls.select("Model", "model", labelled, choices[0].id, **look)
    return choices[list(labelled).index(chosen)]


def is_sampled(choice: Choice) -> bool:
    """Whether its figures, but for those on the test set, come from a part of the examples."""
    large = choice.architecture.parameter_count > LARGE
    return large and not _stored(choice) and choice.dataset.train_size > SAMPLE


def on_samples(choices: list[Choice], what: str) -> str:
    names = [choice.style.name for choice in choices if is_sampled(choice)]
    return f" To save time with {', '.join(names)}, {what}." if names else ""


def evaluation_of(choice: Choice) -> Evaluation:
    return _stored(choice) or _score(ModelKey.of(choice))


def errors_of(choice: Choice) -> RegressionEvaluation:
    return _score_regression(ModelKey.of(choice))


def r2_interval_of(choice: Choice) -> tuple[float, float]:
    return _r2_interval(ModelKey.of(choice))


def probabilities(choice: Choice) -> np.ndarray:
    """For each of the test examples that are on this computer."""
    return softmax(_test_outputs(choice).astype(np.float64))


def amounts(choice: Choice) -> np.ndarray:
    """A regression's answer for each test example."""
    return _test_outputs(choice)[:, 0]


def curve(choice: Choice, change: str) -> list[float] | None:
    """None if it was not stored, and the examples to measure it on are not here."""
    if stored := _stored(choice):
        attacks = evaluation.stored_attacks().get(f"{choice.dataset.name}/{choice.id}")
        if found := attacks if change == ATTACK else stored.robustness.get(change):
            return found
    return _curve(ModelKey.of(choice), change) if is_available(choice.dataset) else None


def sweep_of(choice: Choice) -> Sweep:
    """On the validation examples."""
    return _sweep(ModelKey.of(choice))


def shuffling(dataset: Dataset, choices: list[Choice]) -> tuple[int, int]:
    """How many validation rows can be shuffled without a long wait, and how many times."""
    largest = max(choice.architecture.parameter_count for choice in choices)
    affordable = int(SHUFFLING_EFFORT / len(dataset.columns) / max(largest, 30_000))
    rows = min(max(affordable, FEWEST_SHUFFLED), dataset.sizes[1])
    return rows, min(max(affordable // rows, 1), MOST_SHUFFLES)


def importance(choice: Choice, rows: int, shuffles: int) -> np.ndarray:
    return _importance(ModelKey.of(choice), rows, shuffles)


def prediction_seconds(choice: Choice) -> float:
    return _prediction_seconds(ModelKey.of(choice))


def _stored(choice: Choice) -> Evaluation | None:
    """Shipped models bring theirs along. What any other file says of itself is not believed."""
    return None if choice.run else stored_evaluation(choice.model)


def _test_outputs(choice: Choice) -> np.ndarray:
    return _logits(ModelKey.of(choice), len(examples(choice.dataset).labels))


def _most(choice: Choice) -> int | None:
    return SAMPLE if is_sampled(choice) else None


@remembered
def _logits(key: ModelKey, count: int) -> np.ndarray:
    return key.model.logits(examples(key.choice.dataset).inputs[:count])


@remembered
def _score(key: ModelKey) -> Evaluation:
    return evaluation.score(key.model, _test_outputs(key.choice), _most(key.choice))


@remembered
def _score_regression(key: ModelKey) -> RegressionEvaluation:
    return evaluation.score_regression(key.model, _test_outputs(key.choice), _most(key.choice))


@remembered
def _r2_interval(key: ModelKey) -> tuple[float, float]:
    return r2_interval(amounts(key.choice), examples(key.choice.dataset).labels)


@remembered
def _curve(key: ModelKey, change: str) -> list[float]:
    if change == ATTACK:
        return accuracy_under_attack(key.model)
    count = SAMPLE_FOR_CURVES if is_sampled(key.choice) else ROBUSTNESS_IMAGES
    return evaluation.robustness(key.model, change, count)


@remembered
def _sweep(key: ModelKey) -> Sweep:
    inputs, labels = load_split(dataset := key.choice.dataset, "validation")
    return sweep(key.model.logits(inputs), labels, positive_class(dataset))


@remembered
def _importance(key: ModelKey, rows: int, shuffles: int) -> np.ndarray:
    validation = load_split(dataset := key.choice.dataset, "validation").take(slice(rows))
    task = make_task(dataset.out_size, metric_for(dataset)) if dataset.classes else key.model.task
    return permutation_importance(key.model, validation, task, shuffles)


@remembered
def _prediction_seconds(key: ModelKey) -> float:
    model = key.model
    example = np.zeros((1, *model.dataset.shape), np.uint8)
    timings = timeit.repeat(lambda: model.unchecked_logits(example), number=1, repeat=TIMINGS)
    return statistics.median(timings) + (
        _extractor_seconds() if model.dataset.kind == "features" else 0
    )


@cache
def _extractor_seconds() -> float:
    net, photo = weights.load(), np.zeros((PHOTO_SIDE, PHOTO_SIDE, 3), np.uint8)
    return min(timeit.repeat(lambda: extract(net, photo), number=1, repeat=2))
