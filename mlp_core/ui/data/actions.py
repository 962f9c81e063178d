"""What the Data page's parts all do: keep a new data set, and change one."""

from collections.abc import Callable

import streamlit as st

from mlp_core.data.collection import Collection
from mlp_core.data.description import Dataset
from mlp_core.data.sources.imported import Imported
from mlp_core.ui.kit.datasets import own_data
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.errors import attempt

EDITS = "edit"  # the place of a refused edit's message


def keep(name: str, imported: Imported) -> None:
    """Store a new data set and open it, with what its import had to say."""
    dataset = own_data().add(name, imported.collection)
    report(dataset, imported.notes, imported.skipped)
    address.put(dataset=dataset.name, new=None, view=None)
    st.rerun()


def report(dataset: Dataset, notes: list[str], skipped: list[tuple[str, str]]) -> None:
    """Shown for as long as this version of the data set is the current one."""
    st.session_state["import-report"] = dataset, notes, skipped


def edit(dataset: Dataset, change: Callable[[Collection], Collection]) -> None:
    attempt(EDITS, own_data().edit, dataset.name, change)


def unused_name(stem: str) -> str:
    shelf = own_data().shelf
    names = (f"{stem} {number}" if number > 1 else stem for number in range(1, 1000))
    return next(name for name in names if not shelf.is_taken(name))
