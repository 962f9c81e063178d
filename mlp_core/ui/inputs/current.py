"""The input being looked at. What is chosen on one page is the input on the others too."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlp_core.data.description import Dataset
from mlp_core.errors import LabError
from mlp_core.ui.inputs import Input, Source, look_of
from mlp_core.ui.inputs.picking import GALLERY, example, picked
from mlp_core.ui.kit import address, controls
from mlp_core.ui.kit.markup import Html, tag, warn


def choose_source(dataset: Dataset) -> tuple[Source, DeltaGenerator]:
    """Draw, Gallery and so on, and the place on the page for `read_input`."""
    sources = look_of(dataset).SOURCES
    look = {"label_visibility": "collapsed", "width": "stretch"}
    source = sources[
        controls.segments("Input", "input", list(sources), next(iter(sources)), **look)
    ]
    place = st.container()
    source.tools(dataset)
    return source, place


def read_input(dataset: Dataset, source: Source) -> Input | None:
    chosen = None
    try:
        chosen = source.read(dataset)
    except LabError as error:
        warn(error)
    st.session_state["given"] = dataset, source, chosen
    return chosen


def given_input(dataset: Dataset) -> Input | None:
    """What was last chosen for this data set."""
    sources = look_of(dataset).SOURCES
    source = sources.get(address.get("input") or "", next(iter(sources.values())))
    if source is GALLERY:
        return picked(dataset)
    made_for, made_by, chosen = st.session_state.get("given", (dataset, None, None))
    return chosen if made_by is source and made_for.reads_like(dataset) else None


def current_input(dataset: Dataset) -> Input:
    return given_input(dataset) or example(dataset, 0)


def received(chosen: Input, dataset: Dataset, size: int = 84) -> Html:
    """Exactly what the models receive, with a caption."""
    form = "{} × {} pixels".format(*dataset.shape) if dataset.is_pictures else "The numbers"
    label = "" if chosen.label is None else f", labelled {chosen.label}"
    caption = tag("span.lab-muted", f"{form} of {chosen.origin}{label}")
    words = tag("div", tag("b", "What the models receive"), tag("br"), caption)
    face = look_of(dataset).face(dataset, chosen.values, "The model input", size)
    return tag("div.lab-row.lab-received", *[face] * (dataset.noun != "row"), words)


def show_current_input(dataset: Dataset) -> Input:
    chosen = current_input(dataset)
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        st.html(received(chosen, dataset, 56), width="content")
        st.page_link("pages/predict.py", label="Change", icon=":material/draw:")
    return chosen
