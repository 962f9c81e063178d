"""Show a long list a part at a time."""

import streamlit as st

from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.markup import tag

BUTTONS, WIDTH = 5, 250  # with less room, or left to find its own, it shows a single number


def page_of(count: int, size: int, name: str, what: str = "Showing") -> slice:
    """If they do not all fit, say which are shown, and offer the others."""
    if count <= size:
        return slice(0, count)
    pages = -(-count // size)
    page = address.get_int(name, 1, pages, 1)
    shown = slice((page - 1) * size, min(page * size, count))
    words = f"{what} {shown.start + 1:,} to {shown.stop:,} of {count:,}"
    with st.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall"):
        st.html(tag("span.lab-muted", words), width="content")
        bound = controls.bind(name, page)
        st.pagination(pages, default=page, max_visible_pages=BUTTONS, width=WIDTH, **bound)
    return shown
