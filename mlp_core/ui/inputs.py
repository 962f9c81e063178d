"""The image being looked at: drawn, picked from a gallery or uploaded."""

from typing import NamedTuple

import numpy as np
import streamlit as st
from PIL import Image
from streamlit.delta_generator import DeltaGenerator

from mlp_core.data.catalog import DATASETS, DatasetName
from mlp_core.data.datasets import examples
from mlp_core.data.digits import drawing_to_digit
from mlp_core.data.photos import MAX_FILE_MB, MAX_MEGAPIXELS, decode, picture_to_input
from mlp_core.errors import LabError
from mlp_core.ui.canvas import canvas, canvas_tools
from mlp_core.ui.components import clickable
from mlp_core.ui.markup import Html, tag, warn
from mlp_core.ui.pictures import gallery, picture, thumbnail

GALLERY_SIZE = 20


class Input(NamedTuple):
    image: np.ndarray  # exactly what the models receive
    label: int | None
    origin: str


def choose_source(dataset: DatasetName) -> tuple[str, DeltaGenerator]:
    """Draw, Gallery or Upload, and the place on the page for `read_input`."""
    state = st.session_state
    sources = ["Draw", "Gallery", "Upload"] if dataset == "mnist" else ["Gallery", "Upload"]
    state.setdefault(f"source-{dataset}", sources[0])
    source = st.segmented_control(
        "Input",
        sources,
        key=f"source-{dataset}",
        required=True,
        label_visibility="collapsed",
        width="stretch",
        persist_state="session",
    )
    state.setdefault("centre", True)
    place = st.container()
    if source == "Draw":
        canvas_tools()
    return str(source), place


def read_input(dataset: DatasetName, page: str) -> Input | None:
    """Let the visitor draw, pick or upload. The inspection pages see what they chose."""
    state, chosen = st.session_state, None
    source, centre = state[f"source-{dataset}"], state["centre"]
    try:
        if source == "Gallery":
            chosen = _from_gallery(dataset)
        elif source == "Upload":
            chosen = _from_upload(dataset, centre)
        elif strokes := canvas(f"canvas-{page}"):
            chosen = Input(drawing_to_digit(strokes, centre), None, "your drawing")
    except LabError as error:
        warn(error)
    state[f"input-{dataset}"] = chosen
    return chosen


def centring_switch(dataset: DatasetName) -> None:
    if dataset == "mnist" and st.session_state["source-mnist"] != "Gallery":
        st.toggle(
            "Centre and scale the digit",
            key="centre",
            persist_state="session",
            help="MNIST's digits all fill a 20 × 20 box and are centred by their mass. These "
            "networks have one weight for each pixel, so a digit of another size or in another "
            "place is a new pattern to them. Turn this off and draw small, in a corner.",
        )


def current_input(dataset: DatasetName) -> Input:
    """What was chosen on the Predict page or, failing that, the first test image."""
    return st.session_state.get(f"input-{dataset}") or example(dataset, 0)


def example(dataset: DatasetName, index: int) -> Input:
    images, labels = examples(dataset)
    return Input(images[index], int(labels[index]), f"test image {index + 1:,}")


def open_example(dataset: DatasetName, index: int) -> None:
    """Make a test image the input of the Predict page and of the inspection pages."""
    st.session_state[f"picked-{dataset}"] = index
    st.session_state[f"source-{dataset}"] = "Gallery"
    st.session_state[f"input-{dataset}"] = example(dataset, index)


def received(chosen: Input, dataset: DatasetName, size: int = 84) -> Html:
    """The exact pixels that the models receive, with a caption."""
    side = DATASETS[dataset].shape[0]
    label = "" if chosen.label is None else f", labelled {DATASETS[dataset].classes[chosen.label]}"
    caption = tag("span.lab-muted", f"{side} × {side} pixels of {chosen.origin}{label}")
    words = tag("div", tag("b", "What the models receive"), tag("br"), caption)
    return tag("div.lab-row.lab-received", picture(chosen.image, "The model input", size), words)


def show_current_input(dataset: DatasetName) -> Input:
    chosen = current_input(dataset)
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        st.html(received(chosen, dataset, 56), width="content")
        st.page_link("pages/predict.py", label="Change", icon=":material/draw:")
    return chosen


def _from_gallery(dataset: DatasetName) -> Input:
    state, classes = st.session_state, DATASETS[dataset].classes
    images, labels = examples(dataset)
    with st.container(horizontal=True, wrap=False):
        wanted = st.selectbox(
            "Class",
            [-1, *np.unique(labels).tolist()],
            format_func=lambda label: "All classes" if label < 0 else classes[label],
            key=f"class-{dataset}",
            label_visibility="collapsed",
            persist_state="session",
        )
        if st.button("Shuffle", icon=":material/shuffle:"):
            state["shuffles"] = state.get("shuffles", 0) + 1
    rows = np.flatnonzero((labels == wanted) | (wanted < 0))
    if shuffles := state.get("shuffles"):
        rows = np.random.default_rng(shuffles).permutation(rows)
    picked = state.get(f"picked-{dataset}", 0)
    cells = (
        thumbnail(images[row], classes[labels[row]], pick=row, chosen=row == picked)
        for row in rows[:GALLERY_SIZE].tolist()
    )
    html = gallery(cells, 3.4 if dataset == "mnist" else 4.4)
    clickable(html, f"gallery-{dataset}", lambda row: open_example(dataset, int(row)))
    return example(dataset, picked)


def _from_upload(dataset: DatasetName, centre: bool) -> Input | None:
    """Only a small copy of the picture is kept, so that it outlives a change of page."""
    state, key = st.session_state, f"upload-{dataset}"

    def uploaded() -> None:
        state[f"prepared-{dataset}"] = {}
        state[f"file-{dataset}"] = state[key] and state[key].name
        try:
            state[f"picture-{dataset}"] = state[key] and decode(state[key].getvalue())
        except LabError as error:
            state[f"picture-{dataset}"] = str(error)

    subject = "one digit, on paper or on screen" if dataset == "mnist" else "one thing"
    st.file_uploader(f"A picture of {subject}", key=key, on_change=uploaded)
    st.caption(
        f"PNG, JPEG, HEIC, WebP, GIF, BMP or TIFF, up to {MAX_FILE_MB} MB and {MAX_MEGAPIXELS} "
        "megapixels."
    )
    kept: Image.Image | str | None = state.get(f"picture-{dataset}")
    if kept is None:
        return None
    if isinstance(kept, str):
        raise LabError(kept)
    prepared = state[f"prepared-{dataset}"]
    if centre not in prepared:
        prepared[centre] = picture_to_input(kept, dataset, centre)
    return Input(prepared[centre], None, state[f"file-{dataset}"])
