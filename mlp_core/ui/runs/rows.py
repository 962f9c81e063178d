"""The rows of the Runs table: one for each run, and one for a whole search."""

import time
from collections import defaultdict
from collections.abc import Sequence

import streamlit as st

from mlp_core.experiments.search import results
from mlp_core.numbers import duration, percent
from mlp_core.runs.run import ACTIVE, Run
from mlp_core.setting import as_text
from mlp_core.training.recipe import SETTINGS
from mlp_core.ui.kit.names import run_style, search_style
from mlp_core.ui.kit.run_parts import badge, progress_of
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.widgets.markup import named, tag
from mlp_core.ui.widgets.sheet import Cell, Row, link

ALWAYS = ("depth", "width", "activation", "optimiser", "learning_rate", "epochs")
BLANK = Cell("–")

Settings = dict[str, object]


def by_entry(runs: Sequence[Run]) -> dict[str, list[Run]]:
    entries = defaultdict(list)
    for run in runs:
        entries[run.entry].append(run)
    return dict(entries)


def table_rows(runs: Sequence[Run], unfolded: str | None, opened: str | None) -> list[Row]:
    """The usual settings have a column each, and so does any other in which two runs differ."""
    settings = {run.id: run.recipe.settings if run.recipe else {} for run in runs}
    known = [each for each in settings.values() if each]
    names = [*ALWAYS, *(n for n in SETTINGS if n not in ALWAYS and len({s[n] for s in known}) > 1)]

    def row(row_id: str, members: list[Run]) -> Row:
        cells = _scores(row_id, members) | _facts(members[0])
        for name in names:
            values = {_in_effect(settings[run.id], name) for run in members}
            cells[SETTINGS[name].label] = _setting(values)
        style = run_style(members[0]) if row_id == members[0].id else search_style(members)
        return Row(row_id, cells | _started(members[0]), style.name, marked=row_id == opened)

    rows = []
    for entry_id, members in by_entry(runs).items():
        rows.append(row(entry_id, members))
        if entry_id == unfolded and members[0].search:
            rows += [row(run.id, [run]) for run in reversed(members)]
    return rows


def _scores(row_id: str, members: list[Run]) -> dict[str, Cell]:
    run, seconds = members[0], sum(run.seconds for run in members)
    if row_id == run.id:
        style, state = run_style(run), run.state
        validation, test = run.best.val_accuracy, run.best.test_accuracy
        is_live = run.status in ACTIVE and run.watched_score is not None
        validation = run.watched_score if is_live else validation
    else:
        style, state = search_style(members), results.state_of(members)
        validation, test = _of_search(members)
    name = link(row_id, "↳ " * (row_id != run.entry), named(style), title=style.name)
    return {
        "Run": Cell(name, run.number),
        "Status": Cell(badge(state, progress_of(members)), state),
        "Validation": Cell(percent(validation, 2), validation),
        "Test": Cell(percent(test, 2), test),
        "Time": Cell(duration(seconds), seconds) if run.recipe else BLANK,
    }


def _of_search(members: list[Run]) -> tuple[float | None, float | None]:
    """The leader's mean on validation and, once it has won, on the test set."""
    ranked = results.combinations(members)
    winner, leading = results.winner(ranked), ranked[0].validation
    tested = winner and results.score_on_test_set(workspace().store, winner)
    return leading.mean if leading else None, tested.mean if tested else None


def _facts(run: Run) -> dict[str, Cell]:
    title = run.dataset.title
    return {"Data set": Cell(title, title), "Network": Cell(run.model, run.model)}


def _in_effect(settings: Settings, name: str) -> object:
    return None if name == "width" and not settings.get("depth") else settings.get(name)


def _setting(values: set[object]) -> Cell:
    if len(values) > 1:
        return Cell(tag("i", f"{len(values)} values"))
    (value,) = values
    return BLANK if value in (None, "") else Cell(as_text(value), value)


def _started(run: Run) -> dict[str, Cell]:
    local = time.gmtime(run.created - 60 * (st.context.timezone_offset or 0))
    return {"Started": Cell(time.strftime("%Y-%m-%d %H:%M", local), run.created)}
