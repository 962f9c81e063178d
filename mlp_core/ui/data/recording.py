"""A data set made with the camera, burst by burst."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import msgspec
import numpy as np
import streamlit as st

from mlp_core.data.collection import Collection
from mlp_core.data.description import Dataset
from mlp_core.data.pictures import decode
from mlp_core.data.sources.images.forms import prepare
from mlp_core.data.splits import FEWEST
from mlp_core.errors import LabError
from mlp_core.numbers import counted
from mlp_core.ui.data.actions import removed_from, store_edit
from mlp_core.ui.data.drawing import name_classes
from mlp_core.ui.inputs.camera import subject_of, viewfinder
from mlp_core.ui.inputs.relay import fill_slots, slot
from mlp_core.ui.kit.datasets import own_data
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.errors import attempt, show_refusal
from mlp_core.ui.widgets.markup import Html, tag, text

RECORDING = "record"  # the place of a refusal
MOST_FRAMES = 25  # of a burst, as in recorder.js


class Burst(msgspec.Struct, frozen=True):
    """As ui/web/camera/recorder.js sends it."""

    id: int  # higher for each new one
    dataset: str
    label: str
    frames: Annotated[list[bytes], msgspec.Meta(max_length=MOST_FRAMES)]  # JPEGs


def new_recordings() -> None:
    text("Name two or more things. Hold each up to the camera, and train a network to know them.")
    name_classes("photo", "my things", "cup, pen, hand", "Start the camera", add="Camera")


def recorder(collection: Collection, in_view: Sequence[str]) -> None:
    dataset = collection.dataset
    viewfinder(dataset.kind == "ink", _receive, st.session_state.get("last-burst", 0))
    slot("record")  # it changes a button in place, so a finger or a key that holds it is not lost
    buttons = (_button(collection, label) for label in in_view)
    hint = tag("p.lab-muted", f"Hold a button, and turn the {_subject(dataset)}.")
    fill_slots({"record": tag("div.lab-record", hint, *buttons)})
    show_refusal(RECORDING)


def with_burst(
    collection: Collection, label: str, examples: Sequence[np.ndarray], number: int = 1
) -> Collection:
    """Without the frames that it holds already. So a burst that is sent twice is kept once.

    The burst gets a number that no other has, and that is at least `number`.
    """
    known = {row.tobytes() for row in collection.stored}
    new = {key: example for example in examples if (key := example.tobytes()) not in known}
    if not new:
        raise LabError("The camera shows just what is recorded already. Move it, and record again.")
    return collection.with_examples(
        label, list(new.values()), burst=max(number, collection.new_burst)
    )


def _takes(collection: Collection, label: str) -> tuple[int, int]:
    """A class's bursts, and its examples that are in none."""
    bursts = collection.bursts[collection.labels == collection.dataset.classes.index(label)]
    return len(np.unique(bursts[bursts > 0])), int((bursts == 0).sum())


def _subject(dataset: Dataset) -> str:
    return "sheet" if dataset.kind == "ink" and dataset.centred else "thing"


def _button(collection: Collection, label: str) -> Html:
    bursts, singles = _takes(collection, label)
    needed = max(FEWEST - singles, 0)
    count = f"{bursts} of " * (bursts < needed) + counted(max(bursts, needed), "burst")
    return tag(
        "button",
        tag("b", label),
        tag("span.lab-muted", count),
        data_record=label,
        data_set=collection.dataset.name,
        title=f"Hold to record {label}",
    )


def _receive(sent: object) -> None:
    for burst in msgspec.convert(sent, list[Burst]):
        if burst.id > st.session_state.get("last-burst", 0):
            attempt(RECORDING, _keep, burst)
            st.session_state["last-burst"] = burst.id


def _keep(burst: Burst) -> None:
    dataset, examples = own_data().shelf.get(burst.dataset), []
    for frame in burst.frames:
        with suppress(LabError):  # the lens was covered, or the sheet was not yet in place
            examples.append(prepare(dataset, subject_of(dataset, decode(frame))))
    if not examples:
        lacking = "writing in the middle" if dataset.kind == "ink" else "more than one colour"
        raise LabError(f"Nothing was kept: no frame showed {lacking}.")
    # What was removed may yet be put back, under the number that it had.
    unused = 1 + max((removed.burst for removed in removed_from(dataset)), default=0)
    store_edit(dataset, lambda kept: with_burst(kept, burst.label, examples, unused))
    address.put(input="Camera")  # Predict then begins with it
