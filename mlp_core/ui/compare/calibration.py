"""Whether each model is as sure as it is right."""

import streamlit as st

from mlp_core.analysis.statistics import Bin, calibration_error
from mlp_core.numbers import percent, probability
from mlp_core.plots import comparison as plots
from mlp_core.ui.compare.measures import each, evaluation_of
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.markup import text

MOST_ACROSS = 5


def view(choices: list[Choice]) -> None:
    text(
        "Is “90% sure” right nine times in ten? Dots below the diagonal are overconfident, and "
        "dots above it too modest. Larger dots hold more examples. The calibration error is their "
        "mean distance from the diagonal."
    )
    evaluations = each(choices, evaluation_of)
    with st.grid(min(max(len(choices), 3), MOST_ACROSS), min_column_width=210):
        for place, (choice, e) in enumerate(zip(choices, evaluations, strict=True)):
            figure = plots.reliability_diagram(choice.style, e)
            chart(figure, f"reliability-{place}", choice.short_style.name, _how_sure(e.reliability))


def _how_sure(bins: list[Bin]) -> str:
    usual, error = max(bins, key=lambda b: b.count), 100 * calibration_error(bins)
    return (
        f"Most often about {probability(usual.confidence)} sure, and then "
        f"{percent(usual.accuracy)} right. Calibration error: {error:.1f} points."
    )
