"""What the Data page's parts all do: keep a new data set, change one, and undo a removal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from mlp_core.data.collection import Collection
from mlp_core.data.description import MAX_LABEL_LENGTH, Dataset
from mlp_core.data.sources.imported import Imported
from mlp_core.ui.kit.datasets import own_data
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.errors import attempt

EDITS = "edit"  # the place of a refused edit's message


class Removed(NamedTuple):
    label: int  # the class's place, which a new name leaves as it is
    pixels: np.ndarray  # (N, ...): one example, or a whole burst
    given: int
    burst: int


def ask_for_name(stem: str, button: str) -> str | None:
    """A free name for a new data set, once the button is pressed."""
    with st.form("name-dataset", border=False):
        name = st.text_input("Name of the data set", own_data().unused_name(stem), MAX_LABEL_LENGTH)
        pressed = st.form_submit_button(button, type="primary", width="stretch")
    return own_data().free_name(name) if pressed else None


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], Any]]:
    bar = st.empty()
    try:
        yield lambda doing, share: bar.progress(share, doing)
    finally:
        bar.empty()


def keep(name: str, imported: Imported, **choices: str) -> None:
    """Store a new data set and open it, with what its import had to say."""
    dataset = own_data().add(name, imported.collection)
    st.session_state.pop("removed", None)
    report(dataset, imported.notes, imported.skipped)
    address.put(dataset=dataset.name, new=None, view=None, **choices)
    st.rerun()


def report(dataset: Dataset, notes: list[str], skipped: list[tuple[str, str]]) -> None:
    """Shown for as long as this version of the data set is the current one."""
    st.session_state["import-report"] = dataset, notes, skipped


def edit(dataset: Dataset, change: Callable[[Collection], Collection]) -> None:
    attempt(EDITS, store_edit, dataset, change)


def store_edit(dataset: Dataset, change: Callable[[Collection], Collection]) -> Dataset:
    """What was removed can still be put back afterwards, unless the change takes a class away."""
    undoable: list[Removed] = []

    def changed(before: Collection) -> Collection:
        after = change(before)
        if after.dataset.out_size >= before.dataset.out_size:
            undoable.extend(removed_from(before.dataset))
        return after

    version = own_data().edit(dataset.name, changed)
    st.session_state["removed"] = version, undoable
    return version


def removed_from(dataset: Dataset) -> list[Removed]:
    """The oldest first. There are none once the data set has been changed or replaced elsewhere."""
    version, removed = st.session_state.get("removed", (None, []))
    return removed if version == dataset else []
