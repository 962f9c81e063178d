"""The playground: controls around a stage, which plays what Python computed."""

import msgspec
import streamlit as st

from mlp_core.experiments.film import film_of
from mlp_core.ui.playground import actions, choices, examples, sending
from mlp_core.ui.playground.kept import show_kept
from mlp_core.ui.playground.points import show_points
from mlp_core.ui.playground.scene import scene
from mlp_core.ui.playground.settings import show_settings
from mlp_core.ui.playground.words import obstacle
from mlp_core.ui.widgets.components import component
from mlp_core.ui.widgets.errors import attempt, show_refusal
from mlp_core.ui.widgets.markup import warn

PARTS = (
    "drawing",
    "frames",
    "plane",
    "gate",
    "fit",
    "surface",
    "brush",
    "curves",
    "weights",
    "network",
    "stage",
)


def playground() -> None:
    state, setup = st.session_state, choices.setup()
    examples.offer()
    with st.container(key="playground-notes"):
        if setup.ignored:
            warn(
                f"Left out of the link, as their values make no sense: {', '.join(setup.ignored)}."
            )
        show_refusal("stage")
    left, right = st.container(key="playground").columns([1, 5])
    with left, st.container(key="points", gap="xsmall"):
        show_points(setup.cloud)
    with right, st.container(gap="xsmall"):
        show_settings(setup)
        component("stage", *PARTS)(
            key="stage", data=msgspec.json.encode(scene(setup)), on_action_change=_acted
        )
    if kept := state.pop("kept", None):
        show_kept(kept)
    state["films"] = [
        film_of(recipe, edits, state.get("films", []))
        for recipe, edits in zip(setup.recipes, setup.edits, strict=True)
        if not obstacle(recipe)
    ]
    sending.send(state["films"])


def _acted() -> None:
    if message := st.session_state["stage"].get("action"):
        attempt("stage", actions.carry_out, message)
