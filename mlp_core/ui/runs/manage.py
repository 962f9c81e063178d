"""The list of runs, and what can be done with one."""

import time

import streamlit as st

from mlp_core.numbers import duration, percent
from mlp_core.runs.metrics_csv import metrics_csv
from mlp_core.runs.run import RESUMABLE, Run
from mlp_core.runs.workspace import MAX_NAME_LENGTH
from mlp_core.ui.kit import address, controls
from mlp_core.ui.kit.datasets import id_of
from mlp_core.ui.kit.errors import attempt, explained, show_refusal
from mlp_core.ui.kit.layout import delete_or_keep, field_and_button
from mlp_core.ui.kit.markup import named, note, table, text, warn
from mlp_core.ui.kit.names import file_stem, run_labels, run_style
from mlp_core.ui.kit.run_parts import NO_RUNS, show_results, status_line
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.train.links import link_to

ROWS_A_PAGE = 15


def manage() -> None:
    runs = {run.id: run for run in workspace().runs()}
    _unreadable()
    if not runs:
        return note(NO_RUNS)
    if address.get("run") is None:
        address.put(run=next(iter(runs)))
    chosen = runs.get(str(address.get("run")))
    controls.dropdown(
        "Run",
        "run",
        run_labels(list(runs.values())),
        chosen.id if chosen else None,
        write=lambda run_id: address.put(run=run_id, download=None),
        width=520,
    )
    with st.container(border=True):
        if chosen:
            _actions(chosen)
        else:
            warn("The run that was chosen was deleted, or belongs to another browser.")
    pages = -(-len(runs) // ROWS_A_PAGE)
    start = (st.pagination(pages) - 1) * ROWS_A_PAGE if pages > 1 else 0
    header = ("Run", "Id", "Data set", "Status", "Training time", "Validation", "Test", "Started")
    return table(header, map(_row, list(runs.values())[start : start + ROWS_A_PAGE]))


def _unreadable() -> None:
    with st.container():
        for run_id in workspace().unreadable():
            warn(
                f"The entry of run {run_id} is damaged. Its models, in runs/{run_id} of the home "
                "folder, can still be uploaded."
            )
            arguments = ("manage", workspace().delete, run_id)
            st.button("Delete it and its models", run_id, on_click=attempt, args=arguments)


def _row(run: Run) -> tuple[object, ...]:
    scores = percent(run.best.val_accuracy, 2), percent(run.best.test_accuracy, 2)
    offset = 60 * (st.context.timezone_offset or 0)
    started = time.strftime("%Y-%m-%d %H:%M", time.gmtime(run.created - offset))
    dataset = run.dataset.title
    return (
        named(run_style(run)),
        run.id,
        dataset,
        run.state,
        duration(run.seconds),
        *scores,
        started,
    )


def _actions(run: Run) -> None:
    store = workspace().store
    st.html(status_line(run))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _rename_form(run)
        if run.recipe:
            label = "Open to resume" if run.status in RESUMABLE else "Open"
            if st.button(label, icon=":material/monitoring:"):
                address.go("train", run=run.id)
            if st.button("Repeat with changes", icon=":material/replay:"):
                address.go(
                    "train", True, dataset=id_of(run.dataset), run=run.id, **link_to(run.recipe)
                )
            st.download_button(
                "Metrics (CSV)",
                lambda: metrics_csv(store.history(run.id)),
                file_stem(run, "metrics.csv"),
                "text/csv",
                icon=":material/download:",
                on_click="ignore",
            )
        if st.button("Delete", icon=":material/delete:"):
            _confirm_delete(run)
    show_refusal("manage")
    if run.message:
        warn(run.message)
    if run.checkpoints:
        show_results(run)


def _rename_form(run: Run) -> None:
    key = f"name-{run.id}-{run.name}"  # a name given in another tab makes it a new box

    def submitted() -> None:
        attempt("manage", workspace().rename, run.id, st.session_state[key])

    with field_and_button(f"rename-{run.id}", 380):
        st.text_input("Name", run.name, MAX_NAME_LENGTH, key)
        st.form_submit_button("Rename", on_click=submitted)


@st.dialog("Delete this run?")
@explained()
def _confirm_delete(run: Run) -> None:
    text(named(run_style(run)), " will be gone for good, with its weights and curves.")
    delete_or_keep(workspace().delete, run.id)
