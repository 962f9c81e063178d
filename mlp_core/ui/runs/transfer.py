"""Take a model home, and bring one back."""

import math
from functools import partial
from pathlib import PurePath

import streamlit as st

from mlp_core.data.datasets import require
from mlp_core.data.description import Dataset
from mlp_core.data.sources.shipped import SHIPPED
from mlp_core.exports import FORMATS, export_model, format_of, loading_code
from mlp_core.exports.handins.finding import only_model
from mlp_core.exports.script.course import course_of_model, course_of_run
from mlp_core.exports.script.data_file import data_megabytes
from mlp_core.exports.script.saving import script_zip
from mlp_core.exports.script.writing import training_script
from mlp_core.models.model import Model
from mlp_core.plots.base import Style
from mlp_core.runs.run import Checkpoint, Run
from mlp_core.runs.store import StoreError
from mlp_core.ui.kit import library
from mlp_core.ui.kit.choosers import choose_among
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.names import file_stem
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.runs.listing import ticked_ids
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.dropping import drop_box
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.layout import download_button, toolbar
from mlp_core.ui.widgets.markup import note, text

CODE, EXERCISE = "train.py", "exercise"


def download() -> None:
    """It starts at the run that was last trained, ticked or opened under Your runs."""
    ticked = ticked_ids(runs) if (runs := _runs()) else []
    wanted = address.get("download") or address.get("run")
    own = library.own(None, [wanted or ""])
    if not wanted or any(run.search and run.entry == wanted for run in runs):
        entries = [wanted] if wanted else ticked  # a search stands for its leader's best run
        found = (c for c in library.newest(own) if c.run and {c.id, c.run.entry} & {*entries})
        wanted = next((choice.id for choice in found), None)
    options = own + [choice for dataset in SHIPPED.values() for choice in _shipped(dataset)]
    if own:
        address.put(download=wanted or own[0].id)
    with toolbar():
        choice = choose_among("Model", "download", options, wanted or options[1].id)
        kind = controls.segments(
            "Format", "format", [*FORMATS, CODE, EXERCISE], FORMATS[0], wrap=True
        )
    stem = file_stem(choice.run, str(choice.checkpoint)) if choice.run else choice.id
    if kind in (CODE, EXERCISE):
        ending = "code" if kind == CODE else kind
        _training_code(choice, f"{stem.replace('/', '-')}-{ending}.zip", kind == EXERCISE)
    else:
        _model_file(choice.model, f"{stem.replace('/', '-')}.{kind}")


def _runs() -> list[Run]:
    try:
        return workspace().runs()
    except StoreError:
        return []  # Your runs says why; the shipped models can still be had


def _model_file(model: Model, file_name: str) -> None:
    content = partial(export_model, model, format_of(file_name))
    download_button("Download the model", content, file_name, type="primary")
    text(
        "The file holds the weights and the input statistics. These lines run it without MLP Lab, "
        "and prepare its input:"
    )
    st.code(loading_code(model, file_name))


def _training_code(choice: Choice, file_name: str, is_exercise: bool) -> None:
    if choice.run:
        which: Checkpoint = "best" if choice.id == choice.run.id else "last"
        course = course_of_run(workspace().store, choice.run, which)
    else:
        course = course_of_model(choice.model, choice.dataset, finished=True)
    course = course._replace(is_exercise=is_exercise)
    with explained():  # without its examples, the code can still be read
        require(course.recipe.dataset)
        content = partial(script_zip, course)
        download_button("Download the code and its data", content, file_name, type="primary")
    size = math.ceil(data_megabytes(course.recipe))
    does = "This trains the model again without MLP Lab."
    if is_exercise:
        does = (
            "You write the forward pass, the loss and the backward pass, in NumPy. The program "
            "says which layer is wrong, and trains once all are right."
        )
    text(f"{does} Its data takes up to {size} MB.")
    st.code(training_script(course))


def upload() -> None:
    state = st.session_state

    def add(name: str, content: bytes) -> None:
        workspace().add_model(PurePath(name).stem, only_model(name, content))
        state["model-added"] = name

    text("Bring back a model that MLP Lab exported. It can then be chosen on every page.")
    drop_box("A .safetensors or .npz model, or a hand-in", "model", add)
    if name := state.pop("model-added", None):
        note(f"{name} was added to your runs.")


def _shipped(dataset: Dataset) -> list[Choice]:
    """Named with their data set, since this list holds those of both."""
    return [
        Choice(f"{dataset.name}/{c.id}", c.dataset, Style(f"{dataset.name}/{c.id}", c.style.colour))
        for c in library.shipped(dataset)
    ]
