"""The drawing canvas. One drawing follows the visitor from page to page."""

from typing import Any

import streamlit as st

from mlp_core.data.kinds.ink.drawings import canvas_strokes
from mlp_core.data.kinds.ink.strokes import CANVAS, CANVAS_PEN, Stroke
from mlp_core.ui.kit.components import component
from mlp_core.ui.kit.markup import tag


def canvas() -> list[Stroke]:
    """Show the canvas, and return what is drawn on it."""
    from streamlit_drawable_canvas import st_canvas  # importing it outside a script run raises

    state = st.session_state
    key = f"canvas-{state['page']}"
    objects = state.setdefault("drawing", [])
    if key not in state:  # newly on the page
        _load(objects)

    def drawn() -> None:
        state["drawing"] = state[key]["drawing"]["raw"]["objects"]
        if state["drawing"]:
            state.pop("cleared", None)

    st_canvas(
        stroke_width=CANVAS_PEN,
        stroke_color="#ffffff",
        width=CANVAS,
        height=CANVAS,
        initial_drawing=state["canvas_start"],
        key=key,
        on_change=drawn,
    )
    if not objects:
        st.html(tag("span.lab-invite"))
    return drawn_strokes()


def drawn_strokes() -> list[Stroke]:
    return canvas_strokes({"objects": st.session_state.get("drawing", [])})


def canvas_tools() -> None:
    """Apart from the canvas, so that a stroke need not redraw them."""
    component("pen")(key="pen")
    with st.container(horizontal=True, wrap=False):
        st.button("Undo", icon=":material/undo:", on_click=_undo, width="stretch")
        st.button("Clear", icon=":material/delete:", on_click=clear, width="stretch")


def _undo() -> None:
    """Take back the last stroke or, just after Clear, the clearing."""
    state = st.session_state
    _load(state.pop("cleared", None) or state["drawing"][:-1])


def clear() -> None:
    if drawing := st.session_state["drawing"]:
        st.session_state["cleared"] = drawing
        _load([])


def _load(objects: list[dict[str, Any]]) -> None:
    """The canvas reloads only when its initial drawing changes, hence the counter."""
    state = st.session_state
    count = state.get("canvas_start", {}).get("count", 0)
    state["drawing"], state["canvas_start"] = objects, {"objects": objects, "count": count + 1}
