"""The Compare page's tables and charts."""

from collections.abc import Callable
from itertools import combinations
from typing import TypeVar

import streamlit as st

from mlp_core.analysis.adversarial import EXAMPLES_ATTACKED
from mlp_core.analysis.evaluation import (
    ATTACK,
    ROBUSTNESS_IMAGES,
    Evaluation,
)
from mlp_core.analysis.statistics import mcnemar, wilson_interval
from mlp_core.numbers import duration, percent
from mlp_core.plots import comparison as plots
from mlp_core.ui.compare.measures import (
    SAMPLE,
    SAMPLE_FOR_CURVES,
    curve,
    evaluation_of,
    is_sampled,
    prediction_seconds,
)
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.markup import literal, named, table, tag, text

SIGNIFICANT = 0.05
MOST_ACROSS = 5
MARKS = "●■◆▲✖"  # plots.base.SYMBOLS, as text
CURVES = {
    "shift": ("Shift", "Each weight is tied to one pixel, so a small move costs a lot."),
    "rotation": ("Rotation", "Networks trained on turned images hold out longer."),
    "noise": ("Random noise", "The most accurate network need not be the sturdiest."),
    ATTACK: ("Aimed noise", "Made to fool each network, a little noise is enough."),
}

T = TypeVar("T")


def each(choices: list[Choice], measure: Callable[[Choice], T]) -> list[T]:
    """A large network takes some seconds the first time, so the page says which it waits for."""
    results = []
    with st.container(key="testing"):
        for choice in choices:
            with st.spinner(f"Testing {literal(choice.style.name)}"):
                results.append(measure(choice))
    return results


def summary(choices: list[Choice]) -> None:
    results = list(zip(choices, each(choices, evaluation_of), strict=True))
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
        "input on this computer."
        + _on_samples(choices, f"the training and validation figures use {SAMPLE:,} examples each"),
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
    evaluated = _evaluated(choices)
    with st.grid(min(max(len(choices), 3), MOST_ACROSS), min_column_width=210):
        for place, (style, evaluation) in enumerate(evaluated):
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
    dataset, tested = choices[0].dataset, choices[0].dataset.sizes[2]
    changes = list(CURVES) if dataset.is_pictures else [ATTACK]
    curves = each(choices, lambda choice: {change: curve(choice, change) for change in changes})
    keys = (
        tag("span", tag("i", MARKS[place % len(MARKS)], style=f"color:{colour}"), name)
        for place, (name, colour) in enumerate(choice.style for choice in choices)
    )
    st.html(tag("div.lab-legend", *keys))
    with st.container(key="curves"), st.grid(max(len(changes), 2), min_column_width=230):
        for change in changes:
            lines = [(c.style, found[change]) for c, found in zip(choices, curves, strict=True)]
            chart(plots.robustness(lines, change, dataset), change, *CURVES[change])
    attacked = f"the first {min(EXAMPLES_ATTACKED, tested):,}"
    words = (
        f"Aimed noise is made as on the Fool it page, with one try on each of {attacked} test "
        f"{dataset.noun}s: more tries could only lower its curves."
    )
    if dataset.is_pictures:
        words += f" The other changes are made to the first {min(ROBUSTNESS_IMAGES, tested):,}."
        words += _on_samples(choices, f"they are made to the first {SAMPLE_FOR_CURVES}")
    else:
        words += f" Shifting and turning have no meaning for {dataset.noun}s."
    text(words, muted=True)


def _on_samples(choices: list[Choice], what: str) -> str:
    names = [choice.style.name for choice in choices if is_sampled(choice)]
    return f" To save time with {', '.join(names)}, {what}." if names else ""


def _evaluated(choices: list[Choice]) -> plots.Evaluated:
    return each(choices, lambda choice: (choice.style, evaluation_of(choice)))


def _row(choice: Choice, e: Evaluation) -> tuple[object, ...]:
    model, (low, high) = choice.model, wilson_interval(e.correct)
    return (
        named(choice.style),
        tag("b", percent(e.accuracy, 2)),
        f"{percent(low)} to {percent(high)}",
        *(f"{loss:.3f}" for loss in (e.train_loss, e.val_loss, e.test_loss)),
        f"{100 * (e.train_accuracy - e.accuracy):z.1f} points",
        f"{model.architecture.parameter_count:,}",
        duration(model.card.metrics.train_seconds),
        f"{1000 * prediction_seconds(choice):.2f} ms",
    )
