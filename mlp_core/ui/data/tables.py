"""A data set from a user's table."""

import math
from pathlib import PurePath

import numpy as np
import streamlit as st

from mlp_core.data.collection import MAX_EXAMPLES, Collection
from mlp_core.data.description import MAX_LABEL_LENGTH, Column, Dataset
from mlp_core.data.names import one_line
from mlp_core.data.sources.tables import EXAMPLE, EXAMPLE_LABEL
from mlp_core.data.sources.tables.cells import Cells
from mlp_core.data.sources.tables.collecting import collect
from mlp_core.data.sources.tables.label import choose_label, obvious_label, suggestions
from mlp_core.data.sources.tables.limits import MAX_COLUMNS, MAX_FILE_MB
from mlp_core.data.sources.tables.roles import ROLES, Role, possible_roles, understand
from mlp_core.data.sources.tables.sheet import Sheet, open_sheet, read_sheet
from mlp_core.numbers import part_of
from mlp_core.runs.own_data import BARRED_IN_NAMES
from mlp_core.ui.adapter import Container
from mlp_core.ui.data.actions import keep, unused_name
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.components import clickable, web_file
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.layout import narrow_and_wide
from mlp_core.ui.widgets.markup import Html, note, tag, text

UPLOAD, SHEET = "upload-table", "sheet"  # in the session
VALUES_SHOWN, ROWS_SHOWN, COLUMNS_SHOWN = 4, 8, 40


def new_table() -> None:
    st.html(f"<style>{web_file('tables.css')}</style>")
    left, right = narrow_and_wide()
    with left:
        file_name, sheet = _choose_file(right)
    if not sheet:
        return
    with left:
        name = _choose_label(sheet, EXAMPLE_LABEL if address.get("example") else None)
    with right:
        if name is None:
            note("Choose the column that the network should predict. ", suggestions(sheet))
        advice = st.container()
        changes = _choose_roles(sheet, name)
    if name is None:
        return
    with advice, explained():
        imported = collect(sheet, choose_label(sheet, name), changes)
        dataset, rows = imported.collection.dataset, len(imported.collection.labels)
        lines = sum(what.startswith("line") for what, _ in imported.skipped)
        text(
            f"{rows:,} rows in {dataset.out_size} classes",
            f", with {lines:,} more line{'s' * (lines > 1)} left out" * bool(lines),
            ". Check how each column was understood, and press another role to change it.",
        )
        if imported.notes:
            note(" ".join(imported.notes))
        with left, explained(), st.form("name-table", border=False):
            title = st.text_input("Name of the data set", _suggested(file_name), MAX_LABEL_LENGTH)
            if st.form_submit_button("Keep this table", type="primary", width="stretch"):
                keep(title, imported)


def show_table(dataset: Dataset, collection: Collection) -> None:
    st.html(f"<style>{web_file('tables.css')}</style>")
    left, right = narrow_and_wide()
    most = max(collection.counts)
    bars = (
        tag("div", tag("span", name), tag("b", f"{count:,}"), style=f"--p:{count / most:.0%}")
        for name, count in zip(dataset.classes, collection.counts, strict=True)
    )
    left.html(_titled(f"Classes of {dataset.label_column}", tag("div.lab-counts", *bars)))
    described = map(_described, dataset.columns, collection.stored.T)
    columns = _grid(("Column", "Holds", "Gaps"), list(described), "table.lab-table.lab-prose")
    right.html(_titled(f"The network's {dataset.in_size:,} inputs come from", columns))
    shown = dataset.columns[:COLUMNS_SHOWN]
    rows = [
        [dataset.classes[label], *map(_cell, shown, row)]
        for label, row in zip(collection.labels, collection.stored[:ROWS_SHOWN], strict=False)
    ]
    header = (dataset.label_column, *(column.name for column in shown))
    part = f", in the first {COLUMNS_SHOWN} columns" * (len(dataset.columns) > len(shown))
    title = f"{part_of(len(rows), len(collection.labels))} rows{part}"
    st.html(_titled(title, _grid(header, rows, "table.lab-table.lab-rows")))


def _choose_file(place: Container) -> tuple[str, Sheet | None]:
    """An upload is read once. Its messages go to `place`."""
    limits = f"Up to {MAX_FILE_MB} MB, {MAX_EXAMPLES:,} rows and {MAX_COLUMNS:,} columns."
    file = st.file_uploader("A CSV file", key=UPLOAD, on_change=_start_afresh, help=limits)
    if not file:
        st.session_state.pop(SHEET, None)
    if address.get("example"):
        st.caption("344 penguins of Palmer Station, Antarctica, by Horst, Hill and Gorman (CC0).")
        return EXAMPLE.name, open_sheet(EXAMPLE)
    if not file:
        st.button("Try the penguins", on_click=_start_afresh, args=(True,), width="stretch")
        with place:
            text(
                "Bring a table with a row for each example, and the names of the columns on top. "
                "A network learns to predict one column, the label, from the others: a penguin's "
                "species from its measurements, say."
            )
            text(f"From a spreadsheet, save it as CSV. {limits}", muted=True)
        return "", None
    with place, explained():
        if SHEET not in st.session_state:
            st.session_state[SHEET] = read_sheet(file.name, file.getvalue())
    return file.name, st.session_state.get(SHEET)


def _start_afresh(example: bool | None = None) -> None:
    st.session_state.pop(SHEET, None)
    address.put(example=example, label=None, roles=None)


def _choose_label(sheet: Sheet, default: str | None) -> str | None:
    names = [cells.name for cells in sheet.columns]
    if (name := address.get("label")) not in names:
        name = default or (obvious.name if (obvious := obvious_label(sheet)) else None)
    controls.dropdown("Column to predict", "label", names, name, placeholder="Choose a column")
    return name


def _choose_roles(sheet: Sheet, label: str | None) -> dict[str, Role]:
    """The address lists each change as PLACE:ROLE."""
    asked = dict(choice.partition(":")[::2] for choice in address.get_list("roles") or [])
    changes: dict[str, Role] = {
        cells.name: role
        for place, cells in enumerate(sheet.columns)
        if str(place) in asked
        for role in possible_roles(cells)
        if asked[str(place)] == role
    }

    def change(pick: str) -> None:
        chosen = asked | dict([pick.partition(":")[::2]])
        address.put(roles=[f"{place}:{role}" for place, role in chosen.items()])

    rows = (
        _role_row(place, cells, changes.get(cells.name), cells.name == label)
        for place, cells in enumerate(sheet.columns)
    )
    clickable(tag("div.lab-roles", *rows), "roles", change)
    return changes


def _role_row(place: int, cells: Cells, chosen: Role | None, is_label: bool) -> Html:
    guess, possible = understand(cells), possible_roles(cells)
    role = chosen or guess.role
    buttons = [
        tag(
            "button",
            option,
            data_pick=f"{place}:{option}",
            aria_pressed=str(option == role).lower(),
            disabled=None if option in possible else "",
        )
        for option in ROLES
    ]
    reason = guess.reason if role == guess.role else f"your choice, though {guess.reason}"
    if role != guess.role != "left out":
        reason = "your choice"
    if is_label:
        buttons, reason, role = [tag("b", "the label")], "what the network predicts", "category"
    gaps = len(cells.places) - (cells.number_count if role == "number" else cells.filled)
    if gaps and role != "left out":
        reason += f"; {gaps:,} gap{'s' * (gaps > 1)}"
    values = " · ".join(one_line(value, 30) for value in cells.texts[1 : VALUES_SHOWN + 1])
    return tag(
        "section.out" if role == "left out" else "section",
        tag("div.name", tag("b", cells.name), tag("span.lab-muted", values)),
        tag("div.roles", *buttons, role="group", aria_label=cells.name),
        tag("span.lab-muted", reason[0].upper() + reason[1:]),
    )


def _suggested(file_name: str) -> str:
    stem = "".join(" " if c in BARRED_IN_NAMES else c for c in PurePath(file_name).stem)
    return unused_name(one_line(stem, MAX_LABEL_LENGTH - 4) or "my table")


def _described(column: Column, cells: np.ndarray) -> list[str]:
    known = cells[~np.isnan(cells)]
    holds = "nothing"
    if column.categories:
        more = len(column.categories) - VALUES_SHOWN
        holds = ", ".join(column.categories[:VALUES_SHOWN]) + f" and {more} more" * (more > 0)
    elif len(known):
        holds = f"numbers from {known.min():,.6g} to {known.max():,.6g}"
    gaps = len(cells) - len(known)
    return [column.name, holds, f"{gaps:,}, filled with {_cell(column, column.usual)}" * (gaps > 0)]


def _cell(column: Column, value: float) -> str:
    if math.isnan(value):
        return "–"
    return column.categories[int(value)] if column.categories else f"{value:.10g}"


def _grid(header: tuple[str, ...], rows: list[list[str]], kind: str) -> Html:
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag(kind, tag("tr", *(tag("th", cell) for cell in header)), *body)


def _titled(title: str, content: Html) -> Html:
    return tag("div.lab-titled", tag("b", title), tag("div.lab-scroll", content, tabindex=0))
