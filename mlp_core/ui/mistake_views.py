"""The Compare page's views of single test images: confusions and galleries."""

from functools import lru_cache

import numpy as np
import streamlit as st

from mlp_core.data.datasets import examples, is_available
from mlp_core.models.model import Model
from mlp_core.ui.compare_views import evaluation_of
from mlp_core.ui.components import clickable
from mlp_core.ui.inputs import open_example
from mlp_core.ui.library import Choice
from mlp_core.ui.markup import Html, named, note, tag, text
from mlp_core.ui.pictures import gallery, thumbnail, verdict

SHOWN = 30
OPEN_HINT = "Click an image to open it on the Predict page; the inspection pages then show it too."


def confusion(choices: list[Choice]) -> None:
    names = [choice.style.name for choice in choices]
    choice = choices[names.index(st.selectbox("Model", names, width=300))]
    classes, counts = choice.model.dataset.classes, np.array(evaluation_of(choice).confusion)
    commonest = int((counts - np.diag(np.diag(counts))).argmax())
    cell = st.session_state.get(f"cell-{choice.id}", commonest)
    label, answer = divmod(cell, len(classes))
    left, right = st.columns(2, gap="medium")
    with left:
        text(
            "Rows are true classes and columns are answers, so everything off the diagonal is a "
            "mistake. Click a cell.",
            muted=True,
        )
        clickable(
            _matrix(counts, classes, cell, choice.style.colour),
            "matrix",
            lambda value: st.session_state.update({f"cell-{choice.id}": int(value)}),
        )
    with right:
        dataset = choice.architecture.dataset
        images, labels = examples(dataset)
        rows = np.flatnonzero(
            (labels == label) & (_probabilities(choice.model, len(labels)).argmax(axis=1) == answer)
        )
        text(
            tag(
                "b",
                f"Labelled {classes[label]}, answered {classes[answer]}: "
                f"{counts[label, answer]:,} of the test images",
            )
        )
        if not is_available(dataset):
            note(f"{len(rows)} of them are among the twenty samples on this computer.")
        _openable(
            [thumbnail(images[row], pick=row) for row in rows[: 2 * SHOWN].tolist()], choice, 3.4
        )


def galleries(choices: list[Choice]) -> None:
    classes = choices[0].model.dataset.classes
    images, labels = examples(choices[0].architecture.dataset)
    p = np.stack([_probabilities(choice.model, len(labels)) for choice in choices])
    answers = p.argmax(axis=2)  # (models, images)
    sureness_when_wrong = np.where(answers != labels, p.max(axis=2), 0).max(axis=0)
    selections = {
        "The first ten": np.arange(10),
        "Disagreements": np.flatnonzero((answers != answers[0]).any(axis=0)),
        "Most confident mistakes": np.argsort(-sureness_when_wrong)[
            : np.count_nonzero(sureness_when_wrong)
        ],
    }
    rows = selections[
        st.segmented_control(
            "Gallery",
            list(selections),
            default="The first ten",
            required=True,
            label_visibility="collapsed",
        )
    ]
    order = [part for choice in choices for part in (" ", named(choice.style))]
    text(
        f"Showing {min(len(rows), SHOWN)} of {len(rows):,}. Under each image are its label and "
        "the answers of",
        *order,
        muted=True,
    )
    cells = []
    for row in rows[:SHOWN].tolist():
        lines = [
            tag(
                "span",
                named(choice.style._replace(name="")),
                verdict(f"{classes[a]} ({p[m, row, a]:.0%})", a == labels[row]),
            )
            for m, (choice, a) in enumerate(zip(choices, answers[:, row], strict=True))
        ]
        cells.append(
            thumbnail(images[row], tag("b", f"label: {classes[labels[row]]}"), *lines, pick=row)
        )
    _openable(cells, choices[0], 7 if len(classes[0]) == 1 else 9.5)


def _openable(cells: list[Html], choice: Choice, cell_rem: float) -> None:
    if (picked := clickable(gallery(cells, cell_rem), "openable")) is not None:
        open_example(choice.architecture.dataset, int(picked))
        st.switch_page("pages/predict.py")
    if cells:
        text(OPEN_HINT, muted=True)


def _matrix(counts: np.ndarray, classes: tuple[str, ...], chosen: int, colour: str) -> Html:
    cells = [tag("span"), *(tag("b.long" if len(name) > 1 else "b", name) for name in classes)]
    shades = 0.8 * np.log1p(counts) ** 2 / np.log1p(counts.max()) ** 2
    for (label, answer), count in np.ndenumerate(counts):
        cell = label * len(classes) + answer
        if answer == 0:
            cells.append(tag("b.side", classes[label]))
        cells.append(
            tag(
                "button",
                count or "",
                style=f"--p:{shades[label, answer]:.0%}",
                title=f"labelled {classes[label]}, answered {classes[answer]}: {count}",
                data_pick=cell,
                aria_pressed=str(cell == chosen).lower(),
            )
        )
    return tag("div.lab-matrix", *cells, style=f"--colour:{colour}")


@lru_cache(maxsize=12)
def _probabilities(model: Model, count: int) -> np.ndarray:
    return model.probabilities(examples(model.architecture.dataset).images[:count])
