"""The drawing canvas. One drawing follows the visitor from page to page.

The browser keeps the drawing and carries out Undo and Clear (ui/web/pen). The server gets copies.
"""

import streamlit as st

from mlp_core.data.kinds.ink.strokes import CANVAS, CANVAS_PEN
from mlp_core.ui.inputs.number import choose_symbol
from mlp_core.ui.inputs.relay import slot
from mlp_core.ui.widgets.components import component, stylesheet
from mlp_core.ui.widgets.markup import Html, tag

INK = "#ffffff"
PARTS = ("canvas", "../asking", "pen")


def canvas() -> None:
    from streamlit_drawable_canvas import st_canvas  # importing it outside a script run raises

    stylesheet("canvas")
    with st.container(key="pad", gap="xsmall"):
        st_canvas(
            stroke_width=CANVAS_PEN,
            stroke_color=INK,
            width=CANVAS,
            height=CANVAS,
            update_streamlit=False,
            key="canvas",
        )
        look = {"side": CANVAS, "strokeWidth": CANVAS_PEN, "strokeColor": INK}
        buttons = tag("div.lab-pen", _button("Undo", "undo"), _button("Clear", "delete"))
        component("pen", *PARTS)(key="pad-buttons", data={"look": look, "buttons": buttons})
        slot("boxes", choose_symbol)


def _button(name: str, icon: str) -> Html:
    return tag(f"button.{name.lower()}", tag("i", icon, aria_hidden="true"), name)
