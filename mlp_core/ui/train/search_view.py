"""One search, live: its progress, its leader, a chart and a table."""

from itertools import combinations, permutations

import streamlit as st

from mlp_core.experiments.search import results
from mlp_core.experiments.search.measures import MEASURES, RANKED_BY
from mlp_core.experiments.search.plan import describe
from mlp_core.experiments.search.results import Combination
from mlp_core.models.tasks import Metric
from mlp_core.numbers import duration
from mlp_core.plots.search import Plotted, heat_map, line_figure, plotted
from mlp_core.runs.run import ACTIVE, Run
from mlp_core.setting import as_text
from mlp_core.training.recipe import SETTINGS
from mlp_core.ui.kit.datasets import id_of
from mlp_core.ui.kit.live import follow_all
from mlp_core.ui.kit.names import search_style
from mlp_core.ui.kit.run_parts import badge, progress_of, table_button
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.runs.handin import hand_in_button
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.errors import attempt, show_refusal
from mlp_core.ui.widgets.markup import note, tag, text, warn
from mlp_core.ui.widgets.sheet import Cell, Row, link, sheet

PACE = 0.7  # seconds between looks
EXPLANATION = (
    "No search yet. A search trains a network for every combination of the values that you list, "
    "once for each seed, and ranks them on validation. Press Start, and the results fill in here."
)


def show_open_search() -> None:
    """The search in the address. If that names none, the newest goes into it."""
    searches = [run.entry for run in workspace().runs() if run.search]
    if searches and address.get("group") is None:
        address.put(group=searches[0])
    if (asked := address.get("group")) and asked in searches:
        return follow_all(lambda: workspace().entry(asked), show_search, PACE)
    if asked:
        note("The search that was open here was deleted, or belongs to another browser.")
    if searches:
        st.button("Open my newest search", on_click=lambda: address.put(group=None))
        return None
    return note(EXPLANATION)


def show_search(runs: list[Run]) -> None:
    ranked, metric = results.combinations(runs), runs[0].metric
    with st.container(horizontal=True, vertical_alignment="center"):
        _heading(runs)
        _stop_or_resume(runs)
    show_refusal("search")
    with st.container():
        _findings(runs, ranked)
    with st.grid(2, min_column_width=380, gap="medium"):
        with st.container(gap="xsmall"):
            _chart(ranked, metric)
        with st.container(gap="xsmall"):
            clicked = sheet("results", [_row(cell, metric, cell is ranked[0]) for cell in ranked])
            text(results.how_it_is_ranked(ranked), muted=True)
    _ways_onward(runs, ranked)
    with st.container():
        for problem in dict.fromkeys(cell.problem for cell in ranked if cell.problem):
            text(f"Impossible: {problem}", muted=True)
    if clicked.opened:
        address.put(search=None, run=clicked.opened)
        st.rerun()


def _heading(runs: list[Run]) -> None:
    style, ended = search_style(runs), sum(r.status == "finished" or r.diverged for r in runs)
    place = results.state_of(runs) == "queued" and workspace().place_in_queue(runs[0].id)
    count = f" on {runs[0].dataset.title}: {ended} of {len(runs)} runs, "
    count += (
        f"place {place} in the queue "
        if place
        else f"{duration(sum(r.seconds for r in runs))} of training "
    )
    bar = tag("div.lab-progress", style=f"--colour:{style.colour};--p:{progress_of(runs):.2%}")
    status = badge(results.state_of(runs))
    st.html(tag("div.lab-text", tag("b", style.name), tag("span.lab-muted", count), status, bar))


def _findings(runs: list[Run], ranked: list[Combination]) -> None:
    state = results.state_of(runs)
    if results.winner(ranked):
        headline, rest = results.findings(workspace().store, ranked)
        note(tag("b", headline), f" {rest}")
    elif state == "finished":
        warn("Every combination diverged. Try lower learning rates.")
    elif state not in ACTIVE:
        causes = (run.message for run in runs if run.message and not run.diverged)
        warn(next(causes, "The search has not finished. Resume goes on where it left off."))
    else:
        note("The ranking is on validation. When all runs have ended, the winner alone is tested.")


def _chart(ranked: list[Combination], metric: Metric) -> None:
    titles = {name: measure.title(metric) for name, measure in MEASURES.items()}
    hidden = {"label_visibility": "collapsed"}
    name = controls.select("What to plot", "plot", titles, RANKED_BY, **hidden)
    shown, place = plotted(workspace().store, ranked, name), st.container()
    if len(shown.names) == 1:
        with place:
            return chart(line_figure(shown, *shown.names), "search")
    options = _charts_of(shown)
    chosen = controls.select("Chart of", "chart", options, next(iter(options)), **hidden)
    across, second, *lines = chosen.split(",")
    draw, rest = line_figure if lines else heat_map, set(shown.names) - {across, second}
    others = " and ".join(SETTINGS[name].label.lower() for name in shown.names if name in rest)
    look_for = f"Each with the {others} that did best on validation." * bool(others)
    with place:
        return chart(draw(shown, across, second), f"search-{len(lines)}", look_for=look_for)


def _charts_of(shown: Plotted) -> dict[str, str]:
    label = {name: SETTINGS[name].label.lower() for name in shown.names}
    charts = {
        f"{a},{b},lines": f"Against {label[a]}, a line for each value of {label[b]}"
        for a, b in permutations(label, 2)
    }
    pairs = combinations(label, 2)
    return charts | {f"{a},{b}": f"Heat map of {label[a]} and {label[b]}" for a, b in pairs}


def _row(cell: Combination, metric: Metric, leads: bool) -> Row:
    score, state = cell.validation, cell.state
    shown: object = badge(state, progress_of(cell.runs), cell.problem)
    if score:
        partly = f" ({len(cell.ranked_runs)} of {len(cell.runs)})" * (cell.ranked_runs != cell.runs)
        shown = link(cell.best_run.id, score.show(metric) + partly, title="Open its best run")
    elif state == "diverged":
        wild = [run for run in cell.runs if run.diverged]
        words = "diverged" + f" in {len(wild)} of {len(cell.runs)}" * (wild != cell.runs)
        shown = link(wild[0].id, words, title="Open the run")
    elif state == "rate changed":
        shown = link(cell.runs[0].id, state, title="It did not train with these settings")
    elif live := [run.watched_score for run in cell.runs if run.watched_score is not None]:
        shown = badge(f"{metric.show(live[0])} so far", progress_of(cell.runs))
    settings = {SETTINGS[n].label: Cell(as_text(v), v) for n, v in cell.settings.items()}
    cells = {f"Validation {metric.title}": Cell(shown, score and score.mean)} | settings
    return Row(describe(cell.settings), cells, marked=leads and bool(score))


def _stop_or_resume(runs: list[Run]) -> None:
    search_id, state = runs[0].entry, results.state_of(runs)
    if state != "finished":
        label, icon, action = (
            ("Stop", "stop", workspace().pause)
            if state in ACTIVE
            else ("Resume", "play_arrow", workspace().resume)
        )
        key, arguments = f"{label}-{search_id}", ("search", action, search_id)
        st.button(label, key, icon=f":material/{icon}:", on_click=attempt, args=arguments)


def _ways_onward(runs: list[Run], ranked: list[Combination]) -> None:
    search_id = runs[0].entry
    with st.container(horizontal=True, gap="xsmall"):
        if (winner := results.winner(ranked)) and st.button("Try the best", icon=":material/draw:"):
            dataset = id_of(runs[0].dataset, exact=False)
            address.go("predict", dataset=dataset, also=winner.best_run.id, input=None)
        if st.button("Curves", icon=":material/monitoring:"):
            address.go("runs", runs=search_id, group=search_id, view=None, run=None)
        table_button(runs)
        hand_in_button(runs)
