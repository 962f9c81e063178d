"""The Runs page: overlay, manage, download and upload."""

import time
from pathlib import PurePath
from typing import cast, get_args

import streamlit as st

from mlp_core.data.catalog import DATASETS
from mlp_core.models.export import FORMATS, export_model, loading_code
from mlp_core.models.files import from_bytes
from mlp_core.plots.training import Quantity, overlay_figure
from mlp_core.runs.metrics_csv import metrics_csv
from mlp_core.runs.run import RESUMABLE, Run
from mlp_core.runs.workspace import MAX_NAME_LENGTH
from mlp_core.ui import library
from mlp_core.ui.components import chart
from mlp_core.ui.differences import differences
from mlp_core.ui.errors import attempt, explained
from mlp_core.ui.layout import toolbar
from mlp_core.ui.library import run_style
from mlp_core.ui.live import follow
from mlp_core.ui.markup import duration, named, note, percent, table, text
from mlp_core.ui.run_view import curve_of, show_results, status_line
from mlp_core.ui.settings import repeat
from mlp_core.ui.visitor import workspace

ROWS_A_PAGE = 15
MAX_OVERLAID = 8
NO_RUNS = "No runs yet. Start one on the Train page, or open a lesson."


def overlay() -> None:
    runs = {run.id: run for run in workspace().runs() if run.recipe}
    if not runs:
        return note(NO_RUNS)
    state, newest = st.session_state, next(iter(runs.values()))
    alike = [run.id for run in runs.values() if run.dataset == newest.dataset]
    wanted = state.get("overlaid", alike[:3])
    if state.get("overlaid-newest") != newest.id:  # a new run joins those of its data set
        wanted = [newest.id, *(i for i in wanted if i in alike and i != newest.id)]
    state["overlaid"] = [run_id for run_id in wanted if run_id in runs][:MAX_OVERLAID]
    state["overlaid-newest"] = newest.id
    chosen = st.multiselect(
        "Runs to overlay",
        list(runs),
        format_func=lambda run_id: run_style(runs[run_id]).name,
        max_selections=MAX_OVERLAID,
        key="overlaid",
        persist_state="session",
    )
    with toolbar():
        shown = st.segmented_control(
            "Show",
            get_args(Quantity),
            default="loss",
            required=True,
            label_visibility="collapsed",
            key="overlay-quantity",
            persist_state="session",
        )
        quantity = cast(Quantity, shown)
        training = st.toggle("Training curves too", key="overlay-training", persist_state="session")
        log = st.toggle(
            "Log scale", True, "overlay-log", disabled=shown != "loss", persist_state="session"
        )

    def curves(latest: list[Run]) -> None:
        figure = overlay_figure([curve_of(run) for run in latest], quantity, log, training)
        chart(
            figure,
            "overlay",
            look_for="Drag to zoom, double-click to go back, and click a name to hide its run.",
        )

    if chosen:
        follow(chosen, curves)
        shown_runs = [runs[run_id] for run_id in chosen]
        differences(
            [(named(run_style(run)), run.recipe) for run in shown_runs if run.recipe],
            [run.rate_changes for run in shown_runs],
        )
    return None


def manage() -> None:
    runs = {run.id: run for run in workspace().runs()}
    if not runs:
        return note(NO_RUNS)
    kept = st.session_state.get("managed")
    # Set on every rerun, so that the browser learns a renamed run's new label.
    st.session_state["managed"] = kept if kept in runs else next(iter(runs))
    chosen = st.selectbox(
        "Run",
        list(runs),
        format_func=lambda run_id: run_style(runs[run_id]).name,
        key="managed",
        width=520,
        persist_state="session",
    )
    with st.container(border=True):
        _actions(runs[chosen])
    pages = -(-len(runs) // ROWS_A_PAGE)
    start = (st.pagination(pages) - 1) * ROWS_A_PAGE if pages > 1 else 0
    header = ("Run", "Id", "Data set", "Status", "Training time", "Validation", "Test", "Started")
    return table(header, map(_row, list(runs.values())[start : start + ROWS_A_PAGE]))


def download() -> None:
    with toolbar():
        dataset = library.choose_dataset()
        choice = library.choose_model("Model", dataset, "download")
        kind = st.segmented_control("Format", FORMATS, default=FORMATS[0], required=True)
    model = choice.model
    file_name = f"{choice.id.replace('/', '-')}.{kind}"  # never the name that a user typed
    st.download_button(
        "Download the model",
        lambda: export_model(model, kind),
        file_name,
        type="primary",
        icon=":material/download:",
        on_click="ignore",
    )
    text("The file holds the weights and the input statistics. These lines run it without MLP Lab:")
    st.code(loading_code(model.architecture, file_name))


def upload() -> None:
    text("Bring back a model that MLP Lab exported. It can then be chosen on every page.")
    file = st.file_uploader("A .safetensors or .npz model")
    if file and st.session_state.get("added") != file.file_id:
        model = from_bytes(file.getvalue())
        workspace().add_model(PurePath(file.name).stem, model)
        st.session_state["added"] = file.file_id
    if file:
        note(f"{file.name} was added to your runs.")


def _row(run: Run) -> tuple[object, ...]:
    status = run.status if run.recipe else "uploaded"
    scores = percent(run.best.val_accuracy, 2), percent(run.best.test_accuracy, 2)
    offset = 60 * (st.context.timezone_offset or 0)
    started = time.strftime("%Y-%m-%d %H:%M", time.gmtime(run.created - offset))
    dataset = DATASETS[run.dataset].title
    return named(run_style(run)), run.id, dataset, status, duration(run.seconds), *scores, started


def _actions(run: Run) -> None:
    runs, key = workspace(), f"name-{run.id}"
    store = runs.store
    st.html(status_line(run))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "Name",
            run.name,
            max_chars=MAX_NAME_LENGTH,
            key=key,
            width=300,
            on_change=lambda: attempt(runs.rename, run.id, st.session_state[key]),
        )
        if run.recipe:
            if st.button(
                "Open to resume" if run.status in RESUMABLE else "Open",
                icon=":material/monitoring:",
            ):
                st.session_state["watched"] = run.id
                st.switch_page("pages/train.py")
            if st.button("Repeat with changes", icon=":material/replay:"):
                repeat(run.recipe)
            st.download_button(
                "Metrics (CSV)",
                lambda: metrics_csv(store.history(run.id)),
                f"{run.id}-metrics.csv",
                "text/csv",
                icon=":material/download:",
                on_click="ignore",
            )
        if st.button("Delete", icon=":material/delete:"):
            _confirm_delete(run)
    if run.checkpoints:
        show_results(run)


@st.dialog("Delete this run?")
@explained()
def _confirm_delete(run: Run) -> None:
    text(named(run_style(run)), " will be gone for good, with its weights and curves.")
    with st.container(horizontal=True):
        if st.button("Delete for good", type="primary"):
            workspace().delete(run.id)
            st.rerun()
        if st.button("Keep it"):
            st.rerun()
