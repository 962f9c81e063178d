"""Pick a test example from a gallery."""

import numpy as np
import streamlit as st

from mlp_core.data.datasets import examples, stored_photos
from mlp_core.data.description import Dataset
from mlp_core.errors import LabError
from mlp_core.ui.inputs import Input, Source, gallery, label_text, thumbnail
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.components import clickable
from mlp_core.ui.widgets.markup import text

PICTURES_SHOWN, ROWS_SHOWN = 20, 6


def example(dataset: Dataset, index: int) -> Input:
    inputs, labels = examples(dataset)
    if not len(labels):
        raise LabError(f"{dataset.title} has no test examples yet. Add more on the Data page.")
    label = dataset.classes[labels[index]] if dataset.classes else str(labels[index])
    photo = stored_photos(dataset, "test")[index] if dataset.can_have_features else None
    return Input(inputs[index], label, f"test {dataset.noun} {index + 1:,}", photo=photo)


def _picked(dataset: Dataset) -> Input:
    return example(dataset, _index(dataset))


def _index(dataset: Dataset) -> int:
    return address.get_int("image", 1, len(examples(dataset).labels), 1) - 1


def _pick(dataset: Dataset) -> Input:
    (inputs, labels), index, classes = examples(dataset), _index(dataset), dataset.classes
    with st.container(horizontal=True, wrap=False):
        wanted = -1
        if classes:
            options = {-1: "All classes"} | {c: classes[c] for c in np.unique(labels).tolist()}
            wanted = controls.select("Class", "class", options, -1, label_visibility="collapsed")
        shuffles = controls.shuffles("Shuffle")
    rows = np.flatnonzero((labels == wanted) | (wanted < 0))
    if shuffles:
        rows = np.random.default_rng(shuffles).permutation(rows)
    shown = rows[: ROWS_SHOWN if dataset.noun == "row" else PICTURES_SHOWN].tolist()
    if not shuffles and index in rows and index not in shown:  # a link chose it
        shown[-1] = index
    listed = dataset.on_pixels
    inputs = stored_photos(dataset, "test") if dataset.can_have_features else inputs
    cells = (
        thumbnail(
            listed, inputs[row], label_text(dataset, labels[row]), pick=row, chosen=row == index
        )
        for row in shown
    )
    clickable(gallery(dataset, cells), "gallery", lambda row: address.put(image=int(row) + 1))
    if len(shown) < len(rows):
        text(
            f"{len(shown)} of {len(rows):,} test {dataset.noun}s. Shuffle shows others.", muted=True
        )
    return example(dataset, index)


GALLERY = Source(_pick, lambda dataset: "Pick an example", recall=_picked)
