"""One data set of one's own: its size, and what can be done with it."""

from typing import Any

import streamlit as st

from mlp_core import api
from mlp_core.caching import remembered
from mlp_core.data import splits
from mlp_core.data.description import Dataset
from mlp_core.data.sources.importing import as_file
from mlp_core.runs.run import CLASS
from mlp_core.training.presets import make_recipe
from mlp_core.ui.data.actions import edit
from mlp_core.ui.data.classes import collection_of, show_classes
from mlp_core.ui.data.kept_table import show_table
from mlp_core.ui.kit.datasets import own_data
from mlp_core.ui.kit.downloads import offer_extractor
from mlp_core.ui.kit.names import run_style, slug
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.train.settings import run_name
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.layout import confirm, download_button, narrow_and_wide
from mlp_core.ui.widgets.markup import named, note, table, text, warn

SKIPPED_SHOWN = 200


def choose_own() -> Dataset | None:
    """The data set to show, with its buttons, or None for making a new one."""
    own = {dataset.name: dataset for dataset in workspace().datasets_and_shared()}
    if not own:
        return None
    chosen = None if address.get("new") else own.get(address.get("dataset") or "")
    how: dict[str, Any] = {
        "width": 280,
        "label_visibility": "collapsed",
        "placeholder": "Open one of yours",
    }
    how["write"] = lambda name: address.put(dataset=name, new=None, view=None)
    with st.container(horizontal=True, gap="xsmall"):
        controls.dropdown("Your data sets", "own", list(own), chosen and chosen.name, **how)
        if chosen:
            st.button("Add another", icon=":material/add:", on_click=lambda: address.put(new=True))
            _buttons(chosen)
    return chosen


def show_dataset(dataset: Dataset) -> None:
    if dataset.is_pictures and dataset.owner != CLASS:
        left, right = narrow_and_wide()
        with right:  # above the canvas, a longer summary would move it while one draws
            _summary(dataset)
        show_classes(dataset, left, right)
        if dataset.kind == "photo":
            _mirroring(dataset)
        return
    _summary(dataset)
    if dataset.is_pictures:
        counts = collection_of(dataset).counts
        table(("Class", "Examples"), zip(dataset.classes, counts, strict=True))
    else:
        show_table(dataset, collection_of(dataset))


def _summary(dataset: Dataset) -> None:
    train, validation, test = dataset.sizes
    advice = _problems(dataset) or splits.cautions(dataset, collection_of(dataset).counts)
    sizes = f"{train:,} to train on, {validation:,} for validation and {test:,} for the test. "
    text(f"{sum(dataset.sizes):,} {dataset.noun}s: {sizes}" * bool(test), " ".join(advice))
    _import_report(dataset)
    offer_extractor(dataset)
    if dataset.owner == CLASS:
        note("It is shared with the class, so it cannot be changed. Download it to make your own.")


@remembered
def _problems(dataset: Dataset) -> list[str]:
    return splits.lack_of_bursts(collection_of(dataset)) or splits.problems(dataset)


def _buttons(dataset: Dataset) -> None:
    unfit = bool(_problems(dataset))
    if st.button(
        "Train", "train-own", type="primary", icon=":material/play_arrow:", disabled=unfit
    ):
        with explained():
            recipe = make_recipe(dataset)
            run = api.start(workspace(), recipe, run_name(recipe, "default"))
            address.go("train", True, run=run.id)
    download_button(
        "Download",
        lambda: as_file(collection_of(dataset))[1],
        slug(dataset.name) + (".npz" if dataset.is_pictures else ".csv"),
    )
    if dataset.owner != CLASS and st.button("Delete", icon=":material/delete:"):
        _confirm_delete(dataset)


def _mirroring(dataset: Dataset) -> None:
    """A button and no switch: it changes the data set, and only a press may do that."""
    with st.container(horizontal=True, vertical_alignment="center"):
        does = "mirrors half the photos" if dataset.mirror else "never mirrors the photos"
        why = "Mirroring helps where left and right do not matter."
        text(f"Training on pixels {does}. {why}", muted=True)
        st.button(
            "Stop mirroring" if dataset.mirror else "Allow mirroring",
            on_click=edit,
            args=(dataset, lambda kept: kept.described(mirror=not dataset.mirror)),
        )


def _import_report(dataset: Dataset) -> None:
    reported, notes, skipped = st.session_state.get("import-report", (None, [], []))
    with st.container():
        if reported == dataset and notes:
            note(" ".join(notes))
        if reported == dataset and skipped:
            with st.expander(f"{len(skipped):,} left out"):
                table(("What", "Why"), skipped[:SKIPPED_SHOWN])
                if more := skipped[SKIPPED_SHOWN:]:
                    text(f"And {len(more):,} more.", muted=True)


@st.dialog("Delete this data set?")
@explained()
def _confirm_delete(dataset: Dataset) -> None:
    text(f"{dataset.name} will be gone for good, with all its examples.")
    if users := own_data().users(dataset.name):
        names = (part for run in users for part in (" ", named(run_style(run))))
        warn(
            "These runs use it. Their models will still predict, but not train or be tested again:",
            *names,
        )

    def delete() -> None:
        own_data().remove(dataset.name)
        address.forget(dataset.name)

    confirm("Delete for good", delete)
