"""The Compare page's tables and charts."""

import statistics
import timeit
from functools import lru_cache
from itertools import combinations

import numpy as np
import streamlit as st

from mlp_core.analysis.evaluation import ROBUSTNESS_IMAGES, Evaluation, evaluate, stored_evaluation
from mlp_core.analysis.statistics import mcnemar, wilson_interval
from mlp_core.models.model import Model
from mlp_core.numbers import duration, percent
from mlp_core.plots import comparison as plots
from mlp_core.ui.kit.components import chart
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.markup import named, note, table, tag, text

SIGNIFICANT = 0.05


def evaluation_of(choice: Choice) -> Evaluation:
    """Shipped models bring theirs along. Everything else is measured here."""
    return (None if choice.run else stored_evaluation(choice.model)) or _evaluate(choice.model)


def summary(choices: list[Choice]) -> None:
    with st.spinner("Testing your runs"):
        results = [(choice, evaluation_of(choice)) for choice in choices]
    header = (
        "Model",
        "Test accuracy",
        "95% interval",
        "Training loss",
        "Validation loss",
        "Test loss",
        "Generalisation gap",
        "Parameters",
        "Training time",
        "Prediction time",
    )
    table(header, [_row(*result) for result in results])
    text(
        "The interval says how far the accuracy could move with another test set of this size. "
        "Loss is the mean of −log(probability given to the right class). The gap is training "
        "accuracy less test accuracy: a large one means overfitting. Prediction time is for one "
        "input on this computer.",
        muted=True,
    )
    if len(results) < 2:
        return
    st.subheader("Is the difference more than noise?", anchor=False)
    pairs = list(combinations(sorted(results, key=lambda result: -result[1].accuracy), 2))
    rows = []
    for (a, first), (b, second) in pairs:
        test = mcnemar(first.correct, second.correct)
        p = min(1.0, test.p_value * len(pairs))
        verdict = tag("b", "Yes") if p < SIGNIFICANT else "No: it could be chance"
        lead = f"{100 * (first.accuracy - second.accuracy):.2f} points"
        rows.append(
            (
                named(a.style),
                named(b.style),
                verdict,
                lead,
                f"{test.only_first:,}",
                f"{test.only_second:,}",
                "< 0.001" if p < 0.001 else f"{p:.3f}",
            )
        )
    table(
        (
            "Model",
            "Against",
            "More than noise?",
            "Lead",
            "Only the first is right",
            "Only the second",
            "p",
        ),
        rows,
    )
    text(
        "McNemar's paired test looks at the examples that just one of the two gets right. p is how "
        "often a coin would split them so unevenly, times the number of pairs tested. It speaks "
        "of these weights; another seed would give others.",
        muted=True,
    )


def by_class(choices: list[Choice]) -> None:
    figure = plots.class_accuracy(_evaluated(choices), choices[0].model.dataset.classes)
    chart(
        figure,
        "classes",
        "Accuracy by class",
        "Do the networks find the same classes hard? Drag to zoom in.",
    )


def reliability(choices: list[Choice]) -> None:
    text(
        "Of the answers given with 80% confidence, are 80% right? Dots below the diagonal are "
        "overconfident, and dots above it too modest. Larger dots hold more examples."
    )
    with st.grid(4, min_column_width=260):
        for place, (style, evaluation) in enumerate(_evaluated(choices)):
            lead = sum((b.confidence - b.accuracy) * b.count for b in evaluation.reliability) / len(
                evaluation.correct
            )
            words = (
                f"On average {100 * abs(lead):.1f} points too {'sure' if lead > 0 else 'modest'}."
            )
            chart(
                plots.reliability_diagram(style, evaluation),
                f"reliability-{place}",
                style.name,
                words,
            )


def robustness(choices: list[Choice]) -> None:
    dataset = choices[0].dataset
    if not dataset.is_pictures:
        note(
            "This view shifts, turns and speckles pictures, so it has no meaning for rows of "
            "numbers."
        )
        return
    text(
        f"The first {min(ROBUSTNESS_IMAGES, dataset.sizes[2]):,} test images, changed in ways "
        "that a person would see straight through."
    )
    hints = {
        "shift": "A dense network ties each weight to one pixel, so a few pixels cost a lot.",
        "rotation": "Networks trained on turned images hold out longer.",
        "noise": "The most accurate network need not be the sturdiest.",
    }
    with st.grid(3, min_column_width=300):
        for change, hint in hints.items():
            chart(plots.robustness(_evaluated(choices), change), change, change.capitalize(), hint)


def _evaluated(choices: list[Choice]) -> plots.Evaluated:
    return [(choice.style, evaluation_of(choice)) for choice in choices]


def _row(choice: Choice, e: Evaluation) -> tuple[object, ...]:
    model, (low, high) = choice.model, wilson_interval(e.correct)
    return (
        named(choice.style),
        tag("b", percent(e.accuracy, 2)),
        f"{percent(low)} to {percent(high)}",
        *(f"{loss:.3f}" for loss in (e.train_loss, e.val_loss, e.test_loss)),
        f"{100 * (e.train_accuracy - e.accuracy):.1f} points",
        f"{model.architecture.parameter_count:,}",
        duration(model.card.metrics.train_seconds),
        f"{1000 * _prediction_seconds(model):.2f} ms",
    )


_evaluate = lru_cache(maxsize=12)(evaluate)


@lru_cache(maxsize=12)
def _prediction_seconds(model: Model) -> float:
    example = np.zeros((1, *model.dataset.shape), np.uint8)
    return statistics.median(timeit.repeat(lambda: model.logits(example), number=1, repeat=25))
