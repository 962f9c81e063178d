"""The Activations page's views of whole layers."""

import numpy as np
import streamlit as st

from mlp_core.analysis.layers import SATURATED, dead_share, gradients, saturated_share, trace
from mlp_core.analysis.projection import principal_plane
from mlp_core.plots import activations as plots
from mlp_core.ui import library
from mlp_core.ui.components import chart
from mlp_core.ui.inputs import show_current_input
from mlp_core.ui.inspection import NO_HISTORY, pool, pool_trace, probes_of
from mlp_core.ui.layout import toolbar
from mlp_core.ui.markup import named, note, text

BATCH = 256


def health(choice: library.Choice) -> None:
    dataset = choice.architecture.dataset
    with toolbar():
        other = library.choose_model("Beside it", dataset, "beside", default="numpy-mlp")
        st.page_link(
            "pages/lessons.py",
            label="Train a deep net without BatchNorm to set beside it",
            query_params={"lesson": "batchnorm-rescue"},
            icon=":material/school:",
        )
    for side, (column, shown) in enumerate(
        zip(st.columns(2, gap="medium"), (choice, other), strict=True)
    ):
        with column:
            _health(shown, side)


def projection(choice: library.Choice) -> None:
    model = choice.model
    dataset = model.architecture.dataset
    names = [*map(str, range(1, model.architecture.depth + 1)), "output"]
    with toolbar():
        layer = names.index(st.segmented_control("Layer", names, default=names[0], required=True))
        chosen = show_current_input(dataset)
    outputs, labels = pool_trace(model)[layer].output, pool(dataset).labels
    plane = principal_plane(outputs)
    own = plane.place(trace(model, chosen.image[None])[layer].output)[0]
    chart(
        plots.projection_figure(plane, plane.place(outputs), labels, model.dataset.classes, own),
        "projection",
        f"{len(labels):,} test images as this layer sees them",
        "Its outputs, flattened onto the two directions in which they vary most (principal "
        "components). Step through the layers and watch the classes draw apart.",
    )


def _health(choice: library.Choice, side: int) -> None:
    model = choice.model
    images, labels = pool(model.architecture.dataset).take(slice(BATCH))
    layers, slopes = gradients(model, images, labels, training=True)
    count = len(model.architecture.active_layers)
    outputs = [layer.output for layer in layers[:count]]
    sizes = [np.log10(np.abs(slope) + 1e-20) for slope in slopes[:count]]
    text(named(choice.style), f": one training-mode batch of {len(labels)} test images")
    chart(
        plots.layer_histograms(
            outputs, "activation", (float(np.min(outputs)), float(np.max(outputs)))
        ),
        f"activations-{side}",
        "Activations",
        "Healthy layers keep a spread of values; peaks at ±1 (tanh) or 0 (ReLU) are normal. "
        "Trouble is a layer with nothing but such a peak, or one that narrows towards 0.",
    )
    chart(
        plots.layer_histograms(
            sizes,
            "log10 |∂loss / ∂activation|",
            (float(np.percentile(sizes, 0.5)), float(np.max(sizes))),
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
        "every image.",
    )
    if probes := probes_of(choice):
        chart(
            plots.update_ratios(probes),
            f"updates-{side}",
            "Update to weight, over training",
            "A rule of thumb for SGD: a step should change a layer by about a thousandth.",
        )
    else:
        note(NO_HISTORY)
