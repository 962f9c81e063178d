import streamlit as st

from mlp_core.ui.playground.by_hand import one_step
from mlp_core.ui.playground.view import playground
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets.components import stylesheet
from mlp_core.ui.widgets.layout import sections

with st.container(key="playground-title"):
    open_page("Playground", "Watch a small network learn to tell points apart, or to fit a curve.")
stylesheet("playground")
with st.container(key="playground-views"):
    sections({"Watch it learn": playground, "One step, by hand": one_step})
