"""What the Compare page knows of a model. Each figure is measured when a tab first needs it."""

import statistics
import timeit
from collections.abc import Callable
from functools import cache
from typing import TypeVar

import numpy as np
import streamlit as st

from mlp_core.analysis import evaluation
from mlp_core.analysis.adversarial import accuracy_under_attack, stored_attacks
from mlp_core.analysis.evaluation import (
    ATTACK,
    ROBUSTNESS_IMAGES,
    Evaluation,
    RegressionEvaluation,
    baseline_of,
    stored_evaluation,
)
from mlp_core.analysis.importance import permutation_importance
from mlp_core.analysis.linear import linear_model
from mlp_core.analysis.statistics import r2_interval
from mlp_core.analysis.threshold import Sweep, positive_class, sweep
from mlp_core.caching import remembered
from mlp_core.data.datasets import examples, is_available
from mlp_core.data.description import PHOTO_SIDE, Dataset
from mlp_core.data.extractor import weights
from mlp_core.data.extractor.dinov2 import extract
from mlp_core.models.model import Model
from mlp_core.models.tasks import MetricName, make_task, softmax
from mlp_core.plots.base import GREY, Style
from mlp_core.runs.model_splits import split_of
from mlp_core.training.scoring import baseline, metric_for
from mlp_core.ui.kit.inspection import MULTIPLICATIONS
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


@remembered
def _test_outputs(choice: Choice) -> np.ndarray:
    """For each of the test examples that are on this computer."""
    return choice.model.logits(examples(choice.dataset).inputs)


def probabilities(choice: Choice) -> np.ndarray:
    return softmax(_test_outputs(choice).astype(np.float64))


def amounts(choice: Choice) -> np.ndarray:
    """A regression's answers."""
    return _test_outputs(choice)[:, 0]


@remembered
def evaluation_of(choice: Choice) -> Evaluation:
    return _stored(choice) or evaluation.score(choice.model, _test_outputs(choice), _most(choice))


@remembered
def errors_of(choice: Choice) -> RegressionEvaluation:
    return evaluation.score_regression(choice.model, _test_outputs(choice), _most(choice))


@remembered
def r2_interval_of(choice: Choice) -> tuple[float, float]:
    return r2_interval(amounts(choice), examples(choice.dataset).labels)


@remembered
def curve(choice: Choice, change: str) -> list[float] | None:
    """None if it was not stored, and the examples to measure it on are not here."""
    if stored := _stored(choice):
        attacks = stored_attacks().get(f"{choice.dataset.name}/{choice.id}")
        if found := attacks if change == ATTACK else stored.robustness.get(change):
            return found
    if not is_available(choice.dataset):
        return None
    if change == ATTACK:
        return accuracy_under_attack(choice.model)
    count = SAMPLE_FOR_CURVES if is_sampled(choice) else ROBUSTNESS_IMAGES
    return evaluation.robustness(choice.model, change, count)


@remembered
def sweep_of(choice: Choice) -> Sweep:
    inputs, labels = split_of(choice.model, "validation")
    return sweep(choice.model.logits(inputs), labels, positive_class(choice.dataset))


def baseline_score(choice: Choice, metric: MetricName) -> float | None:
    """A shipped model knows it even where the examples are not here."""
    return baseline(choice.dataset, metric) if choice.run else baseline_of(choice.model)


def shuffling(dataset: Dataset, choices: list[Choice]) -> tuple[int, int]:
    """How many validation rows can be shuffled without a long wait, and how many times."""
    largest = max(choice.architecture.parameter_count for choice in choices)
    affordable = int(SHUFFLING_EFFORT / len(dataset.columns) / max(largest, 30_000))
    rows = min(max(affordable, FEWEST_SHUFFLED), dataset.sizes[1])
    return rows, min(max(affordable // rows, 1), MOST_SHUFFLES)


@remembered
def importance(choice: Choice, rows: int, shuffles: int) -> np.ndarray:
    dataset, model = choice.dataset, choice.model
    validation = split_of(model, "validation").take(slice(rows))
    task = make_task(dataset.out_size, metric_for(dataset)) if dataset.classes else model.task
    return permutation_importance(model, validation, task, shuffles)


@remembered
def prediction_seconds(choice: Choice) -> float:
    model, example = choice.model, np.zeros((1, *choice.dataset.shape), np.uint8)
    timings = timeit.repeat(lambda: model.unchecked_logits(example), number=1, repeat=TIMINGS)
    extraction = _extractor_seconds() if choice.dataset.kind == "features" else 0
    return statistics.median(timings) + extraction


def _stored(choice: Choice) -> Evaluation | None:
    """Shipped models bring theirs along. What any other file says of itself is not believed."""
    return None if choice.run else stored_evaluation(choice.model)


def _most(choice: Choice) -> int | None:
    return SAMPLE if is_sampled(choice) else None


@cache
def _extractor_seconds() -> float:
    net, photo = weights.load(), np.zeros((PHOTO_SIDE, PHOTO_SIDE, 3), np.uint8)
    return min(timeit.repeat(lambda: extract(net, photo), number=1, repeat=2))
