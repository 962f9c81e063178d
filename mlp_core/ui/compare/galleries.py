"""Test examples on which the models disagree, or are sure and wrong."""

import numpy as np
import streamlit as st

from mlp_core.data.datasets import examples
from mlp_core.numbers import probability
from mlp_core.ui.compare.cells import cell_of, show_cells
from mlp_core.ui.compare.measures import (
    each,
    probabilities,
)
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.markup import named, note, tag
from mlp_core.ui.widgets.paging import page_of
from mlp_core.ui.widgets.pictures import verdict

AT_A_TIME = 30


def view(choices: list[Choice]) -> None:
    dataset = choices[0].dataset
    classes, (images, labels) = dataset.classes, examples(dataset)
    p = np.stack(each(choices, probabilities))
    answers = p.argmax(axis=2)  # (models, images)
    sureness_when_wrong = np.where(answers != labels, p.max(axis=2), 0).max(axis=0)
    selections = {
        "The first ten": np.arange(min(10, len(labels))),
        "Disagreements": np.flatnonzero((answers != answers[0]).any(axis=0)),
        "Most confident mistakes": np.argsort(-sureness_when_wrong)[
            : np.count_nonzero(sureness_when_wrong)
        ],
    }
    names = list(selections)
    with st.container(horizontal=True, vertical_alignment="center"):
        look = {
            "label_visibility": "collapsed",
            "write": lambda name: address.put(gallery=name, page=None),
        }
        found = selections[controls.segments("Gallery", "gallery", names, names[0], **look)]
        rows = found[page_of(len(found), AT_A_TIME, "page")].tolist()
    if not rows:
        note("There are none among these models and examples.")
        return
    key = tag("span", "Under each are its label and the answers of")
    st.html(tag("div.lab-legend.lab-muted", key, *(named(choice.style) for choice in choices)))
    cells = []
    for row in rows:
        lines = [
            tag(
                "span",
                named(choice.style._replace(name="")),
                verdict(f"{classes[a]} ({probability(p[m, row, a])})", a == labels[row]),
            )
            for m, (choice, a) in enumerate(zip(choices, answers[:, row], strict=True))
        ]
        label = tag("b", f"label: {classes[labels[row]]}")
        cells.append(cell_of(dataset, images, row, label, *lines))
    show_cells(cells, choices, 6.6 if max(map(len, classes)) == 1 else 9)
