"""The Compare page's charts of all models at once."""

from functools import partial

import numpy as np
import streamlit as st

from mlp_core.analysis.adversarial import EXAMPLES_ATTACKED
from mlp_core.analysis.evaluation import ATTACK, ROBUSTNESS_IMAGES, baseline_of
from mlp_core.analysis.statistics import Bin, calibration_error
from mlp_core.models.tasks import METRICS
from mlp_core.numbers import part_of, percent, probability
from mlp_core.plots import comparison as plots
from mlp_core.plots.base import Style
from mlp_core.training.scoring import baseline, metric_for
from mlp_core.ui.compare import measures
from mlp_core.ui.compare.measures import SAMPLE_FOR_CURVES, curve, each, evaluation_of, on_samples
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.markup import note, tag, text

MOST_COLUMNS = 15
MOST_ACROSS = 5
MARKS = "●■◆▲✖"  # plots.base.SYMBOLS, as text
CURVES = {
    "shift": ("Shift", "Each weight is tied to one pixel, so a small move costs a lot."),
    "rotation": ("Rotation", "Networks trained on turned images hold out longer."),
    "noise": ("Random noise", "The most accurate network need not be the sturdiest."),
    ATTACK: ("Aimed noise", "Made to fool each network, a little noise is enough."),
}


def calibration(choices: list[Choice]) -> None:
    text(
        "Is “90% sure” right nine times in ten? Dots below the diagonal are overconfident, and "
        "dots above it too modest. Larger dots hold more examples. The calibration error is their "
        "mean distance from the diagonal."
    )
    evaluations = each(choices, evaluation_of)
    with st.grid(min(max(len(choices), 3), MOST_ACROSS), min_column_width=210):
        for place, (choice, e) in enumerate(zip(choices, evaluations, strict=True)):
            figure = plots.reliability_diagram(choice.style, e)
            chart(figure, f"reliability-{place}", _brief(choice).name, _how_sure(e.reliability))


def _brief(choice: Choice) -> Style:
    return choice.style._replace(name=choice.short_name or choice.style.name)


def _how_sure(bins: list[Bin]) -> str:
    usual, error = max(bins, key=lambda b: b.count), 100 * calibration_error(bins)
    return (
        f"Most often about {probability(usual.confidence)} sure, and then "
        f"{percent(usual.accuracy)} right. Calibration error: {error:.1f} points."
    )


def columns(choices: list[Choice]) -> None:
    dataset, everyone = choices[0].dataset, measures.with_linear(choices)
    rows, shuffles = measures.shuffling(dataset, choices)
    falls = np.array(each(everyone, partial(measures.importance, rows=rows, shuffles=shuffles)))
    shown = np.argsort(-falls.mean(axis=2).max(axis=0), stable=True)[:MOST_COLUMNS]
    metric, names = METRICS[metric_for(dataset)], [dataset.columns[i].name for i in shown]
    models = [(_brief(choice), own[shown]) for choice, own in zip(everyone, falls, strict=True)]
    chart(
        plots.importance(models, names, metric),
        "columns",
        "Which columns matter?",
        f"How far the {metric.title} falls when one column's values are shuffled among the rows.",
    )
    text(
        f"Measured on {part_of(rows, dataset.sizes[1])} validation rows. ",
        f"The whiskers span {shuffles} shuffles. " * (shuffles > 1),
        f"These are the {len(shown)} largest of {len(dataset.columns):,} columns. "
        * (len(shown) < len(dataset.columns)),
        "A model can do without either of two columns that say the same, so both may look small. "
        "What a model relies on need not be a cause.",
        muted=True,
    )


def robustness(choices: list[Choice]) -> None:
    if (on_pixels := [c for c in choices if c.dataset.is_pictures]) and on_pixels != choices:
        note("These changes are made to pixels, so the networks on features are left out.")
        choices = on_pixels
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
        words += on_samples(choices, f"they are made to the first {SAMPLE_FOR_CURVES}")
    else:
        what = "features" if dataset.kind == "features" else f"{dataset.noun}s"
        words += f" Shifting and turning have no meaning for {what}."
    guessed = percent(
        baseline(dataset, "accuracy") if choices[0].run else baseline_of(choices[0].model)
    )
    text(f"{words} The curves show plain accuracy, in which guessing scores {guessed}.", muted=True)
