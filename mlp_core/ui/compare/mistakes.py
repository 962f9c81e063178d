"""The Compare page's views of single test examples: confusions and galleries."""

from functools import lru_cache

import numpy as np
import streamlit as st

from mlp_core.data.datasets import examples, is_available
from mlp_core.models.model import Model
from mlp_core.numbers import probability
from mlp_core.ui.compare.figures import evaluation_of
from mlp_core.ui.inputs import gallery, thumbnail
from mlp_core.ui.kit import address, controls
from mlp_core.ui.kit.components import clickable
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.markup import Html, named, note, tag, text
from mlp_core.ui.kit.pictures import verdict

SHOWN = 30
LARGEST_MATRIX = 16  # classes
OPEN_HINT = "Click one to open it on the Predict page; the inspection pages then show it too."


def confusion(choices: list[Choice]) -> None:
    labelled = {choice.id: choice.label for choice in choices}
    chosen = controls.select("Model", "model", labelled, choices[0].id, width=380)
    choice = choices[list(labelled).index(chosen)]
    classes, counts = choice.model.dataset.classes, np.array(evaluation_of(choice).confusion)
    commonest = int((counts - np.diag(np.diag(counts))).argmax())
    cell = address.get_int("cell", 0, counts.size - 1, commonest)
    label, answer = divmod(cell, len(classes))
    left, right = st.columns(2, gap="medium")
    with left:
        text(
            "Rows are true classes and columns are answers, so everything off the diagonal is a "
            "mistake. Click a cell."
            if len(classes) <= LARGEST_MATRIX
            else "With so many classes, these are the commonest mistakes. Click one.",
            muted=True,
        )
        clickable(
            _matrix(counts, classes, cell, choice.style.colour),
            "matrix",
            lambda value: address.put(cell=value),
        )
    with right:
        dataset = choice.dataset
        images, labels = examples(dataset)
        rows = np.flatnonzero(
            (labels == label) & (_probabilities(choice.model, len(labels)).argmax(axis=1) == answer)
        )
        text(
            tag(
                "b",
                f"Labelled {classes[label]}, answered {classes[answer]}: "
                f"{counts[label, answer]:,} of the test {dataset.noun}s",
            )
        )
        if not is_available(dataset):
            note(f"{len(rows)} of them are among the twenty samples on this computer.")
        _openable(
            [thumbnail(dataset, images[row], pick=row) for row in rows[: 2 * SHOWN].tolist()],
            [choice],
            3.4,
        )


def galleries(choices: list[Choice]) -> None:
    classes = choices[0].model.dataset.classes
    dataset = choices[0].dataset
    images, labels = examples(dataset)
    p = np.stack([_probabilities(choice.model, len(labels)) for choice in choices])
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
    rows = selections[
        controls.segments("Gallery", "gallery", names, names[0], label_visibility="collapsed")
    ]
    order = [part for choice in choices for part in (" ", named(choice.style))]
    text(
        f"Showing {min(len(rows), SHOWN)} of {len(rows):,}. Under each are its label and "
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
                verdict(f"{classes[a]} ({probability(p[m, row, a])})", a == labels[row]),
            )
            for m, (choice, a) in enumerate(zip(choices, answers[:, row], strict=True))
        ]
        cells.append(
            thumbnail(
                dataset, images[row], tag("b", f"label: {classes[labels[row]]}"), *lines, pick=row
            )
        )
    _openable(cells, choices, 7 if max(map(len, classes)) == 1 else 9.5)


def _openable(cells: list[Html], choices: list[Choice], cell_rem: float) -> None:
    """A click opens the image on the Predict page, with the visitor's own models among these."""
    if (picked := clickable(gallery(choices[0].dataset, cells, cell_rem), "openable")) is not None:
        own = [choice.id for choice in choices if choice.run]
        address.go("predict", input="Gallery", image=int(picked) + 1, also=own or None)
    if cells:
        text(OPEN_HINT, muted=True)


def _commonest(counts: np.ndarray, classes: tuple[str, ...], chosen: int) -> Html:
    wrong = (counts - np.diag(np.diag(counts))).ravel()
    buttons = (
        tag(
            "button",
            f"{classes[cell // len(classes)]} taken for {classes[cell % len(classes)]}: "
            f"{wrong[cell]}",
            data_pick=cell,
            aria_pressed=str(cell == chosen).lower(),
        )
        for cell in np.argsort(-wrong, kind="stable")[:SHOWN].tolist()
        if wrong[cell]
    )
    return tag("div.lab-chips", *buttons)


def _matrix(counts: np.ndarray, classes: tuple[str, ...], chosen: int, colour: str) -> Html:
    if len(classes) > LARGEST_MATRIX:
        return _commonest(counts, classes, chosen)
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
    return tag("div.lab-matrix", *cells, style=f"--colour:{colour};--classes:{len(classes)}")


@lru_cache(maxsize=12)
def _probabilities(model: Model, count: int) -> np.ndarray:
    return model.probabilities(examples(model.dataset).inputs[:count])
