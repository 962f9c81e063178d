"""Activations, gradients and updates of whole layers, for two models."""

import numpy as np
import streamlit as st

from mlp_core.analysis.layers import (
    STILL,
    activation_of,
    dead_share,
    gradients,
    saturated_share,
    trace,
)
from mlp_core.caching import remembered
from mlp_core.models.activations import SATURATED
from mlp_core.plots import activations as plots
from mlp_core.plots.base import Figure
from mlp_core.ui.kit.choosers import choose_model
from mlp_core.ui.kit.inspection import NO_HISTORY, one_network, probes_of, sample, say_if_diverged
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.layout import toolbar
from mlp_core.ui.widgets.markup import named, note, text

BATCH = 256


def health(choice: Choice) -> None:
    dataset = choice.dataset
    with toolbar():
        other = choose_model("Beside it", dataset, "beside", default="numpy-mlp")
        st.page_link(
            "pages/lessons.py",
            label="Train a deep net without BatchNorm to set beside it",
            query_params={"lesson": "batchnorm-rescue"},
            icon=":material/school:",
        )
    both = [choice]
    if other.id != choice.id:
        say_if_diverged(other)
        both.append(one_network(other))
    for side, (column, shown) in enumerate(zip(st.columns(2, gap="medium"), both, strict=False)):
        with column:
            with explained():  # a run that diverged at once has no weights, but it has a record
                _health(shown, side)
            _updates(shown, side)


def _health(choice: Choice, side: int) -> None:
    model = choice.model
    if not any(map(activation_of, model.blocks)):
        note(f"{choice.style.name} is one weighted sum, so it has no activations to look at.")
        return
    count = min(BATCH, len(sample(model.dataset).labels))
    activations, slopes, flat = _figures(choice, count)
    text(named(choice.style), f": one training-mode batch of {count} test {model.dataset.noun}s")
    chart(
        activations,
        f"activations-{side}",
        "Activations",
        "Healthy layers keep a spread of values; peaks at ±1 (tanh) or 0 (ReLU) are normal. "
        "Trouble is a layer with nothing but such a peak, or one that narrows towards 0.",
    )
    chart(
        slopes,
        f"gradients-{side}",
        "Gradients",
        "If early layers lie far left of late ones, the gradient is vanishing on its way back.",
    )
    chart(
        flat,
        f"flat-{side}",
        "Saturated and dead",
        f"Saturated: on a flat part, as where |tanh| > {SATURATED} or ReLU is 0. Dead: so for "
        f"every input, or never more than {STILL} from one value.",
    )


@remembered
def _figures(choice: Choice, count: int) -> tuple[Figure, Figure, Figure]:
    model, (inputs, labels) = choice.model, sample(choice.dataset).take(slice(count))
    outputs, slopes = gradients(model, inputs, labels, training=True)
    functions = list(filter(None, map(activation_of, model.blocks)))  # only the last may have none
    layers, activated = len(functions), [block.activated for block in trace(model, inputs, count)]
    outputs = outputs[:layers]
    sizes = [np.log10(np.abs(slope) + 1e-20) for slope in slopes[:layers]]
    values, all_sizes = (np.concatenate(arrays, axis=1) for arrays in (outputs, sizes))
    shares = (list(map(share, functions, activated)) for share in (saturated_share, dead_share))
    return (
        plots.layer_histograms(outputs, "activation", (float(values.min()), float(values.max()))),
        plots.layer_histograms(
            sizes,
            "log10 |∂loss / ∂activation|",
            (float(np.percentile(all_sizes, 0.5)), float(all_sizes.max())),
        ),
        plots.flat_shares(*shares),
    )


def _updates(choice: Choice, side: int) -> None:
    if probes := probes_of(choice):
        chart(
            plots.update_ratios(probes),
            f"updates-{side}",
            "Update to weight, over training"
            + ", in all members" * (choice.architecture.members > 1),
            "A rule of thumb for SGD: a step should change a layer by about a thousandth.",
        )
    else:
        note(NO_HISTORY)
