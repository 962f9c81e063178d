"""Several runs on one chart."""

from typing import get_args

import streamlit as st

from mlp_core.plots.training import overlay_figure
from mlp_core.runs.run import Quantity, Run
from mlp_core.ui.kit import address, controls
from mlp_core.ui.kit.components import chart
from mlp_core.ui.kit.differences import differences
from mlp_core.ui.kit.layout import toolbar
from mlp_core.ui.kit.live import follow
from mlp_core.ui.kit.markup import named, note, warn
from mlp_core.ui.kit.names import run_labels, run_style
from mlp_core.ui.kit.run_parts import EPOCH_DOTS, NO_RUNS, curve_of
from mlp_core.ui.kit.visitor import workspace

MAX_OVERLAID, AT_FIRST = 8, 3


def overlay() -> None:
    runs = {run.id: run for run in workspace().runs() if run.recipe}
    if not runs:
        return note(NO_RUNS)
    asked = _asked(runs)
    chosen = [runs[run_id] for run_id in asked if run_id in runs]
    labels, ids = run_labels(list(runs.values())), [run.id for run in chosen]
    controls.several("Runs to overlay", "runs", labels, ids, max_selections=MAX_OVERLAID)
    with st.container():
        if ids != asked:
            warn("A run that was chosen was deleted, or belongs to another browser.")
    with toolbar():
        shown = get_args(Quantity)
        quantity: Quantity = controls.segments(
            "Show", "show", shown, "loss", label_visibility="collapsed"
        )
        training = controls.toggle("Training curves too", "training")
        log = controls.toggle("Log scale", "log", True, disabled=quantity != "loss")

    def curves(latest: list[Run]) -> None:
        figure = overlay_figure([curve_of(run) for run in latest], quantity, log, training)
        hint = "Drag to zoom, double-click to go back, and click a name to hide its run."
        chart(figure, "overlay", look_for=f"{EPOCH_DOTS} {hint}")

    if chosen:
        follow(ids, curves)
        differences([(named(run_style(run)), run.recipe) for run in chosen if run.recipe], chosen)
    return None


def _asked(runs: dict[str, Run]) -> list[str]:
    """At first the newest few. A run started since the last look joins those of its data set."""
    newest, asked = next(iter(runs.values())), address.get_list("runs")
    alike = [run.id for run in runs.values() if run.dataset.name == newest.dataset.name]
    if asked is None:
        asked = alike[:AT_FIRST]
    elif newest.number > st.session_state.get("overlaid-up-to", newest.number):
        asked = [newest.id, *(i for i in asked if i in alike[1:])]
    st.session_state["overlaid-up-to"] = newest.number
    address.put(runs=asked[:MAX_OVERLAID])
    return asked[:MAX_OVERLAID]
