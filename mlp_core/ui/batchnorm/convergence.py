"""The running statistics during training."""

import streamlit as st

from mlp_core.models.layers.batchnorm import BatchNorm
from mlp_core.models.network import body_of
from mlp_core.plots import batchnorm as plots
from mlp_core.training.reports import WATCHED_UNITS
from mlp_core.ui.kit.inspection import NO_HISTORY, choose_layer, probes_of
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.live import follow
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.layout import toolbar
from mlp_core.ui.widgets.markup import note


def convergence(choice: Choice) -> None:
    architecture, colour = choice.architecture, choice.style.colour
    with toolbar():
        layer = choose_layer(architecture.depth)
        units = range(1, min(WATCHED_UNITS, architecture.sizes[layer]) + 1)
        unit = controls.segments(f"Unit ({len(units)} are recorded)", "unit", units, 1) - 1
        m = body_of(architecture).all(BatchNorm)[layer - 1].momentum
        with st.container(key="formula", width="content"):
            st.latex(
                rf"\text{{running}} \leftarrow {1 - m:g} \cdot \text{{running}}"
                rf" + {m:g} \cdot \text{{batch}}",
                width="content",
            )

    def charts(_: object) -> None:
        if not (probes := probes_of(choice)):
            note(NO_HISTORY)
            return
        with st.grid(3, min_column_width=300):
            chart(
                plots.convergence(probes, layer, unit, "mean", colour),
                "converging-mean",
                "One unit's mean",
                "It starts from 0 and chases the batches, which move as the network learns.",
            )
            chart(
                plots.convergence(probes, layer, unit, "var", colour),
                "converging-variance",
                "Its variance",
                "It starts from 1, and needs some tens of steps to forget that.",
            )
            chart(
                plots.gap_over_training(probes),
                "converging-gap",
                "Gap between batch and running mean",
                f"Averaged over all units{' of all members' * (architecture.members > 1)}. It "
                "settles at the noise of a single batch.",
            )

    follow([choice.run.id] if choice.run and choice.run.recipe else [], charts)
