"""A regression's answers against its labels, and its largest errors."""

import numpy as np
import streamlit as st

from mlp_core.data.datasets import examples
from mlp_core.numbers import part_of
from mlp_core.plots import comparison as plots
from mlp_core.plots.labelled import label_title
from mlp_core.ui.compare.cells import cell_of, show_cells
from mlp_core.ui.compare.measures import (
    amounts,
    choose_one,
    each,
    with_linear,
)
from mlp_core.ui.inputs import label_text
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.markup import tag, text

MOST_DOTS = 3000
LARGEST_SHOWN = 6


def view(choices: list[Choice]) -> None:
    choice = choose_one(with_linear(choices))
    dataset, answers = choice.dataset, each([choice], amounts)[0]
    inputs, labels = examples(dataset)
    worst = np.argsort(-np.abs(answers - labels), stable=True)
    drawn = np.union1d(worst[: MOST_DOTS // 10], np.arange(min(len(labels), MOST_DOTS)))
    charted = choice.style, answers[drawn], labels[drawn], label_title(dataset)
    with st.grid(2, min_column_width=300):
        words = "The nearer a dot lies to the diagonal, the better the answer."
        chart(plots.predicted_against_true(*charted), "predicted", "Predicted against true", words)
        words = "A bend is something that the model missed. A funnel is an error that grows."
        chart(plots.residuals(*charted), "residuals", "Residuals", words)
    if len(drawn) < len(labels):
        sample = f"{part_of(len(drawn), len(labels))} test {dataset.noun}s"
        text(f"The charts show {sample}, with all the largest errors.", muted=True)
    text(tag("b", "The largest errors"))
    cells = [
        cell_of(
            dataset,
            inputs,
            row,
            tag("b", f"true: {label_text(dataset, labels[row])}"),
            f"said: {label_text(dataset, answers[row])}",
        )
        for row in worst[:LARGEST_SHOWN].tolist()
    ]
    show_cells(cells, [choice] if choice.run else choices, 9)
