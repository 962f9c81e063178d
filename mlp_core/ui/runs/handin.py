"""A student packs a hand-in, and in a class sends it."""

from collections.abc import Sequence

import streamlit as st

from mlp_core.data.description import MAX_LABEL_LENGTH
from mlp_core.exports.handins.making import MAX_ANSWER_LENGTH, hand_in, obstacle
from mlp_core.exports.handins.register import Register
from mlp_core.runs.run import Run
from mlp_core.ui.kit.names import slug
from mlp_core.ui.kit.visitor import is_in_class, workspace
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.layout import download_button
from mlp_core.ui.widgets.markup import tag, text

CONTENTS = (
    "It holds the table of these runs, their plots, the best model on validation and its code."
)


def hand_in_button(runs: Sequence[Run]) -> None:
    """For ticked runs, or all the runs of a search. It is packed only when pressed."""
    reason, in_class = obstacle(runs), is_in_class()
    icon = ":material/folder_zip:"
    with st.popover("Hand-in", icon=icon, help=reason or None, disabled=bool(reason)):
        outcome = st.container(horizontal=True, vertical_alignment="center")  # above, so in view
        with st.form("hand-in", border=False, width=420):
            student = st.text_input("Your name", max_chars=MAX_LABEL_LENGTH, autocomplete="name")
            answer = st.text_area("Your written answer", max_chars=MAX_ANSWER_LENGTH)
            text(CONTENTS, " Your lecturer sees nothing else of yours." * in_class, muted=True)
            label = "Hand it in" if in_class else "Make the ZIP"
            pressed = st.form_submit_button(label, type="primary")
        if pressed:
            with outcome, explained():
                _pack(runs, student, answer, in_class)


def _pack(runs: Sequence[Run], student: str, answer: str, in_class: bool) -> None:
    content, news = hand_in(workspace().store, runs, student, answer), "It is ready."
    if in_class:
        replaced = Register(workspace()).receive(content)
        news = f"Your lecturer has it{', in place of your earlier one' * replaced}."
    st.html(tag("b", news, role="status"))
    name = f"hand-in-{slug(f'{student} {runs[0].dataset.title}')}.zip"
    download_button("Download the ZIP", content, name)
