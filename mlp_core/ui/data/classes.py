"""A data set of pictures as a row of thumbnails for each class."""

import hashlib

import numpy as np
import streamlit as st

from mlp_core.caching import remembered
from mlp_core.data.collection import Collection
from mlp_core.data.description import MAX_LABEL_LENGTH, Dataset
from mlp_core.data.names import class_name
from mlp_core.data.shelf import Shelf
from mlp_core.errors import LabError
from mlp_core.numbers import part_of
from mlp_core.ui.data.actions import EDITS, Removed, removed_from, store_edit
from mlp_core.ui.data.drawing import add_drawing, drawing_pad
from mlp_core.ui.data.pictures import add_files
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.components import clickable
from mlp_core.ui.widgets.errors import attempt, explained, show_refusal
from mlp_core.ui.widgets.layout import confirm, narrow_and_wide
from mlp_core.ui.widgets.markup import Html, tag, text, warn
from mlp_core.ui.widgets.paging import page_of
from mlp_core.ui.widgets.pictures import stored_picture

CLASSES_A_PAGE = 10
NEWEST = 15  # thumbnails in a class's row
A_PAGE = 120  # thumbnails, of one class alone


@remembered
def collection_of(dataset: Dataset) -> Collection:
    return Shelf(dataset.owner).collection(dataset)


def show_classes(dataset: Dataset) -> None:
    left, right = narrow_and_wide()
    only = address.get("class") if address.get("class") in dataset.classes else None
    alone, collection = only is not None, collection_of(dataset)
    labels = dataset.classes if only is None else (only,)
    with right:
        show_refusal(EDITS)
        labels = labels[page_of(len(labels), CLASSES_A_PAGE, "page", "Classes")]
    with left, explained():
        ways = ["Draw", "Files"] if dataset.kind == "ink" else ["Files"]
        look = {"label_visibility": "collapsed", "width": "stretch"}
        way = controls.segments("Add by", "add", ways, ways[0], **look) if ways[1:] else ways[0]
        drawing_pad() if way == "Draw" else add_files(dataset, labels)
    with right:
        rows = [_row(collection, label, way == "Draw", alone) for label in labels]
        if (pick := clickable(tag("div.lab-classes", *rows), "classes")) is not None:
            _carry_out(dataset, *pick.split(":", 2))
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            hint = "Draw, then press Add on its class. " * (way == "Draw")
            text(f"{hint}Click an example to remove it.", muted=True)
            if removed_from(dataset):
                undo = EDITS, _put_back, dataset
                st.button("Put it back", icon=":material/undo:", on_click=attempt, args=undo)
        _change_classes(dataset)


def _row(collection: Collection, label: str, drawing: bool, alone: bool) -> Html:
    place = collection.dataset.classes.index(label)
    rows = np.flatnonzero(collection.labels == place)[::-1].tolist()
    shown = rows[page_of(len(rows), A_PAGE, "page", "Examples") if alone else slice(NEWEST)]
    cells = [
        tag(
            "button.remove",
            stored_picture(pixels, ""),
            data_pick=f"remove:{_digest(pixels)}:{label}",
            aria_label=f"Remove this {label}",
        )
        for pixels in collection.stored[shown]
    ]
    if alone or len(shown) < len(rows):
        more = "All classes" if alone else f"All {len(rows):,}"
        cells.append(tag("button.more", more, data_pick=f"show::{label * (not alone)}"))
    head = tag("div", tag("b", label), tag("span.lab-muted", part_of(len(shown), len(rows))))
    add = tag("button.add", "+ Add", data_pick=f"add::{label}", aria_label=f"Add to {label}")
    return tag("section", *[add] * drawing, head, tag("div.cells", *cells), data_class=label)


def _digest(pixels: np.ndarray) -> str:
    """A click names an example by its content: another tab may have moved the rows since."""
    return hashlib.blake2b(pixels.tobytes(), digest_size=8).hexdigest()


def _carry_out(dataset: Dataset, action: str, digest: str, label: str) -> None:
    if action == "add":
        attempt(EDITS, add_drawing, dataset, label)
    elif action == "remove":
        attempt(EDITS, _remove, dataset, digest, label)
    else:
        address.put(**{"class": label or None, "page": None})


def _remove(dataset: Dataset, digest: str, label: str) -> None:
    removed = []

    def without_it(kept: Collection) -> Collection:
        place = (*kept.dataset.classes, label).index(label)
        for row in np.flatnonzero(kept.labels == place)[::-1]:
            if _digest(kept.stored[row]) == digest:
                removed.append(
                    Removed(place, kept.stored[row].copy(), kept.given[row], kept.bursts[row])
                )
                return kept.without([row])
        return kept

    removed_from(store_edit(dataset, without_it)).extend(removed)


def _put_back(dataset: Dataset) -> None:
    def with_it(kept: Collection) -> Collection:
        if not (removed := removed_from(kept.dataset)):
            raise LabError("The data set has changed elsewhere, so this cannot be put back.")
        place, pixels, given, burst = removed[-1]
        return kept.with_examples(kept.dataset.classes[place], [pixels], given, burst)

    removed_from(store_edit(dataset, with_it)).pop()


def _change_classes(dataset: Dataset) -> None:
    with (
        st.expander("Add, rename or remove a class"),
        st.form("change-classes", True, border=False),
    ):
        with st.container(horizontal=True):
            old = st.selectbox("Class", dataset.classes, index=None, placeholder="A new one")
            new = st.text_input("New name", max_chars=MAX_LABEL_LENGTH)
        with st.container(horizontal=True):
            naming = st.form_submit_button("Save the name")
            removing = st.form_submit_button("Remove the class")
    if naming:
        attempt(EDITS, _name_class, dataset, old, new)
        st.rerun()
    if removing and old:
        _confirm_removal(dataset, old)
    elif removing:
        warn("Choose the class to remove first.")


def _name_class(dataset: Dataset, old: str | None, new: str) -> None:
    """A renamed class stays in view, and stays the one that pictures are added to."""
    store_edit(dataset, lambda c: c.with_class_renamed(old, new) if old else c.with_class(new))
    address.put(
        **{name: class_name(new) for name in ("class", "to") if old and address.get(name) == old}
    )


@st.dialog("Remove this class?")
@explained()
def _confirm_removal(dataset: Dataset, label: str) -> None:
    count = collection_of(dataset).counts[dataset.classes.index(label)]
    text(f"{label} will be gone for good, with its {count:,} example{'s' * (count != 1)}.")
    confirm("Remove for good", lambda: store_edit(dataset, lambda kept: kept.without_class(label)))
