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
from mlp_core.ui.inputs.canvas import canvas, canvas_tools
from mlp_core.ui.kit import address, controls
from mlp_core.ui.kit.components import clickable
from mlp_core.ui.kit.markup import Html, tag, warn
from mlp_core.ui.kit.pictures import gallery, picture, thumbnail

GALLERY_SIZE = 20


class Input(NamedTuple):
    image: np.ndarray  # exactly what the models receive
    label: int | None
    origin: str


def choose_source(dataset: DatasetName) -> tuple[str, DeltaGenerator]:
    """Draw, Gallery or Upload, and the place on the page for `read_input`."""
    sources = _sources(dataset)
    look = {"label_visibility": "collapsed", "width": "stretch"}
    source = controls.segments("Input", "input", sources, sources[0], **look)
    place = st.container()
    if source == "Draw":
        canvas_tools()
    return source, place


def read_input(dataset: DatasetName, page: str) -> Input | None:
    """Let the visitor draw, pick or upload. The inspection pages see what they chose."""
    state, chosen = st.session_state, None
    source, centre = _source(dataset), address.get("centre") != "false"
    try:
        if source == "Gallery":
            chosen = _from_gallery(dataset)
        elif source == "Upload":
            chosen = _from_upload(dataset, centre)
        elif strokes := canvas(f"canvas-{page}"):
            chosen = Input(drawing_to_digit(strokes, centre), None, "your drawing")
    except LabError as error:
        warn(error)
    state[f"input-{dataset}-{source}"] = chosen
    return chosen


def centring_switch(dataset: DatasetName) -> None:
    if dataset == "mnist" and _source(dataset) != "Gallery":
        controls.toggle(
            "Centre and scale the digit",
            "centre",
            True,
            help="MNIST's digits all fill a 20 × 20 box and are centred by their mass. These "
            "networks have one weight for each pixel, so a digit of another size or in another "
            "place is a new pattern to them. Turn this off and draw small, in a corner.",
        )


def current_input(dataset: DatasetName) -> Input:
    """What was chosen on the Predict page or, failing that, the first test image."""
    if (source := _source(dataset)) == "Gallery":
        return example(dataset, _picked(dataset))
    return st.session_state.get(f"input-{dataset}-{source}") or example(dataset, 0)


def example(dataset: DatasetName, index: int) -> Input:
    images, labels = examples(dataset)
    return Input(images[index], int(labels[index]), f"test image {index + 1:,}")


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


def _sources(dataset: DatasetName) -> list[str]:
    return ["Draw", "Gallery", "Upload"] if dataset == "mnist" else ["Gallery", "Upload"]


def _source(dataset: DatasetName) -> str:
    asked, sources = address.get("input"), _sources(dataset)
    return asked if asked and asked in sources else sources[0]


def _picked(dataset: DatasetName) -> int:
    return address.get_int("image", 1, len(examples(dataset).labels), 1) - 1


def _from_gallery(dataset: DatasetName) -> Input:
    classes, shuffles = DATASETS[dataset].classes, address.get_int("shuffle", 0, 10**6, 0)
    images, labels = examples(dataset)
    with st.container(horizontal=True, wrap=False):
        options = {-1: "All classes"} | {c: classes[c] for c in np.unique(labels).tolist()}
        wanted = controls.select("Class", "class", options, -1, label_visibility="collapsed")
        st.button(
            "Shuffle", icon=":material/shuffle:", on_click=lambda: address.put(shuffle=shuffles + 1)
        )
    rows = np.flatnonzero((labels == wanted) | (wanted < 0))
    if shuffles:
        rows = np.random.default_rng(shuffles).permutation(rows)
    picked = _picked(dataset)
    cells = (
        thumbnail(images[row], classes[labels[row]], pick=row, chosen=row == picked)
        for row in rows[:GALLERY_SIZE].tolist()
    )
    html = gallery(cells, 3.4 if dataset == "mnist" else 4.4)
    clickable(html, f"gallery-{dataset}", lambda row: address.put(image=int(row) + 1))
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
    file = st.file_uploader(f"A picture of {subject}", key=key, on_change=uploaded)
    st.caption(
        f"PNG, JPEG, HEIC, WebP, GIF, BMP or TIFF, up to {MAX_FILE_MB} MB and {MAX_MEGAPIXELS} "
        "megapixels."
    )
    kept: Image.Image | str | None = state.get(f"picture-{dataset}")
    if kept is None:
        return None
    try:
        if isinstance(kept, str):
            raise LabError(kept)
        prepared = state[f"prepared-{dataset}"]
        if centre not in prepared:
            prepared[centre] = picture_to_input(kept, dataset, centre)
    except LabError:
        if file:
            raise
        return None  # the message goes when the file has left the box
    return Input(prepared[centre], None, state[f"file-{dataset}"])
