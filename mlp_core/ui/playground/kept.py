"""What Keep made, and the ways on from there."""

import streamlit as st

from mlp_core.runs.run import Run
from mlp_core.ui.kit.datasets import id_of
from mlp_core.ui.kit.names import run_style
from mlp_core.ui.widgets.markup import named, tag, text, tiles


@st.dialog("Kept")
def show_kept(run: Run) -> None:
    validation, test = run.dataset.sizes[1:]
    text(tag("b", named(run_style(run))), " is in your runs, just as it was on the screen.")
    metric = run.metric
    scores = {
        f"Validation, {validation:,} points": metric.show(run.best.val_score),
        f"Test, {test:,} points": metric.show(run.best.test_score),
        metric.baseline.capitalize(): metric.show(run.baseline("test")),
    }
    st.html(tiles(scores))
    text(
        f"You chose it while looking at the validation points. The test points had no part in "
        f"that, so their {metric.title} is the one to believe.",
        muted=True,
    )
    ways = {
        "predict": ("Try it", "draw", {"also": run.id}),
        "activations": ("Look inside", "hub", {"model": run.id}),
    }
    if run.recipe:
        ways["train"] = ("Its curves", "play_circle", {"run": run.id})
    with st.container(horizontal=True):
        for page, (label, icon, query) in ways.items():
            query = {"dataset": id_of(run.dataset)} | query
            st.page_link(
                f"pages/{page}.py", label=label, icon=f":material/{icon}:", query_params=query
            )
