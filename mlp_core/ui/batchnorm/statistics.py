"""Running against batch statistics, for every unit."""

import numpy as np
import streamlit as st

from mlp_core.analysis.layers import trace
from mlp_core.analysis.normalisation import NormStatistics, norm_statistics
from mlp_core.plots import batchnorm as plots
from mlp_core.ui.inputs import Input
from mlp_core.ui.kit.inspection import choose_layer, sample
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.layout import toolbar
from mlp_core.ui.widgets.markup import text
from mlp_core.ui.widgets.paging import page_of

BATCH_SIZES = (2, 4, 8, 16, 32, 64, 128, 256)
MOST_DOTS, MOST_BARS = 600, 100  # in one chart. More are a blur, and slow to draw


def statistics(choice: Choice, chosen: Input) -> None:
    model = choice.model
    images = sample(model.dataset).inputs
    sizes = [size for size in BATCH_SIZES if size <= len(images) + 1]  # with the visitor's own
    with (bar := toolbar()):
        label = f"Batch: your input and test {model.dataset.noun}s"
        size = controls.steps(label, "batch", sizes, min(64, sizes[-1]), width=230)
        seed = controls.shuffles("Another batch")
        in_detail = controls.toggle("Unit by unit", "units")
    mates = images[np.random.default_rng(seed).permutation(len(images))[: size - 1]]
    layers = norm_statistics(model, trace(model, np.concatenate([chosen.values[None], mates])))
    if in_detail:
        with bar:
            layer = layers[choose_layer(len(layers)) - 1]
            units = page_of(len(layer.gamma), MOST_BARS, "page", "Units")
        _unit_by_unit(layer.of_units(units), units.start, choice.style.colour)
    else:
        layers, which = as_dots(layers)
        if which:
            with bar:
                text(which, muted=True)
        _all_layers(layers)


def as_dots(layers: list[NormStatistics]) -> tuple[list[NormStatistics], str]:
    """As many units as one chart can show and, unless that is all, a sentence that says so."""
    count, each = sum(len(layer.gamma) for layer in layers), MOST_DOTS // len(layers)
    if count <= MOST_DOTS:
        return layers, ""
    shown = [layer.of_units(slice(each)) for layer in layers]
    return shown, f"The dots are each layer's first {each} units, of {count:,} in all."


def _all_layers(layers: list[NormStatistics]) -> None:
    with st.grid(3, min_column_width=300):
        chart(
            plots.running_against_batch(layers, "mean"),
            "means",
            "Means",
            "A dot for each unit. Near the diagonal, this batch is like the ones it trained on.",
        )
        chart(
            plots.running_against_batch(layers, "var"),
            "variances",
            "Variances",
            "Make the batch smaller, and watch its estimates scatter away from the diagonal.",
        )
        chart(
            plots.gamma_against_beta(layers),
            "gamma-beta",
            "Learned scale and shift",
            "At γ = 1 and β = 0, where the dashed lines cross, a unit passes its normalised sum "
            "on as it is.",
        )


def _unit_by_unit(layer: NormStatistics, skipped: int, colour: str) -> None:
    panels = {
        "mean": (
            "Means",
            {"running": layer.running_mean, "this batch": layer.batch_mean},
            "Each diamond should sit near the end of its bar.",
        ),
        "variance": (
            "Variances",
            {"running": layer.running_var, "this batch": layer.batch_var},
            "Units differ in spread, which BatchNorm evens out.",
        ),
        "γ and β": (
            "Learned scale and shift",
            {"γ": layer.gamma, "β": layer.beta},
            "A large γ drives a unit into the activation's bends.",
        ),
    }
    with st.grid(3, min_column_width=300):
        for quantity, (title, series, look_for) in panels.items():
            figure = plots.by_unit(series, skipped, quantity, colour)
            chart(figure, f"units-{quantity}", title, look_for)
