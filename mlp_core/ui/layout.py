"""Arrangements that several pages share."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlp_core.ui.errors import explained


def toolbar() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom", gap="medium")


def narrow_and_wide() -> list[DeltaGenerator]:
    """A column as wide as the canvas, and the rest of the page. A phone stacks them."""
    return st.container(key="beside").columns([1, 3], gap="medium")


def sections(views: dict[str, Callable[[], None]]) -> None:
    """Tabs, of which only the open one is computed. The URL remembers which."""
    tabs = st.tabs(list(views), key="view", bind="query-params")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab, explained():
                view()
