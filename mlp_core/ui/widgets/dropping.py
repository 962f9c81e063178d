"""A box for one file, which empties itself, so that no rerun can take the file twice."""

from collections.abc import Callable

import streamlit as st

from mlp_core.ui.widgets.errors import attempt, show_refusal


def drop_box(label: str, name: str, take: Callable[[str, bytes], None], hint: str = "") -> None:
    """`take` gets the file's name and content. Its refusal is shown below the box."""
    state = st.session_state
    key = f"{name}-upload-{state.setdefault(f'{name}-uploads', 0)}"

    def dropped() -> None:
        state[f"{name}-uploads"] += 1
        if file := state[key]:
            take(file.name, file.getvalue())

    st.file_uploader(label, key=key, help=hint or None, on_change=attempt, args=(name, dropped))
    show_refusal(name)
