"""The Compare page's first tab: each model's score beside the baseline, and which lead is real."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np
import streamlit as st

from mlp_core.analysis.evaluation import Errors
from mlp_core.analysis.statistics import (
    balanced_interval,
    mcnemar,
    permutation_test,
    wilson_interval,
)
from mlp_core.data.datasets import examples
from mlp_core.data.description import Dataset
from mlp_core.models.tasks import METRICS, MetricName
from mlp_core.numbers import amount, duration, percent
from mlp_core.training.scoring import metric_for
from mlp_core.ui.compare import measures
from mlp_core.ui.compare.measures import SAMPLE, each, on_samples
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets.markup import named, table, tag, text

SIGNIFICANT = 0.05
EXPLANATIONS: dict[MetricName, str] = {
    "accuracy": "",
    "balanced_accuracy": "One class has most of the examples, so plain accuracy flatters. Balanced "
    "accuracy is the mean of the classes' own accuracies. ",
    "r2": "R² is 1 for perfect answers and about 0 for always answering the mean. RMSE is the root "
    "of the mean squared error, and MAE the mean absolute error. ",
}
LOSS = "Loss is the mean of −log(probability given to the right class). "


class Result(NamedTuple):
    choice: Choice
    score: float  # on the test set
    interval: tuple[float, float]
    train_score: float
    details: dict[str, str]  # further columns
    parts: np.ndarray  # what each test example adds to the score, or whether it is right


def view(choices: list[Choice]) -> None:
    dataset, name = choices[0].dataset, metric_for(choices[0].dataset)
    measure: Callable[[Choice], Result] = _of_classes if dataset.classes else _of_amounts
    results = each(measures.with_linear(choices), measure)
    rows = [_row(result, name) for result in results]
    _table([*rows, _baseline_row(choices[0], name)])
    text(
        EXPLANATIONS[name],
        "The interval says how far the score could move with another test set of this size. ",
        LOSS * bool(dataset.classes),
        "The gap is the training score less the test score: a large one means overfitting. ",
        "Prediction time is for one input on this computer.",
        on_samples(choices, f"the training and validation figures use {SAMPLE:,} examples each"),
        f" {results[-1].choice.style.name} is fitted here to the same training rows. A network "
        "that does no better has found nothing that a weighted sum of the columns cannot say."
        if len(results) > len(choices)
        else "",
        muted=True,
    )
    if len(results) > 1:
        _differences(results, name)


def _table(rows: list[dict[str, object]]) -> None:
    """The first row has every heading."""
    table(list(rows[0]), ([row.get(heading, "") for heading in rows[0]] for row in rows))


def _of_classes(choice: Choice) -> Result:
    e = measures.evaluation_of(choice)
    losses = {
        "Training loss": e.train_loss,
        "Validation loss": e.val_loss,
        "Test loss": e.test_loss,
    }
    details = {title: f"{loss:.3f}" for title, loss in losses.items()}
    if metric_for(choice.dataset) == "accuracy":
        interval = wilson_interval(int(e.correct.sum()), len(e.correct))
        return Result(choice, e.accuracy, interval, e.train_accuracy, details, e.correct)
    counts, interval = np.sum(e.confusion, axis=1), balanced_interval(np.array(e.confusion))
    parts = e.correct / counts[examples(choice.dataset).labels] / np.count_nonzero(counts)
    details = {"Plain accuracy": percent(e.accuracy, 2)} | details
    return Result(
        choice, e.balanced_accuracy, interval, e.train_balanced_accuracy or 0, details, parts
    )


def _of_amounts(choice: Choice) -> Result:
    e, labels = measures.errors_of(choice), examples(choice.dataset).labels
    unit, parts = choice.dataset.label_unit, -((measures.amounts(choice) - labels) ** 2)
    details = _in_unit(choice.dataset, e.test)
    details |= {"Training RMSE": amount(e.train.rmse, unit)}
    details |= {"Validation RMSE": amount(e.validation.rmse, unit)}
    return Result(choice, e.test.r2, measures.r2_interval_of(choice), e.train.r2, details, parts)


def _in_unit(dataset: Dataset, errors: Errors) -> dict[str, str]:
    unit = dataset.label_unit
    return {"Test RMSE": amount(errors.rmse, unit), "Test MAE": amount(errors.mae, unit)}


def _row(result: Result, name: MetricName) -> dict[str, object]:
    metric, model = METRICS[name], result.choice.model
    seconds = model.card.metrics.train_seconds
    return {
        "Model": named(result.choice.style),
        f"Test {metric.title}": tag("b", metric.show(result.score, 2)),
        "95% interval": " to ".join(map(metric.show, result.interval)),
        **result.details,
        "Generalisation gap": _difference(result.train_score - result.score, name, 1),
        "Parameters": f"{model.architecture.parameter_count:,}",
        "Training time": duration(seconds) if seconds else "–",
        "Prediction time": f"{1000 * measures.prediction_seconds(result.choice):.2f} ms",
    }


def _baseline_row(choice: Choice, name: MetricName) -> dict[str, object]:
    dataset, metric = choice.dataset, METRICS[name]
    row: dict[str, object] = {"Model": tag("i", metric.baseline.capitalize())}
    row[f"Test {metric.title}"] = metric.show(measures.baseline_score(choice, name), 2)
    if name == "balanced_accuracy":
        row["Plain accuracy"] = percent(measures.baseline_score(choice, "accuracy"), 2)
    if name == "r2":
        row |= _in_unit(dataset, measures.errors_of(choice).baseline)
    return row


def _difference(size: float, name: MetricName, decimals: int) -> str:
    if METRICS[name].is_share:
        return f"{100 * size:z.{decimals}f} points"
    return METRICS[name].show(size, decimals)


def _differences(results: list[Result], name: MetricName) -> None:
    st.header("Is the difference more than noise?", anchor=False)
    pairs = list(combinations(sorted(results, key=lambda result: -result.score), 2))
    rows = []
    for first, second in pairs:
        row: dict[str, object] = {}
        if name == "accuracy":
            test = mcnemar(first.parts, second.parts)
            row["Only the first is right"] = f"{test.only_first:,}"
            row["Only the second"], p = f"{test.only_second:,}", test.p_value
        else:
            p = permutation_test(first.parts - second.parts)
        p = min(1.0, p * len(pairs))
        rows.append(
            {
                "Model": named(first.choice.style),
                "Against": named(second.choice.style),
                "More than noise?": tag("b", "Yes")
                if p < SIGNIFICANT
                else "No: it could be chance",
                "Lead": _difference(first.score - second.score, name, 2),
                **row,
                "p": "< 0.001" if p < 0.001 else f"{p:.3f}",
            }
        )
    _table(rows)
    text(
        "McNemar's paired test looks at the examples that just one of the two gets right. p is how "
        "often a coin would split them so unevenly"
        if name == "accuracy"
        else "A paired permutation test lets a coin swap the two models' answers for each example. "
        "p is how often that gives so large a lead",
        ", times the number of pairs tested. It speaks of these weights; another seed would give "
        "others.",
        muted=True,
    )
