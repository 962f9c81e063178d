"""A table's row: typed into a form, picked from the test rows, or uploaded."""

import math
from contextlib import suppress

import numpy as np
import streamlit as st

from mlp_core.data.description import Column, Dataset
from mlp_core.data.kinds.table import by_column, input_names, row_readers, shown
from mlp_core.data.tables.numbers import LARGEST_NUMBER
from mlp_core.data.tables.reading import as_text, encode_rows, read_number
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
    for column, part in list(by_column(dataset, values))[:COLUMNS_IN_BRIEF]:
        cell = shown(column, part)
        lines += [tag("span", column.name, title=column.name), tag("b", cell, title=cell)]
    return tag(
        "span.lab-cells", *lines, *[tag("span", "…")] * (len(dataset.columns) > COLUMNS_IN_BRIEF)
    )


def evidence(dataset: Dataset, values: np.ndarray, shares: np.ndarray, alt: str) -> Html:
    totals = {column.name: float(part.sum()) for column, part in by_column(dataset, shares)}
    return signed_bars(totals, STRONGEST, alt)


def weights(dataset: Dataset, weights: np.ndarray) -> Html:
    named = dict(zip(input_names(dataset), weights.tolist(), strict=True))
    key = tag(
        "span.lab-muted", "A high value raises the sum where orange, and lowers it where blue."
    )
    return tag(
        "div", tag("b", "Its largest weights"), tag("br"), key, signed_bars(named, 10, "Weights")
    )


def _form(dataset: Dataset) -> Input:
    """It starts at the usual value of each column."""
    long = len(dataset.columns) > FORM_WITHOUT_SCROLLING
    with (
        st.container(height=400 if long else "content", border=long),
        st.grid(2, min_column_width=110),
    ):
        row = list(map(_field, _names(dataset), dataset.columns))
    if row == [column.usual for column in dataset.columns]:
        st.caption("These are the usual values. Change one, and watch the answer.")
    else:
        usual = dict.fromkeys(_names(dataset))
        st.button("Usual values", icon=":material/undo:", on_click=lambda: address.put(**usual))
    return _typed(dataset)


def _names(dataset: Dataset) -> list[str]:
    """In the address."""
    return [f"c{place}" for place, _ in enumerate(dataset.columns, start=1)]


def _typed(dataset: Dataset) -> Input:
    values = zip(dataset.columns, map(_value, _names(dataset), dataset.columns), strict=True)
    row = [value if c.categories else read_number(c, as_text(value)) for c, value in values]
    return Input(encode_rows(dataset.columns, np.array([row]))[0], None, "your row")


def _value(name: str, column: Column) -> float:
    if column.categories:
        return address.get_int(name, 0, len(column.categories) - 1, int(column.usual))
    with suppress(ValueError):
        if abs(asked := float(address.get(name) or "")) <= LARGEST_NUMBER:
            return asked
    return column.usual


def _field(name: str, column: Column) -> float:
    label = literal(column.name + f" ({column.unit})" * bool(column.unit))
    value = _value(name, column)
    if column.categories:
        controls.dropdown(label, name, dict(enumerate(column.categories)), int(value))
        return value
    step = 10.0 ** (math.floor(math.log10(abs(column.usual - column.offset) or 1)) - 1)
    if column.usual.is_integer() and abs(column.usual) > 1:
        step = max(step, 1.0)
    span = -LARGEST_NUMBER, LARGEST_NUMBER
    st.number_input(label, *span, value, step, "%.15g", **controls.bind(name, value))
    return value


def uploaded(dataset: Dataset) -> tuple[str, bytes] | None:
    """The name and the content of the table that was given under Upload."""
    made_for, name, content, _ = st.session_state.get("rows", (None, "", b"", []))
    return (name, content) if made_for == dataset else None


def _file(dataset: Dataset) -> Input | None:
    """The rows are kept in the session, so that they outlive a change of page."""
    state = st.session_state

    def forget() -> None:
        state.pop("rows", None)
        address.put(row=None)

    file = st.file_uploader("A table with the same columns", key="upload-rows", on_change=forget)
    made_for, name, _, readers = state.get("rows", (None, "", b"", []))
    if made_for != dataset:
        if not file:
            return None
        name, readers = file.name, list(row_readers(dataset, file.getvalue()).items())
        state["rows"] = dataset, name, file.getvalue(), readers
    row = controls.number(f"Row, of {len(readers):,}", "row", (1, len(readers), 1), 1)
    line, read = readers[row - 1]
    values, label = read()
    chosen = Input(values, label, f"line {line:,} of {name}")
    st.html(gallery(dataset, [thumbnail(dataset, chosen.values)], cell_rem=WHOLE_WIDTH))
    return chosen


SOURCES = {
    "Form": Source(_form, lambda _: "Fill in the form", recall=_typed),
    "Gallery": GALLERY,
    "Upload": Source(_file, lambda _: "Upload a table to have all its rows answered"),
}
