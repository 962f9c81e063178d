"""What Keep made, and the ways on from there."""

import streamlit as st

from mlp_core.numbers import percent
from mlp_core.runs.run import Run
from mlp_core.ui.kit.datasets import id_of
from mlp_core.ui.kit.names import run_style
from mlp_core.ui.widgets.markup import named, tag, text, tiles


@st.dialog("Kept")
def show_kept(run: Run) -> None:
    validation, test = run.dataset.sizes[1:]
    text(tag("b", named(run_style(run))), " is in your runs, just as it was on the screen.")
    scores = {
        f"Validation, {validation:,} points": percent(run.best.val_accuracy),
        f"Test, {test:,} points": percent(run.best.test_accuracy),
    }
    st.html(tiles(scores))
    text(
        "You chose it while looking at the validation points. The test points had no part in "
        "that, so their score is the one to believe.",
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
