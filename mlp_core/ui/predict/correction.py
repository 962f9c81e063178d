"""Keep a misread drawing, with its right label, to train on."""

import zlib

import streamlit as st

from mlp_core.data.description import Dataset
from mlp_core.data.kinds.ink import prepare_drawing
from mlp_core.data.kinds.ink.drawings import as_strokes
from mlp_core.data.sources.corrections import corrected, starter, starter_name
from mlp_core.data.sources.shipped import is_shipped
from mlp_core.errors import LabError
from mlp_core.ui.inputs import Input
from mlp_core.ui.inputs.ink import drawing_reader
from mlp_core.ui.inputs.relay import pad
from mlp_core.ui.kit.datasets import own_data
from mlp_core.ui.widgets.components import clickable
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.markup import note, tag

# The style sheet shows the one that suits the answer.
INVITATIONS = {
    "one": "Misread? Keep it, to train on, as:",
    "split": "Click a misread digit, or keep all as one:",
    "picked": "Misread? Keep the chosen digit as:",
}
MOST_PIECES = 2  # that one digit is ever split into


def checksum(chosen: Input) -> int:
    """The answers carry it, so that a note can last for as long as its drawing does."""
    return zlib.crc32(chosen.values.tobytes())


def offer_correction(dataset: Dataset) -> None:
    """The style sheet shows it only once there is an answer, so a stroke need not redraw it."""
    if not (is_shipped(dataset) or own_data().shelf.is_taken(dataset.name)):
        return
    buttons = (tag("button", name, data_pick=name) for name in dataset.classes)
    words = (tag(f"span.lab-muted.{name}", words) for name, words in INVITATIONS.items())
    label = clickable(tag("div.lab-chips", *words, *buttons), "correction")
    with st.container(key="kept"), explained():
        if label is None or not (shown := drawing_reader(dataset)(pad().drawing())):
            return
        gone = f'.stApp:not(:has([data-input="{checksum(shown)}"]))'
        st.html(f"<style>{gone} :has(> .st-key-kept) {{ display: none; }}</style>")
        name = _keep(dataset, label)
        note(f"Kept as {label} in {name}. A network learns it when you train on that data set.")
        st.page_link("pages/train.py", label="Train on it", query_params={"dataset": name})


def _keep(dataset: Dataset, label: str) -> str:
    """A shipped data set never changes: its corrections go to a small copy of one's own."""
    drawing = pad().drawing()
    whole = pixels = prepare_drawing(dataset, as_strokes([s.points for s in drawing.strokes]))
    chosen = drawing_reader(dataset, centre=True)(drawing)
    if chosen and (number := chosen.number):
        if number.is_picked or len(number.symbols) == 1:
            pixels = chosen.values
        elif len(number.symbols) > MOST_PIECES or any(symbol.signs for symbol in number.symbols):
            raise LabError("This is a number of several digits. Click the misread one first.")
    data = own_data()
    name = starter_name(dataset) if is_shipped(dataset) else dataset.name
    if not data.shelf.is_taken(name):
        data.add(name, starter(dataset))
    return data.edit(name, lambda kept: corrected(kept, label, pixels, whole)).name
