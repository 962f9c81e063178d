"""Take a model home, and bring one back."""

from pathlib import PurePath

import streamlit as st

from mlp_core.data.description import Dataset
from mlp_core.data.sources.shipped import SHIPPED
from mlp_core.models.export import FORMATS, export_model, loading_code
from mlp_core.models.files import from_bytes
from mlp_core.plots.base import Style
from mlp_core.ui.kit import address, controls, library
from mlp_core.ui.kit.choosers import choose_among
from mlp_core.ui.kit.errors import attempt, show_refusal
from mlp_core.ui.kit.layout import toolbar
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.markup import note, text
from mlp_core.ui.kit.names import file_stem
from mlp_core.ui.kit.visitor import workspace


def download() -> None:
    """It starts at the run that is open under Manage, or else at the newest."""
    wanted = address.get("download") or address.get("run")
    own = library.own(None, [wanted or ""])
    options = own + [choice for dataset in SHIPPED.values() for choice in _shipped(dataset)]
    if own:
        address.put(download=wanted or own[0].id)
    with toolbar():
        choice = choose_among("Model", "download", options, wanted or options[1].id)
        kind = controls.segments("Format", "format", FORMATS, FORMATS[0])
    model = choice.model
    stem = file_stem(choice.run, str(choice.checkpoint)) if choice.run else choice.id
    file_name = f"{stem.replace('/', '-')}.{kind}"
    st.download_button(
        "Download the model",
        lambda: export_model(model, kind),
        file_name,
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )
    text("The file holds the weights and the input statistics. These lines run it without MLP Lab:")
    st.code(loading_code(model, file_name))


def upload() -> None:
    """The box empties itself after each file, so that no rerun can add one twice."""
    state = st.session_state
    key = f"model-upload-{state.setdefault('model-uploads', 0)}"

    def add() -> None:
        state["model-uploads"] += 1
        if file := state[key]:
            workspace().add_model(PurePath(file.name).stem, from_bytes(file.getvalue()))
            state["model-added"] = file.name

    text("Bring back a model that MLP Lab exported. It can then be chosen on every page.")
    st.file_uploader(
        "A .safetensors or .npz model", key=key, on_change=attempt, args=("upload", add)
    )
    show_refusal("upload")
    if name := state.pop("model-added", None):
        note(f"{name} was added to your runs.")


def _shipped(dataset: Dataset) -> list[Choice]:
    """Named with their data set, since this list holds those of both."""
    return [
        Choice(f"{dataset.name}/{c.id}", c.dataset, Style(f"{dataset.name}/{c.id}", c.style.colour))
        for c in library.shipped(dataset)
    ]
