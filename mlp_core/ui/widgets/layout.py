"""Arrangements that several pages share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import streamlit as st

from mlp_core.ui.adapter import Container
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.controls import bind
from mlp_core.ui.widgets.errors import explained


def toolbar() -> Container:
    return st.container(horizontal=True, vertical_alignment="bottom", gap="medium")


def narrow_and_wide() -> list[Container]:
    """A column as wide as the canvas, and the rest of the page. A phone stacks them."""
    return st.container(key="beside").columns([1, 3], gap="medium")


def sections(views: dict[str, Callable[[], None]]) -> None:
    """Tabs, of which only the open one is computed."""
    titles, state = list(views), st.session_state
    shown = address.get("view") if address.get("view") in views else titles[0]
    # Another default would make them other tabs.
    if f"{state['page']}-view" not in state or state["first-tab"] not in views:
        state["first-tab"] = shown
    tabs = st.tabs(titles, default=state["first-tab"], **bind("view", shown))
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab, explained():
                view()


@contextmanager
def field_and_button(key: str, width: int | Literal["content"]) -> Iterator[None]:
    """A form on one line. Only a press of its button or of Enter submits a form."""
    with (
        st.form(key, border=False, width=width),
        st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False),
    ):
        yield


def download_button(
    label: str, content: bytes | Callable[[], bytes | str], file_name: str, **more: Any
) -> None:
    """It reruns nothing. A function is called on a press, by a thread that knows no visitor."""
    st.download_button(
        label, content, file_name, on_click="ignore", icon=":material/download:", **more
    )


def confirm(label: str, destroy: Callable[[], object]) -> None:
    """The buttons of a dialog that asks before something is destroyed."""
    with st.container(horizontal=True):
        if st.button(label, type="primary"):
            destroy()
            st.rerun()
        if st.button("Keep it"):
            st.rerun()
