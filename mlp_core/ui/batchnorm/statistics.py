"""Running against batch statistics, for every unit."""

import numpy as np
import streamlit as st

from mlp_core.analysis.normalisation import (
    norm_statistics,
)
from mlp_core.plots import batchnorm as plots
from mlp_core.ui.inputs import Input
from mlp_core.ui.kit import address, controls
from mlp_core.ui.kit.components import chart
from mlp_core.ui.kit.inspection import choose_layer, pool
from mlp_core.ui.kit.layout import toolbar
from mlp_core.ui.kit.library import Choice

BATCH_SIZES = (2, 4, 8, 16, 32, 64, 128, 256)


def statistics(choice: Choice, chosen: Input) -> None:
    model = choice.model
    images = pool(model.dataset).inputs
    sizes = [size for size in BATCH_SIZES if size <= len(images)]
    with toolbar():
        size = controls.steps(
            f"Batch: your input and test {model.dataset.noun}s",
            "batch",
            sizes,
            min(64, sizes[-1]),
            width=300,
        )
        seed = address.get_int("shuffle", 0, 10**6, 0)
        st.button(
            "Another batch",
            icon=":material/shuffle:",
            on_click=lambda: address.put(shuffle=seed + 1),
        )
    mates = np.random.default_rng(seed).permutation(len(images))
    layers = norm_statistics(
        model, np.concatenate([chosen.values[None], images[mates[: size - 1]]])
    )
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
            "Every unit started where the dashed lines cross, at γ = 1 and β = 0.",
        )
    st.subheader("Unit by unit", anchor=False)
    layer = layers[choose_layer(len(layers)) - 1]
    panels = {
        "mean": (
            {"running": layer.running_mean, "this batch": layer.batch_mean},
            "Each diamond should sit near the end of its bar.",
        ),
        "variance": (
            {"running": layer.running_var, "this batch": layer.batch_var},
            "Units differ in spread, which BatchNorm evens out.",
        ),
        "γ and β": (
            {"γ": layer.gamma, "β": layer.beta},
            "A large γ drives a unit into the activation's bends.",
        ),
    }
    with st.grid(3, min_column_width=300):
        for title, (series, look_for) in panels.items():
            chart(
                plots.by_unit(series, title, choice.style.colour),
                f"units-{title}",
                look_for=look_for,
            )
