"""A table that sorts by any column, and can have a tick box on each row."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import streamlit as st

from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.components import picker, stylesheet
from mlp_core.ui.widgets.markup import Html, tag

ROWS_A_PAGE = 100


class Cell(NamedTuple):
    shown: object
    order: Any = None  # what it sorts by. Without, it comes last in either direction


class Row(NamedTuple):
    id: str
    cells: dict[str, Cell]  # by heading
    name: str = ""  # for its tick box
    marked: bool = False


class Clicked(NamedTuple):
    opened: str | None = None  # what a `link` leads to
    ticked: list[str] | None = None  # all ids, if the ticks changed


def link(target: str, *children: object, title: str | None = None) -> Html:
    return tag("button", *children, data_name=f"open:{target}", title=title)


def sheet(key: str, rows: Sequence[Row], ticked: Collection[str] | None = None) -> Clicked:
    """The order is in the address. Rows start as given."""
    headings = list(rows[0].cells)

    def picked(pick: str) -> None:
        kind, _, heading = pick.partition(":")
        if kind == "sort":
            address.put(sort=heading if address.get("sort") == f"-{heading}" else f"-{heading}")

    order = address.get("sort") or ""
    by, falling = order.removeprefix("-"), order.startswith("-")
    if by in headings:
        known = [row for row in rows if row.cells[by].order is not None]
        known.sort(key=lambda row: row.cells[by].order, reverse=falling)
        rows = known + [row for row in rows if row.cells[by].order is None]
    place, pages = st.container(), -(-len(rows) // ROWS_A_PAGE)
    start = (st.pagination(pages, key=f"{key}-{pages}") - 1) * ROWS_A_PAGE if pages > 1 else 0
    shown = rows[start : start + ROWS_A_PAGE]

    direction = "descending" if falling else "ascending"
    head = [
        tag("th", tag("button", h, data_name=f"sort:{h}"), aria_sort=direction if h == by else None)
        for h in headings
    ]
    if ticked is not None:
        head.insert(0, _tick("th", "Tick all", all(row.id in ticked for row in shown)))
    body = (_row(row, ticked) for row in shown)
    html = tag("table", tag("thead", tag("tr", *head)), tag("tbody", *body))
    with place:
        stylesheet("sheet")
        pick = picker("sheet", str(html), f"sheet-{key}", picked)
    kind, _, value = str(pick).partition(":")
    if kind == "ticks" and ticked is not None:
        here, now = {row.id for row in shown}, value.split(",")
        return Clicked(ticked=[r.id for r in rows if r.id in (now if r.id in here else ticked)])
    return Clicked(opened=value if kind == "open" else None)


def _row(row: Row, ticked: Collection[str] | None) -> Html:
    cells = [tag("td", cell.shown) for cell in row.cells.values()]
    if ticked is not None:
        cells.insert(0, _tick("td", f"Tick {row.name}", row.id in ticked, row.id))
    return tag("tr.marked" if row.marked else "tr", *cells)


def _tick(cell: str, label: str, checked: bool, value: str | None = None) -> Html:
    box = {"type": "checkbox", "value": value, "checked": "" if checked else None}
    return tag(f"{cell}.tick", tag("label", tag("input", aria_label=label, data_name=label, **box)))
