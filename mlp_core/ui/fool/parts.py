"""What fooling a classifier and pushing a regression have in common."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import streamlit as st

from mlp_core.analysis.adversarial import strengths_for
from mlp_core.data.description import Dataset
from mlp_core.errors import LabError
from mlp_core.ui.kit import library
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.markup import Html, named, tag

MOST_NETWORKS = 6
FOR_ONE_ALONE = (
    "The noise is made for the attacked network alone. Raise the strength to see whether it "
    "carries over to the others."
)


def choose_strength(dataset: Dataset, default: float) -> float:
    step, most, _, unit = strengths_for(dataset)
    part = "pixel" if dataset.is_pictures else "coordinate" if dataset.cloud else "number"
    label = f"Strength: the most that a {part} may change ({unit})"
    return controls.slider(
        label, "strength", (0 * step, most, step), type(step)(default), width=440
    )


def networks(dataset: Dataset, victim: Choice) -> list[Choice]:
    """The one that is attacked, then the shipped ones and the latest runs."""
    found = [victim]
    for choice in library.shipped(dataset) + library.newest(library.own(dataset), MOST_NETWORKS):
        is_rival = choice.id != victim.id and choice.dataset.inputs == victim.dataset.inputs
        if is_rival and len(found) < MOST_NETWORKS:
            with suppress(LabError):  # a damaged run says so when it is chosen
                _ = choice.model
                found.append(choice)
    return found


def answer_table(last_heading: str, cells: Mapping[Choice, Sequence[Html]]) -> Html:
    """Each network's answer to the input and to the result. The first is the attacked one."""
    rows = [tag("tr", *(tag("th", h) for h in ("Network", "Input", "Result", last_heading)))]
    for place, (choice, own) in enumerate(cells.items()):
        mark = [tag("span.lab-muted", " attacked")] * (place == 0)
        rows.append(tag("tr", tag("td", named(choice.style), *mark), *own, data_network=choice.id))
    key = [tag("p.lab-muted", FOR_ONE_ALONE)] * (len(cells) > 1)
    return tag("div", tag("table.lab-table", *rows), *key)


def show_outcome(headline: str, equation: Html, table: Html, is_fooled: bool = False) -> None:
    note = tag("div.lab-note", headline, role="status")
    st.html(tag("div.lab-fool", note, equation, table, data_fooled=str(is_fooled).lower()))
