"""A data set of pictures as a row of thumbnails for each class."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import streamlit as st

from mlp_core.caching import remembered
from mlp_core.data.collection import Collection
from mlp_core.data.description import MAX_LABEL_LENGTH, Dataset
from mlp_core.data.names import class_name
from mlp_core.data.shelf import Shelf
from mlp_core.errors import LabError
from mlp_core.numbers import counted, part_of
from mlp_core.ui.adapter import Container
from mlp_core.ui.data.actions import EDITS, Removed, removed_from, store_edit
from mlp_core.ui.data.drawing import add_drawing, drawing_pad
from mlp_core.ui.data.pictures import add_files
from mlp_core.ui.data.recording import recorder
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.components import clickable
from mlp_core.ui.widgets.errors import attempt, explained, show_refusal
from mlp_core.ui.widgets.layout import confirm
from mlp_core.ui.widgets.markup import Html, tag, text, warn
from mlp_core.ui.widgets.paging import page_of
from mlp_core.ui.widgets.pictures import stored_picture

CLASSES_A_PAGE = 10
NEWEST = 15  # thumbnails in a class's row
FRAMES_SHOWN = 4  # of a burst
A_PAGE = 120  # thumbnails, of one class alone


@remembered
def collection_of(dataset: Dataset) -> Collection:
    return Shelf(dataset.owner).collection(dataset)


def show_classes(dataset: Dataset, left: Container, right: Container) -> None:
    only = address.get("class") if address.get("class") in dataset.classes else None
    alone, collection = only is not None, collection_of(dataset)
    labels = dataset.classes if only is None else (only,)
    with right:
        show_refusal(EDITS)
        labels = labels[page_of(len(labels), CLASSES_A_PAGE, "page", "Classes")]
    with left, explained():
        ways = ["Draw"] * (dataset.kind == "ink") + ["Files", "Camera"]
        look = {"label_visibility": "collapsed", "width": "stretch"}
        way = controls.segments("Add by", "add", ways, ways[0], **look)
        if way == "Camera":
            recorder(collection, labels)
        elif way == "Files":
            add_files(dataset, labels)
        else:
            drawing_pad()
            _add_buttons(collection, labels)
    with right:
        rows = [_row(collection, label, way == "Draw", alone) for label in labels]
        _offer(dataset, tag("div.lab-classes", *rows), "classes")
        with st.container(horizontal=True, vertical_alignment="center"):
            hint = "Draw, then add it to its class. " * (way == "Draw")
            what = "a burst" if collection.bursts.any() and not alone else "an example"
            text(f"{hint}Click {what} to remove it.", muted=True)
            if removed_from(dataset):
                undo = EDITS, _put_back, dataset
                st.button("Put it back", icon=":material/undo:", on_click=attempt, args=undo)
        _change_classes(dataset)


def _offer(dataset: Dataset, buttons: Html, key: str) -> None:
    if (pick := clickable(buttons, key)) is not None:
        _carry_out(dataset, *pick.split(":", 2))
        st.rerun()


def _add_buttons(collection: Collection, labels: Sequence[str]) -> None:
    """For a phone, on which the classes' rows lie below the screen."""
    counts = dict(zip(collection.dataset.classes, collection.counts, strict=True))
    buttons = (
        tag("button", tag("b", f"+ {label}"), f" {counts[label]:,}", data_pick=f"add::{label}")
        for label in labels
    )
    _offer(collection.dataset, tag("div.lab-chips", *buttons), "add-drawing")


def _row(collection: Collection, label: str, drawing: bool, alone: bool) -> Html:
    place = collection.dataset.classes.index(label)
    rows = np.flatnonzero(collection.labels == place)[::-1].tolist()
    if alone:
        parts = [[row] for row in rows[page_of(len(rows), A_PAGE, "page", "Examples")]]
    else:
        parts = _burst_by_burst(collection, rows)[:NEWEST]
    cells, shown = [_cell(collection.stored, part, label) for part in parts], sum(map(len, parts))
    if alone or len(parts) < len(rows):
        more = "All classes" if alone else f"All {len(rows):,}"
        cells.append(tag("button.more", more, data_pick=f"show::{label * (not alone)}"))
    head = tag("div", tag("b", label), tag("span.lab-muted", part_of(shown, len(rows))))
    add = tag("button.add", "+ Add", data_pick=f"add::{label}", aria_label=f"Add to {label}")
    return tag("section", *[add] * drawing, head, tag("div.cells", *cells), data_class=label)


def _burst_by_burst(collection: Collection, rows: list[int]) -> list[list[int]]:
    """An example that is in no burst stands alone."""
    parts = defaultdict(list)
    for row, burst in zip(rows, collection.bursts[rows].tolist(), strict=True):
        parts[burst or -1 - row].append(row)
    return list(parts.values())


def _cell(stored: np.ndarray, rows: list[int], label: str) -> Html:
    """One example, or a few frames of a burst with their number."""
    what, count = ("example", None) if len(rows) == 1 else ("burst", len(rows))
    few = rows[:: math.ceil(len(rows) / FRAMES_SHOWN)]
    return tag(
        f"button.remove.{what}",
        *(stored_picture(pixels, "") for pixels in stored[few]),
        data_pick=f"{what}:{_digest(stored[rows[0]])}:{label}",
        data_count=count,
        aria_label=f"Remove this {f'burst of {label}' if count else label}",
    )


def _digest(pixels: np.ndarray) -> str:
    """A click names an example by its content: another tab may have moved the rows since."""
    return hashlib.blake2b(pixels.tobytes(), digest_size=8).hexdigest()


def _carry_out(dataset: Dataset, action: str, digest: str, label: str) -> None:
    if action == "add":
        attempt(EDITS, add_drawing, dataset, label)
    elif action in ("example", "burst"):
        attempt(EDITS, _remove, dataset, digest, label, action == "burst")
    else:
        address.put(**{"class": label or None, "page": None})


def _remove(dataset: Dataset, digest: str, label: str, whole_burst: bool) -> None:
    removed = []

    def without_it(kept: Collection) -> Collection:
        place = (*kept.dataset.classes, label).index(label)
        for row in np.flatnonzero(kept.labels == place)[::-1]:
            if _digest(kept.stored[row]) == digest:
                burst = kept.bursts[row]
                rows = np.flatnonzero(kept.bursts == burst) if whole_burst and burst else [row]
                removed.append(Removed(place, kept.stored[rows], kept.given[row], burst))
                return kept.without(rows)
        return kept

    removed_from(store_edit(dataset, without_it)).extend(removed)


def _put_back(dataset: Dataset) -> None:
    def with_it(kept: Collection) -> Collection:
        if not (removed := removed_from(kept.dataset)):
            raise LabError("The data set has changed elsewhere, so this cannot be put back.")
        place, pixels, given, burst = removed[-1]
        return kept.with_examples(kept.dataset.classes[place], list(pixels), given, burst)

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
    text(f"{label} will be gone for good, with its {counted(count, 'example')}.")
    confirm("Remove for good", lambda: store_edit(dataset, lambda kept: kept.without_class(label)))
