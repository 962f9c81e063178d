"""Becoming the lecturer."""

import streamlit as st

from mlp_core.runs.classroom import Classroom
from mlp_core.ui.kit.visitor import is_lecturer, workspace
from mlp_core.ui.secret import is_secret
from mlp_core.ui.widgets.components import component
from mlp_core.ui.widgets.layout import field_and_button
from mlp_core.ui.widgets.markup import note, warn

WRONG = "That is not this server's secret. It prints a new one each time it starts."


def let_in() -> bool:
    """Whether this browser is the lecturer's. Any other is asked for the secret."""
    given = component("secret")(key="secret", on_link_change=lambda: None).link
    if is_lecturer():
        return True
    note("This page is the lecturer's. To hand in your work, tick your runs on the Runs page.")
    with field_and_button("lecturer", 480):
        typed = st.text_input("The lecturer's secret", type="password", autocomplete="off")
        given = typed if st.form_submit_button("Enter") else given
    if given and is_secret(given):
        Classroom(workspace().store).appoint(workspace().owner)
        st.rerun()  # for the top bar
    if given:
        warn(WRONG)
    return False
