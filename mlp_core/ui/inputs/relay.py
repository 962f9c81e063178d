"""Answers as pieces of HTML, which the browser puts into slots on the page.

The relay is an element that shows nothing. It brings a page's first answer, and the address at
which the pen asks for the next ones (see pen.py).
"""

from collections.abc import Callable
from typing import Literal

import streamlit as st

from mlp_core.ui.inputs.pen import Drawing, Endpoint, Pad, Parts, encode
from mlp_core.ui.widgets.components import component, picker

Sender = Literal["pen", "camera"]  # each has a pad of its own


def slot(name: str, on_pick: Callable[[str], None] | None = None) -> None:
    """The place for one part. `on_pick` gets the data-pick of what is clicked in it."""
    picker("slot", name, f"slot-{name}", on_pick)


def pad(sender: Sender = "pen") -> Pad:
    """A click may be quicker than the pen's request, so the relay brings that drawing along."""
    kept: Pad = st.session_state.setdefault(f"pad-{sender}", Pad())
    if text := st.session_state.get("relay", {}).get(sender):
        kept.receive(text)
    return kept


def fill_slots(parts: Parts | None) -> None:
    _relay({"parts": parts})


def answer_pen(answer: Callable[[Drawing], Parts | None], sender: Sender = "pen") -> None:
    """Fill the slots now, and for each change of the drawing. `answer` may not call Streamlit.

    Call it outside any fragment: a new session knows none, and would ignore a handed-over drawing.
    """
    endpoint = st.session_state["endpoint"] = Endpoint(pad(sender), answer)
    _relay(
        endpoint.reply()
        | {"address": endpoint.address, "taken": endpoint.pad.taken, "sender": sender}
    )


def close_endpoint() -> None:
    """Its answers are those of the page as it was."""
    st.session_state.pop("endpoint", None)


def reply_to_blank(parts: Parts) -> None:
    """Give the answer to an empty canvas ahead of time, so that Clear need not wait for it."""
    component("blank")(key="blank", data=encode(parts))


def _relay(data: dict[str, object]) -> None:
    component("relay")(
        key="relay", data=encode(data), on_pen_change=pad, on_camera_change=lambda: pad("camera")
    )
