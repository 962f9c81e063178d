"""A table's row: typed into a form, picked from the test rows, or uploaded."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import streamlit as st

from mlp_core.data.description import Column, Dataset
from mlp_core.data.kinds.table import encode, input_names
from mlp_core.data.sources.tables.limits import LARGEST_NUMBER
from mlp_core.data.sources.tables.rows import column_names, row_readers
from mlp_core.data.sources.tables.sheet import read_sheet
from mlp_core.ui.inputs import Input, Source, gallery, thumbnail
from mlp_core.ui.inputs.picking import GALLERY
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.markup import Html, literal, tag
from mlp_core.ui.widgets.pictures import signed_bars

NARROWEST_CELL, WHOLE_WIDTH = 9.0, 16.0
EVIDENCE = "The bars beside them show which columns"
COLUMNS_IN_BRIEF, STRONGEST, FORM_WITHOUT_SCROLLING = 6, 5, 10


def face(dataset: Dataset, values: np.ndarray, alt: str = "", size: int | None = None) -> Html:
    lines = []
    for column, part in list(_by_column(dataset, values))[:COLUMNS_IN_BRIEF]:
        shown = column.categories[part.argmax()] if column.categories else f"{part[0]:.6g}"
        lines += [tag("span", column.name, title=column.name), tag("b", shown, title=shown)]
    return tag(
        "span.lab-cells", *lines, *[tag("span", "…")] * (len(dataset.columns) > COLUMNS_IN_BRIEF)
    )


def evidence(dataset: Dataset, values: np.ndarray, shares: np.ndarray, alt: str) -> Html:
    totals = {column.name: float(part.sum()) for column, part in _by_column(dataset, shares)}
    return signed_bars(totals, STRONGEST, alt)


def weights(dataset: Dataset, weights: np.ndarray) -> Html:
    named = dict(zip(input_names(dataset), weights.tolist(), strict=True))
    key = tag(
        "span.lab-muted", "A high value raises the sum where orange, and lowers it where blue."
    )
    return tag(
        "div", tag("b", "Its largest weights"), tag("br"), key, signed_bars(named, 10, "Weights")
    )


def _by_column(dataset: Dataset, values: np.ndarray) -> Iterator[tuple[Column, np.ndarray]]:
    ends = np.cumsum([len(column.categories) or 1 for column in dataset.columns])
    return zip(dataset.columns, np.split(values, ends[:-1]), strict=True)


def _form(dataset: Dataset) -> Input:
    """It starts at the usual value of each column."""
    long = len(dataset.columns) > FORM_WITHOUT_SCROLLING
    names = [f"c{place}" for place, _ in enumerate(dataset.columns, start=1)]
    with (
        st.container(height=400 if long else "content", border=long),
        st.grid(2, min_column_width=110),
    ):
        row = list(map(_field, names, dataset.columns))
    if row == [column.usual for column in dataset.columns]:
        st.caption("These are the usual values. Change one, and watch the answer.")
    else:
        usual = dict.fromkeys(names)
        st.button("Usual values", icon=":material/undo:", on_click=lambda: address.put(**usual))
    return Input(encode(dataset, np.array([row]))[0], None, "your row")


def _field(name: str, column: Column) -> float:
    label, value = literal(column.name), column.usual
    if column.categories:
        return controls.select(label, name, dict(enumerate(column.categories)), int(value))
    with suppress(ValueError):
        if abs(asked := float(address.get(name) or "")) <= LARGEST_NUMBER:
            value = asked
    step = 10.0 ** (math.floor(math.log10(abs(column.usual) or 1)) - 1)
    if column.usual.is_integer() and abs(column.usual) > 1:
        step = max(step, 1.0)
    span = -LARGEST_NUMBER, LARGEST_NUMBER
    st.number_input(label, *span, value, step, "%g", **controls.bind(name, value))
    return value


def _file(dataset: Dataset) -> Input | None:
    """The rows are kept in the session, so that they outlive a change of page."""
    state = st.session_state

    def forget() -> None:
        state.pop("rows", None)
        address.put(row=None)

    file = st.file_uploader("A CSV with the same columns", key="upload-rows", on_change=forget)
    made_for, name, readers = state.get("rows", (None, "", []))
    if made_for != dataset:
        if not file:
            return None
        sheet = read_sheet(file.name, file.getvalue(), column_names(dataset))
        name, readers = file.name, list(row_readers(dataset, sheet).items())
        state["rows"] = dataset, name, readers
    row = controls.number(f"Row, of {len(readers):,}", "row", (1, len(readers), 1), 1)
    line, read = readers[row - 1]
    values, label = read()
    chosen = Input(values, label, f"line {line:,} of {name}")
    st.html(gallery(dataset, [thumbnail(dataset, chosen.values)], cell_rem=WHOLE_WIDTH))
    return chosen


SOURCES = {
    "Form": Source(_form, lambda _: "Fill in the form"),
    "Gallery": GALLERY,
    "Upload": Source(_file, lambda _: "Upload a CSV, and choose one of its rows"),
}
