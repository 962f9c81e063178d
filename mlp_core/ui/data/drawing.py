"""A data set made by drawing."""

import re

import streamlit as st

from mlp_core.data.collection import Collection
from mlp_core.data.description import MAX_LABEL_LENGTH, Dataset, KindName
from mlp_core.data.kinds import ink
from mlp_core.data.kinds.ink.drawings import as_strokes
from mlp_core.data.sources.images.forms import describe
from mlp_core.data.sources.imported import Imported
from mlp_core.errors import LabError
from mlp_core.ui.data.actions import keep, store_edit
from mlp_core.ui.inputs.canvas import canvas
from mlp_core.ui.inputs.relay import answer_pen, pad
from mlp_core.ui.kit.datasets import own_data
from mlp_core.ui.widgets.markup import text


def new_drawings() -> None:
    text("Name two or more symbols. Then draw each a few times, and train a network to read them.")
    name_classes("ink", "my symbols", "heart, star, arrow", "Start drawing")


def name_classes(kind: KindName, stem: str, example: str, button: str, **choices: str) -> None:
    """A form that makes an empty data set of pictures, and opens it with these choices."""
    with st.form(f"classes-{kind}", border=False, width=520):
        listed = st.text_input("Classes, with commas between them", placeholder=example)
        name = st.text_input("Name of the data set", own_data().unused_name(stem), MAX_LABEL_LENGTH)
        if not st.form_submit_button(button, type="primary"):
            return
    collection = Collection.empty(describe("photo" if kind == "photo" else "writing", ()))
    for label in filter(str.strip, re.split("[,;，、]", listed)):
        collection = collection.with_class(label)
    if collection.dataset.out_size < 2:
        raise LabError(f"Name at least two classes, such as: {example}")
    keep(name, Imported(collection, [], []), **choices)


def drawing_pad() -> None:
    canvas()
    answer_pen(lambda _: {})


def add_drawing(dataset: Dataset, label: str) -> None:
    drawing = pad().drawing()
    if not (strokes := as_strokes([stroke.points for stroke in drawing.strokes])):
        raise LabError("Draw on the canvas first, then add the drawing to its class.")
    pixels = ink.prepare_drawing(dataset, strokes)
    store_edit(dataset, lambda kept: kept.with_examples(label, [pixels]))
    pad().take(drawing)
