"""Activations, gradients and updates of whole layers, for two models."""

import numpy as np
import streamlit as st

from mlp_core.analysis.layers import dead_share, gradients, saturated_share
from mlp_core.models.activations import SATURATED
from mlp_core.plots import activations as plots
from mlp_core.ui.kit.choosers import choose_model
from mlp_core.ui.kit.components import chart
from mlp_core.ui.kit.errors import explained
from mlp_core.ui.kit.inspection import NO_HISTORY, pool, probes_of
from mlp_core.ui.kit.layout import toolbar
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.markup import named, note, text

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
    both = [choice] if other.id == choice.id else [choice, other]
    for side, (column, shown) in enumerate(zip(st.columns(2, gap="medium"), both, strict=False)):
        with column:
            with explained():  # a run that diverged at once has no weights, but it has a record
                _health(shown, side)
            _updates(shown, side)


def _health(choice: Choice, side: int) -> None:
    model = choice.model
    images, labels = pool(model.dataset).take(slice(BATCH))
    outputs, slopes = gradients(model, images, labels, training=True)
    count = len(model.architecture.active_layers)
    outputs = outputs[:count]
    sizes = [np.log10(np.abs(slope) + 1e-20) for slope in slopes[:count]]
    values, all_sizes = (np.concatenate(arrays, axis=1) for arrays in (outputs, sizes))
    text(
        named(choice.style),
        f": one training-mode batch of {len(labels)} test {model.dataset.noun}s",
    )
    chart(
        plots.layer_histograms(outputs, "activation", (float(values.min()), float(values.max()))),
        f"activations-{side}",
        "Activations",
        "Healthy layers keep a spread of values; peaks at ±1 (tanh) or 0 (ReLU) are normal. "
        "Trouble is a layer with nothing but such a peak, or one that narrows towards 0.",
    )
    chart(
        plots.layer_histograms(
            sizes,
            "log10 |∂loss / ∂activation|",
            (float(np.percentile(all_sizes, 0.5)), float(all_sizes.max())),
        ),
        f"gradients-{side}",
        "Gradients",
        "If early layers lie far left of late ones, the gradient is vanishing on its way back.",
    )
    shares = (
        [share(model, output) for output in outputs] for share in (saturated_share, dead_share)
    )
    chart(
        plots.flat_shares(*shares),
        f"flat-{side}",
        "Saturated and dead",
        f"Saturated: on a flat part, as where |tanh| > {SATURATED} or ReLU is 0. Dead: so for "
        "every input.",
    )


def _updates(choice: Choice, side: int) -> None:
    if probes := probes_of(choice):
        chart(
            plots.update_ratios(probes),
            f"updates-{side}",
            "Update to weight, over training",
            "A rule of thumb for SGD: a step should change a layer by about a thousandth.",
        )
    else:
        note(NO_HISTORY)
