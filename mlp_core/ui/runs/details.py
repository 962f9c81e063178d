"""The run or the search that was clicked in the table."""

import time

import streamlit as st

from mlp_core.experiments.search.plan import Plan
from mlp_core.runs.metrics_csv import metrics_csv
from mlp_core.runs.run import RESUMABLE, Run
from mlp_core.runs.workspace import MAX_NAME_LENGTH
from mlp_core.ui.kit.datasets import id_of
from mlp_core.ui.kit.names import file_stem
from mlp_core.ui.kit.run_parts import show_results
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.train.links import link_to
from mlp_core.ui.train.search_form import link_to_search
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.errors import attempt
from mlp_core.ui.widgets.layout import download_button, field_and_button
from mlp_core.ui.widgets.markup import text, warn


def show_details(run: Run) -> None:
    store = workspace().store
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            _rename_form(run)
            if run.recipe:
                label = "Open to resume" if run.status in RESUMABLE else "Open"
                if st.button(label, icon=":material/monitoring:"):
                    address.go("train", dataset=id_of(run.dataset, False), run=run.id, search=None)
                if st.button("Repeat with changes", icon=":material/replay:"):
                    dataset = id_of(run.dataset)
                    address.go("train", True, dataset=dataset, run=run.id, **link_to(run.recipe))
                download_button(
                    "Metrics (CSV)",
                    lambda: metrics_csv(store.history(run.id), run.metric_name),
                    file_stem(run, "metrics.csv"),
                    mime="text/csv",
                )
            if (cloud := run.dataset.cloud) and cloud.painted:
                query = {"shape": "painted", "classes": str(cloud.classes), "points_of": run.id}
                label = "Its points in the Playground"
                st.page_link("pages/playground.py", label=label, query_params=query)
            st.button("Close", icon=":material/close:", on_click=lambda: address.put(run=None))
        local = time.gmtime(run.created - 60 * (st.context.timezone_offset or 0))
        text(
            f"#{run.number}, {run.network} on {run.dataset.title}, is from "
            f"{time.strftime('%Y-%m-%d %H:%M', local)}. The command line knows it as {run.id}.",
            f" Its learning rate was set to {run.steering}." * bool(run.steering),
            muted=True,
        )
        if run.message:
            warn(run.message)
        if run.checkpoints:
            show_results(run)


def show_search_details(runs: list[Run]) -> None:
    first = min(runs, key=lambda run: run.number)
    assert first.search is not None and first.recipe is not None
    query = link_to_search(Plan(first.recipe, first.search.varied, first.search.seeds))
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="xsmall"):
        text("The table now lists this search's runs. Its own row has the leader's mean scores.")
        if st.button("Open its results", icon=":material/grid_on:"):
            address.go(
                "train", True, **query | {"dataset": id_of(first.dataset)}, group=first.entry
            )
        st.button("Close", icon=":material/close:", on_click=lambda: address.put(group=None))


def _rename_form(run: Run) -> None:
    key = f"name-{run.id}-{run.name}"  # a name given in another tab makes it a new box

    def submitted() -> None:
        attempt("manage", workspace().rename, run.id, st.session_state[key])

    with field_and_button(f"rename-{run.id}", 380):
        st.text_input("Name", run.name, MAX_NAME_LENGTH, key)
        st.form_submit_button("Rename", on_click=submitted)
