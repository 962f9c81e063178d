"""The table of runs, and what can be done with the ticked ones."""

import streamlit as st

from mlp_core.experiments.search.results import combinations
from mlp_core.runs.run import Run
from mlp_core.ui.kit.choosers import LAST_TICKED
from mlp_core.ui.kit.datasets import id_of
from mlp_core.ui.kit.live import follow_all
from mlp_core.ui.kit.names import run_style, search_style
from mlp_core.ui.kit.run_parts import NO_RUNS, table_button
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.runs.details import show_details, show_search_details
from mlp_core.ui.runs.handin import hand_in_button
from mlp_core.ui.runs.overlay import overlay
from mlp_core.ui.runs.rows import by_entry, explanation, table_rows
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.errors import attempt, explained, show_refusal
from mlp_core.ui.widgets.layout import confirm, toolbar
from mlp_core.ui.widgets.markup import named, note, tag, text, warn
from mlp_core.ui.widgets.sheet import sheet

AT_FIRST, MOST_COMPARED, MOST_NAMED = 3, 8, 8
PACE = 1.0  # seconds between looks at the runs under way


def all_runs() -> None:
    runs = workspace().runs()
    _unreadable()
    if not runs:
        return note(NO_RUNS)
    known, asked = {run.id: [run] for run in runs} | by_entry(runs), ticked_ids(runs)
    ticked = {each: known[each] for each in asked if each in known}
    follow_all(workspace().runs, lambda latest: _table(latest, list(ticked)), PACE)
    chosen = list({run.id: run for members in ticked.values() for run in members}.values())
    with (bar := toolbar()):
        _actions(ticked, chosen)
    show_refusal("manage")
    with st.container():
        opened, unfolded = address.get("run"), known.get(address.get("group") or "")
        if list(ticked) != asked or (opened and opened not in known):
            warn("A run that was chosen was deleted, or belongs to another browser.")
        if opened in known and known[opened][0].id == opened:
            show_details(known[opened][0])
        elif unfolded and unfolded[0].search:
            show_search_details(unfolded)
    return overlay([run for run in chosen if run.recipe], bar)


def ticked_ids(runs: list[Run]) -> list[str]:
    """At first the newest few.

    A run started since the last look joins those of its data set, and Download goes on to it.
    """
    newest, asked = runs[0], address.get_list("runs")
    alike = [run.id for run in runs if run.dataset.name == newest.dataset.name and not run.search]
    if asked is None:
        asked = [newest.entry] if newest.search else alike[:AT_FIRST]
    elif newest.number > st.session_state.get("ticked-up-to", newest.number):
        address.put(download=newest.entry)
        asked = [newest.entry] + [each for each in asked if each in alike[1:] and not newest.search]
    st.session_state["ticked-up-to"] = newest.number
    address.put(runs=asked)
    return asked


def _table(runs: list[Run], ticked: list[str]) -> None:
    if not runs:
        st.rerun()  # the last one was deleted in another tab
    with st.container(gap="xsmall"):
        clicked = sheet("runs", table_rows(runs, address.get("group"), address.get("run")), ticked)
        text(explanation(runs), muted=True)
    if clicked.ticked is not None:
        added = next((each for each in clicked.ticked if each not in ticked), None)
        address.put(runs=clicked.ticked, download=added)
        st.session_state[LAST_TICKED] = added
    elif not clicked.opened:
        return
    elif any(run.id == clicked.opened for run in runs):
        address.put(run=_toggled("run", clicked.opened), download=None)
    else:
        address.put(group=_toggled("group", clicked.opened), run=None)
    st.rerun()  # a click reruns only the table


def _toggled(name: str, clicked: str) -> str | None:
    return None if address.get(name) == clicked else clicked


def _actions(ticked: dict[str, list[Run]], chosen: list[Run]) -> None:
    models = [run for run in map(_stands_for, ticked.values()) if run and run.checkpoints]
    datasets = {run.dataset.on_pixels for run in models}
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        st.html(tag("b", f"{len(chosen)} ticked"), width="content")
        can_compare = len(datasets) == 1 and len(models) <= MOST_COMPARED
        hint = None if can_compare else f"Tick up to {MOST_COMPARED} trained runs of one data set."
        if st.button("Compare", icon=":material/leaderboard:", disabled=not can_compare, help=hint):
            address.go("compare", dataset=id_of(models[0].dataset), models=[r.id for r in models])
        table_button(chosen)
        hand_in_button(chosen)
        if st.button("Delete", icon=":material/delete:", disabled=not chosen):
            _confirm_delete(ticked)


def _stands_for(members: list[Run]) -> Run | None:
    """A search is compared by its leader's best run."""
    if len(members) == 1:
        return members[0]
    leader = combinations(members)[0]
    return leader.best_run if leader.validation else None


@st.dialog("Delete the ticked runs?")
@explained()
def _confirm_delete(ticked: dict[str, list[Run]]) -> None:
    text("These will be gone for good, with their weights and curves:")
    for each, members in list(ticked.items())[:MOST_NAMED]:
        text(named(run_style(members[0]) if each == members[0].id else search_style(members)))
    if len(ticked) > MOST_NAMED:
        text(f"and {len(ticked) - MOST_NAMED} more.")

    def delete() -> None:
        workspace().delete(*ticked)
        for gone in {*ticked, *(run.id for members in ticked.values() for run in members)}:
            address.forget(gone)
        address.put(runs=[])  # or others would be ticked in their place, ready to be deleted

    confirm("Delete for good", delete)


def _unreadable() -> None:
    with st.container():
        for run_id in workspace().unreadable():
            warn(
                f"The entry of run {run_id} is damaged. Its models, in runs/{run_id} of the home "
                "folder, can still be uploaded."
            )
            arguments = ("manage", workspace().delete, run_id)
            st.button("Delete it and its models", run_id, on_click=attempt, args=arguments)
