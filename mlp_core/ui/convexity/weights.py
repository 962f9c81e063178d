"""The signs of the weights, and the rule that keeps a convex network's from being negative."""

import numpy as np
import streamlit as st

from mlp_core.analysis.layers import weights_of
from mlp_core.caching import remembered
from mlp_core.numbers import percent
from mlp_core.plots import convexity as plots
from mlp_core.plots.base import Figure, Style
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.markup import note

LATER, FIRST = "Later layers", "First layer"
LOOK_FOR = {
    LATER: "A convex network has no weight left of the dashed line.",
    FIRST: "It is free in every network: a plain weighted sum is convex whatever its signs.",
}
COMES_BACK = {"exp": "a small positive number, below 0.007", "clip": "0", "abs": "its mirror image"}


def weights(choices: list[Choice]) -> None:
    look = {"label_visibility": "collapsed"}
    layers = controls.segments("Weights of", "layers", list(LOOK_FOR), LATER, **look)
    with st.grid(3, min_column_width=300):
        for side, choice in enumerate(choices):
            if layers == LATER and not choice.architecture.depth:
                note(f"{choice.style.name} has no later layer.")
                continue
            figure, negative = _histogram(choice, choice.style, layers)
            title = f"{choice.style.name}: {percent(negative)} negative"
            chart(figure, f"weights-{side}", title, LOOK_FOR[layers])
        constraint = choices[0].architecture.constraint
        chart(
            plots.constraint_rule(constraint),
            "rule",
            "The rule, applied after every step",
            f"A weight that has turned negative comes back as {COMES_BACK[constraint]}.",
        )


@remembered
def _histogram(choice: Choice, style: Style, layers: str) -> tuple[Figure, float]:
    model = choice.model
    blocks = range(2, len(model.blocks) + 1) if layers == LATER else [1]
    values = np.concatenate([weights_of(model, i)[0].ravel() for i in blocks])
    return plots.weight_histogram(values, style), float((values < 0).mean())
