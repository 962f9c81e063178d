"""One model's confusion matrix, and the test examples in one of its cells."""

import numpy as np
import streamlit as st

from mlp_core.analysis.statistics import class_scores, confusion_matrix
from mlp_core.data.datasets import examples, is_available
from mlp_core.numbers import percent
from mlp_core.ui.compare.cells import cell_of, show_cells
from mlp_core.ui.compare.measures import (
    choose_one,
    each,
    evaluation_of,
    probabilities,
)
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.components import clickable
from mlp_core.ui.widgets.markup import Html, note, table, tag, text
from mlp_core.ui.widgets.paging import page_of

PICTURES_AT_A_TIME, ROWS_AT_A_TIME = 32, 6
MOST_MISTAKES = 30  # that stand in for a larger matrix
LARGEST_MATRIX = 16  # classes
LETTERS_ACROSS = 24  # of the classes' names over the matrix; longer ones stand upright
SCORES = "Precision", "Recall", "F1"


def view(choices: list[Choice]) -> None:
    left, right = st.columns([4, 3], gap="medium")
    with right:
        choice = choose_one(choices)
        answers = each([choice], probabilities)[0].argmax(axis=1)
    dataset = choice.dataset
    classes, (images, labels) = dataset.classes, examples(dataset)
    if is_available(dataset):  # a near tie may have been stored the other way
        counts = confusion_matrix(labels, answers, len(classes))
    else:
        counts = np.array(evaluation_of(choice).confusion)
    commonest = int(_mistakes(counts).argmax())
    cell = address.get_int("cell", 0, counts.size - 1, commonest)
    label, answer = divmod(cell, len(classes))
    with left:
        matrix = _matrix(counts, classes, cell, choice.style.colour)
        clickable(matrix, "matrix", lambda value: address.put(cell=value, part=None))
        if len(classes) > LARGEST_MATRIX:
            text(
                f"Of so many classes, these are the commonest mistakes, up to {MOST_MISTAKES}.",
                muted=True,
            )
            table(["Class", *SCORES], zip(classes, *_scores(counts), strict=True))
        text(
            "Rows are true classes and columns are answers. Click a cell to see its examples. "
            * (len(classes) <= LARGEST_MATRIX),
            "Precision is the share of a class's answers that are right, recall the share of its "
            "examples that are found, and F1 their harmonic mean.",
            muted=True,
        )
    with right:
        rows = np.flatnonzero((labels == label) & (answers == answer))
        mistake = f"Labelled {classes[label]}, answered {classes[answer]}"
        text(tag("b", f"{mistake}: {counts[label, answer]:,} of the test {dataset.noun}s"))
        if not is_available(dataset):
            note(f"The twenty samples on this computer hold {len(rows)} of them.")
        part = page_of(
            len(rows), ROWS_AT_A_TIME if dataset.noun == "row" else PICTURES_AT_A_TIME, "part"
        )
        show_cells([cell_of(dataset, images, row) for row in rows[part].tolist()], [choice], 3.4)


def _mistakes(counts: np.ndarray) -> np.ndarray:
    """By cell, with 0 for those of right answers."""
    return (counts - np.diag(np.diag(counts))).ravel()


def _scores(counts: np.ndarray) -> list[list[str]]:
    return [list(map(percent, values.tolist())) for values in class_scores(counts)]


def _commonest(counts: np.ndarray, classes: tuple[str, ...], chosen: int) -> Html:
    wrong = _mistakes(counts)
    buttons = (
        tag(
            "button",
            f"{classes[cell // len(classes)]} taken for {classes[cell % len(classes)]}: "
            f"{wrong[cell]}",
            data_pick=cell,
            aria_pressed=str(cell == chosen).lower(),
        )
        for cell in np.argsort(-wrong, kind="stable")[:MOST_MISTAKES].tolist()
        if wrong[cell]
    )
    return tag("div.lab-chips", *buttons)


def _matrix(counts: np.ndarray, classes: tuple[str, ...], chosen: int, colour: str) -> Html:
    if len(classes) > LARGEST_MATRIX:
        return _commonest(counts, classes, chosen)
    heading = "b.long" if max(map(len, classes)) > LETTERS_ACROSS / len(classes) else "b"
    cells = [tag("span"), *(tag(heading, name) for name in classes)]
    cells += [tag("b.score", title) for title in SCORES]
    scores = _scores(counts)
    shades = 0.8 * np.log1p(counts) ** 2 / np.log1p(counts.max()) ** 2
    for (label, answer), count in np.ndenumerate(counts):
        cell = label * len(classes) + answer
        words = f"labelled {classes[label]}, answered {classes[answer]}: {count}"
        if answer == 0:
            cells.append(tag("b.side", classes[label]))
        cells.append(
            tag(
                "button",
                count or "",
                style=f"--p:{shades[label, answer]:.0%}",
                title=words,
                aria_label=words,
                tabindex=None if count or cell == chosen else -1,  # Tab passes over empty cells
                data_pick=cell,
                aria_pressed=str(cell == chosen).lower(),
            )
        )
        if answer == len(classes) - 1:
            cells += [tag("span.score", values[label]) for values in scores]
    return tag("div.lab-matrix.scored", *cells, style=f"--colour:{colour};--classes:{len(classes)}")
