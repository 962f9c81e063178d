"""A table that was kept: its label, each column against the label, any two together, some rows."""

import math

import numpy as np
import streamlit as st

from mlp_core.analysis.columns import class_counts, explained_share, spread, written
from mlp_core.data.collection import Collection
from mlp_core.data.description import Column, Dataset
from mlp_core.data.sources.tables.label import gives_away
from mlp_core.numbers import amount, counted, part_of
from mlp_core.plots.base import NEGATIVE, POSITIVE, class_colour
from mlp_core.plots.labelled import colour_range
from mlp_core.plots.tables import MOST_DOTS, scatter
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart, stylesheet
from mlp_core.ui.widgets.layout import narrow_and_wide
from mlp_core.ui.widgets.markup import Html, tag

ROWS_SHOWN, COLUMNS_SHOWN = 8, 100
BARS_NAMED = 6


def show_table(dataset: Dataset, collection: Collection) -> None:
    stylesheet("tables")
    label, columns, telling, rows = _described(dataset, collection)
    left, right = narrow_and_wide()
    left.html(label)
    right.html(columns)
    with right:
        _pair(dataset, collection, telling)
    st.html(rows)


@st.cache_resource(max_entries=16, show_spinner=False, hash_funcs={Dataset: hash})
def _described(dataset: Dataset, _collection: Collection) -> tuple[Html, Html, list[int], Html]:
    """The list has the columns' places, first those that tell most about the label."""
    labels, cells = _collection.labels, _collection.stored.T
    shares = [
        explained_share(spread(column, values).places, labels, not dataset.classes)
        for column, values in zip(dataset.columns, cells, strict=True)
    ]
    telling = np.argsort(np.negative(shares), stable=True).tolist()
    places = sorted(telling[:COLUMNS_SHOWN])
    cards = (_card(dataset, dataset.columns[p], cells[p], labels) for p in places)
    key = "by class" if dataset.classes else f"by {dataset.label_column}: blue is low, orange high"
    title = f"{part_of(len(places), len(cells))} columns" if len(places) < len(cells) else "Columns"
    columns = _titled(f"{title}, {key}", tag("div.lab-spreads", *cards))
    return _label(dataset, _collection), columns, telling, _rows(dataset, _collection, places)


def _label(dataset: Dataset, collection: Collection) -> Html:
    if not dataset.classes:
        labels = collection.labels
        mean = f"The mean is {amount(labels.mean(), dataset.label_unit)}."
        card = tag("div.lab-spread", *_bars(dataset, _label_column(dataset), labels, labels), mean)
        return tag("div.lab-titled", tag("b", f"Amounts of {dataset.label_column}"), card)
    counts = collection.counts
    bars = (
        tag(
            "div",
            tag("span", name),
            tag("b", f"{count:,}"),
            style=f"--p:{count / max(counts):.0%};--colour:{class_colour(place)}",
        )
        for place, (name, count) in enumerate(zip(dataset.classes, counts, strict=True))
    )
    return _titled(f"Classes of {dataset.label_column}", tag("div.lab-counts", *bars))


def _card(dataset: Dataset, column: Column, values: np.ndarray, labels: np.ndarray) -> Html:
    remarks = []
    if gaps := int(np.isnan(values).sum()):
        filled = f"{counted(gaps, 'gap')}, filled with {_cell(column, column.usual)}"
        remarks.append(tag("span.lab-muted", filled))
    if gives_away(values, labels, dataset.task):
        remarks.append(tag("strong", "It gives the answer away"))
    name = tag("b", column.name)
    return tag("div.lab-spread", name, *_bars(dataset, column, values, labels), *remarks)


def _bars(dataset: Dataset, column: Column, values: np.ndarray, labels: np.ndarray) -> list[Html]:
    """A histogram, and the line under it."""
    names, places = spread(column, values)
    if not (known := places >= 0).any():
        return []
    sizes = np.bincount(places[known], minlength=len(names))
    if dataset.classes:
        fills = list(map(_stacked, class_counts(places, labels, len(names))))
    else:
        means = np.bincount(places[known], labels[known], len(names)) / sizes.clip(1)
        highs = np.interp(means, colour_range(labels), (0, 1))
        fills = [f"color-mix(in srgb, {POSITIVE} {high:.0%}, {NEGATIVE})" for high in highs]
    shares = np.maximum(sizes / sizes.max(), 0.03 * (sizes > 0))
    bars = [
        tag("i", title=f"{name}: {size:,}", style=f"--p:{share:.1%};background:{fill}")
        for name, size, share, fill in zip(names, sizes, shares, fills, strict=True)
    ]
    if len(names) <= BARS_NAMED:  # lying down, so that a name has room
        lines = (Html(tag("span", name) + bar) for name, bar in zip(names, bars, strict=True))
        return [tag("div.named", *lines)]
    low, high = written(np.nanmin(values)), f"{written(np.nanmax(values))} {column.unit or ''}"
    ends = [f"{len(names)} categories"] if column.categories else [low, high]
    return [
        tag("div.bars", *bars, role="img", aria_label=f"How {column.name} is spread"),
        tag("div.lab-muted.ends", *(tag("span", end) for end in ends)),
    ]


def _stacked(counts: np.ndarray) -> str:
    ends = np.cumsum(counts) / max(counts.sum(), 1)
    stops = [f"{class_colour(c)} 0 {ends[c]:.1%}" for c in np.flatnonzero(counts).tolist()]
    return f"linear-gradient(var(--along), {', '.join(stops)})" if stops else "none"


def _pair(dataset: Dataset, collection: Collection, telling: list[int]) -> None:
    cells = list(zip(dataset.columns, collection.stored.T, strict=True))
    cells.append((_label_column(dataset), collection.labels))
    names = {place: column.name for place, (column, _) in enumerate(cells)}
    numbers_first = sorted(telling, key=lambda place: bool(dataset.columns[place].categories))
    first, second = [*numbers_first[: 2 if dataset.classes else 1], len(cells) - 1][:2]
    rows = len(collection.labels)
    st.html(tag("b", f"Two columns together, in {part_of(min(rows, MOST_DOTS), rows)} rows"))
    with st.container(horizontal=True):
        across = controls.select("Across", "across", names, first)
        up = controls.select("Up", "up", names, second)
    chart(scatter(dataset, cells[across], cells[up], collection.labels), "pair")


def _rows(dataset: Dataset, collection: Collection, places: list[int]) -> Html:
    columns = [_label_column(dataset), *(dataset.columns[place] for place in places)]
    rows = np.c_[collection.labels[:ROWS_SHOWN], collection.stored[:ROWS_SHOWN, places]]
    head = tag("tr", *(tag("th", column.name) for column in columns))
    body = (tag("tr", *(tag("td", cell) for cell in map(_cell, columns, row))) for row in rows)
    title = f"{part_of(len(rows), len(collection.labels))} rows"
    return _titled(title, tag("table.lab-table.lab-rows", head, *body))


def _label_column(dataset: Dataset) -> Column:
    return Column(dataset.label_column, dataset.classes, unit=dataset.label_unit)


def _cell(column: Column, value: float) -> str:
    if math.isnan(value):
        return "–"
    return column.categories[int(value)] if column.categories else f"{value:.10g}"


def _titled(title: str, content: Html) -> Html:
    return tag("div.lab-titled", tag("b", title), tag("div.lab-scroll", content, tabindex=0))
