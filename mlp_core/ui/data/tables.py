"""A data set from a user's table."""

from pathlib import PurePath
from typing import cast

import streamlit as st

from mlp_core.data.collection import MAX_EXAMPLES
from mlp_core.data.description import TaskName
from mlp_core.data.names import one_line
from mlp_core.data.sources import images
from mlp_core.data.sources.images.found import Found
from mlp_core.data.sources.importing import open_table
from mlp_core.data.sources.tables import EXAMPLE, EXAMPLE_LABEL
from mlp_core.data.sources.tables.collecting import Change, Changes, collect, two_readings
from mlp_core.data.sources.tables.label import (
    Label,
    choose_label,
    likely_task,
    obvious_label,
    suggestions,
    unfit,
)
from mlp_core.data.sources.tables.roles import ROLES, gap_code, guess_role, possible_roles
from mlp_core.data.tables.cells import Cells
from mlp_core.data.tables.limits import MAX_COLUMNS, MAX_FILE_MB
from mlp_core.data.tables.reading import as_text
from mlp_core.data.tables.sheet import Choices, Sheet
from mlp_core.numbers import amount, counted
from mlp_core.ui.adapter import Container
from mlp_core.ui.data.actions import ask_for_name, keep, progress_bar
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.components import clickable, stylesheet
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.layout import narrow_and_wide
from mlp_core.ui.widgets.markup import Html, literal, note, tag, text

UPLOAD, OPENED = "upload-table", "opened-table"  # in the session
TASKS: dict[TaskName, str] = {"classify": "Classes", "regress": "An amount"}
VALUES_SHOWN = 4


def new_table() -> None:
    stylesheet("tables")
    left, right = narrow_and_wide()
    with left:
        file_name, table = _choose_file(right)
    stem = PurePath(file_name.removesuffix(".gz")).stem
    if isinstance(table, Found):
        with right:
            text(
                f"{len(table.examples):,} pictures in {len(table.classes)} classes. The columns "
                "are their pixels, so they are kept as pictures."
            )
        with left, explained():
            if title := ask_for_name(stem, "Keep these pictures"):
                with progress_bar() as show:
                    keep(title, images.from_found(table, None, show))
    elif table:
        _describe(stem, table, left, right)


def _describe(stem: str, sheet: Sheet, left: Container, right: Container) -> None:
    with left:
        label = _choose_label(sheet, EXAMPLE_LABEL if address.get("example") else None)
    with right:
        if label is None:
            note("Choose the column that the network should predict. ", suggestions(sheet))
        advice = st.container()
        changes = _choose_roles(sheet, label)
    if label is None:
        return
    with advice, explained():
        imported = collect(sheet, choose_label(sheet, label.cells.name, label.task), changes)
        dataset, labels = imported.collection.dataset, imported.collection.labels
        lines = sum(what.startswith("line") for what, _ in imported.skipped)
        span = " to ".join(amount(end, dataset.label_unit) for end in (labels.min(), labels.max()))
        text(
            f"{len(labels):,} rows ",
            f"in {dataset.out_size} classes" if dataset.classes else f"with amounts from {span}",
            f", and {counted(lines, 'more line')} left out" * bool(lines),
            ". Check how each column was understood, and press another role to change it.",
        )
        if imported.notes:
            note(" ".join(imported.notes))
        with left, explained():
            if title := ask_for_name(stem, "Keep this table"):
                keep(title, imported)


def _choose_file(place: Container) -> tuple[str, Sheet | Found | None]:
    """An upload is read once for each way of reading it. Its messages go to `place`."""
    state = st.session_state
    limits = f"Up to {MAX_FILE_MB} MB, {MAX_EXAMPLES:,} rows and {MAX_COLUMNS:,} columns."
    file = st.file_uploader("A table", key=UPLOAD, on_change=_start_afresh, help=limits)
    if address.get("example"):
        st.caption("344 penguins of Palmer Station, Antarctica, by Horst, Hill and Gorman (CC0).")
        return EXAMPLE.name, open_table(EXAMPLE.read_bytes(), None, None, Choices())
    if not file:
        state.pop(OPENED, None)
        st.button("Try the penguins", on_click=_start_afresh, args=(True,), width="stretch")
        with place:
            text(
                "Bring a table with a row for each example. A network learns to predict one "
                "column, the label, from the others: a penguin's species from its measurements, "
                "say, or a house's price."
            )
            text(f"CSV, Excel, OpenDocument, ARFF or Parquet, also zipped. {limits}", muted=True)
        return "", None
    named = {"true": True, "false": False}.get(address.get("header") or "")
    comma = {"comma": True, "point": False}.get(address.get("decimal") or "")
    chosen = Choices(address.get("sheet"), named, comma)
    with place, explained():
        if state.get(OPENED, [None])[0] != chosen:
            with st.spinner("Reading the table"):
                state[OPENED] = chosen, open_table(file.getvalue(), None, None, chosen)
    read_as, table = state.get(OPENED, (None, None))
    if isinstance(table, Sheet):  # also after a choice that failed, so that it can be taken back
        _choose_reading(table, chosen)
    return file.name, table if read_as == chosen else None


def _start_afresh(example: bool | None = None) -> None:
    st.session_state.pop(OPENED, None)
    _reread(example=example, sheet=None, header=None, decimal=None)


def _reread(**choices: object) -> None:
    """In a way that gives other columns."""
    address.put(label=None, task=None, roles=None, **choices)


def _choose_reading(sheet: Sheet, chosen: Choices) -> None:
    """Only what the file leaves open."""
    if len(pages := sheet.pages.names) > 1:
        page = chosen.page if chosen.page in pages else sheet.pages.chosen
        controls.dropdown(
            "Sheet", "sheet", pages, page, write=lambda name: _reread(sheet=name, header=None)
        )
    if sheet.names_in_doubt or chosen.named is not None:
        words = "The first row holds the names"
        controls.toggle(words, "header", sheet.named, write=lambda on: _reread(header=on))
    if cells := next((c for c in sheet.columns if len(c.known) and sheet.doubt(c)), None):
        doubt, guess = sheet.doubt(cells), "comma" if cells.decimal_comma else "point"
        readings = dict(zip(("point", "comma"), two_readings(doubt), strict=True))
        controls.segments(literal(f"{doubt} means"), "decimal", readings, guess, width="stretch")


def _choose_label(sheet: Sheet, default: str | None) -> Label | None:
    cells = sheet.find(address.get("label") or default or "") or obvious_label(sheet)
    controls.dropdown(
        "Column to predict",
        "label",
        sheet.names,
        cells and cells.name,
        placeholder="Choose a column",
        write=lambda name: address.put(label=name, task=None),
    )
    if not cells:
        return None
    if any(unfit(cells, task) for task in TASKS):
        return Label(cells, likely_task(cells))
    task = controls.segments("It holds", "task", TASKS, likely_task(cells), width="stretch")
    return Label(cells, task)


def _choose_roles(sheet: Sheet, label: Label | None) -> Changes:
    """The address lists each change as PLACE:ROLE."""
    asked = dict(choice.partition(":")[::2] for choice in address.get_list("roles") or [])
    changes: dict[str, Change] = {}
    for place, cells in enumerate(sheet.columns):
        if str(place) in asked:
            possible: list[Change] = [*possible_roles(cells)]
            possible += ["as written"] if "number" in possible else []
            if (role := asked[str(place)]) in possible:
                changes[cells.name] = cast(Change, role)

    def change(pick: str) -> None:
        chosen = asked | dict([pick.partition(":")[::2]])
        address.put(roles=[f"{place}:{role}" for place, role in chosen.items()])

    rows = (
        _role_row(place, cells, changes.get(cells.name), label)
        for place, cells in enumerate(sheet.columns)
    )
    clickable(tag("div.lab-roles", *rows), "roles", change)
    return changes


def _role_row(place: int, cells: Cells, chosen: Change | None, label: Label | None) -> Html:
    guess, possible = guess_role(cells), possible_roles(cells)
    role = "number" if chosen == "as written" else chosen or guess.role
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
    if label and label.cells is cells:
        buttons, reason = [tag("b", "the label")], "what the network predicts"
        role = "number" if label.task == "regress" else "category"
    if role == "number" and (gaps := len(cells.places) - len(cells.known)):
        reason += f"; {counted(gaps, 'gap')}"
    remarks: list[object] = [reason[0].upper() + reason[1:]]
    if role == "number" and (code := gap_code(cells)) is not None:
        now, other, pick = "a gap", "a number", "as written"
        if chosen == "as written":
            now, other, pick = other, now, "number"
        switch = tag("button", f"Make it {other}", data_pick=f"{place}:{pick}")
        remarks += [f". {as_text(code)} counts as {now}. ", switch]
    values = " · ".join(one_line(value, 30) for value in cells.written[:VALUES_SHOWN])
    return tag(
        "section.out" if role == "left out" else "section",
        tag("div.name", tag("b", cells.name), tag("span.lab-muted", values)),
        tag("div.roles", *buttons, role="group", aria_label=cells.name),
        tag("span.lab-muted", *remarks),
    )
