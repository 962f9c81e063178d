"""Keep a misread drawing, with its right label, to train on."""

import streamlit as st

from mlp_core.data.description import Dataset
from mlp_core.data.sources.corrections import starter, starter_name
from mlp_core.data.sources.shipped import is_shipped
from mlp_core.data.splits import TRAIN
from mlp_core.errors import LabError
from mlp_core.ui.inputs.ink import drawing_reader
from mlp_core.ui.inputs.relay import pad
from mlp_core.ui.kit.datasets import own_data
from mlp_core.ui.widgets.components import clickable
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.markup import note, tag


def offer_correction(dataset: Dataset) -> None:
    """The style sheet shows it only once there is an answer, so a stroke need not redraw it."""
    if not (is_shipped(dataset) or own_data().shelf.is_taken(dataset.name)):
        return
    buttons = (tag("button", name, data_pick=name) for name in dataset.classes)
    words = tag("span.lab-muted", "Misread? Keep it, to train on, as:")
    label = clickable(tag("div.lab-chips", words, *buttons), "correction")
    with st.container(), explained():
        if label is not None:
            name = _keep(dataset, label)
            note(f"Kept as {label} in {name}. A network learns it when you train on that data set.")
            st.page_link("pages/train.py", label="Train on it", query_params={"dataset": name})


def _keep(dataset: Dataset, label: str) -> str:
    """A shipped data set never changes: its corrections go to a small copy of one's own."""
    if not (chosen := drawing_reader(dataset, centre=True)(pad().drawing())):
        raise LabError("Draw on the canvas first.")
    data, pixels = own_data(), chosen.values
    name = starter_name(dataset) if is_shipped(dataset) else dataset.name
    if not data.shelf.is_taken(name):
        data.add(name, starter(dataset))
    return data.edit(name, lambda kept: kept.with_examples(label, [pixels], TRAIN)).name
