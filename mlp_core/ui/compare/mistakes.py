"""The Compare page's views of single test examples: confusions, residuals and galleries."""

import numpy as np
import streamlit as st

from mlp_core.analysis.statistics import class_scores, confusion_matrix
from mlp_core.data.datasets import examples, is_available
from mlp_core.data.description import Dataset
from mlp_core.numbers import part_of, percent, probability
from mlp_core.plots import comparison as plots
from mlp_core.ui.compare.measures import (
    amounts,
    choose_one,
    each,
    evaluation_of,
    probabilities,
    with_linear,
)
from mlp_core.ui.inputs import gallery, label_text, look_of
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.names import label_title
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.components import chart, clickable
from mlp_core.ui.widgets.markup import Html, named, note, table, tag, text
from mlp_core.ui.widgets.paging import page_of
from mlp_core.ui.widgets.pictures import thumbnail, verdict

SHOWN, IN_A_CELL, ROWS_IN_A_CELL = 30, 32, 6  # at a time
LARGEST_MATRIX = 16  # classes
LETTERS_ACROSS = 24  # of the classes' names over the matrix; longer ones stand upright
MOST_DOTS = 3000
SCORES = "Precision", "Recall", "F1"
OPEN_HINT = "Click one to open it on the Predict page; the inspection pages then show it too."


def confusion(choices: list[Choice]) -> None:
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
    commonest = int((counts - np.diag(np.diag(counts))).argmax())
    cell = address.get_int("cell", 0, counts.size - 1, commonest)
    label, answer = divmod(cell, len(classes))
    with left:
        matrix = _matrix(counts, classes, cell, choice.style.colour)
        clickable(matrix, "matrix", lambda value: address.put(cell=value, part=None))
        if len(classes) > LARGEST_MATRIX:
            text(
                f"Of so many classes, these are the commonest mistakes, up to {SHOWN}.", muted=True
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
        part = page_of(len(rows), ROWS_IN_A_CELL if dataset.noun == "row" else IN_A_CELL, "part")
        _openable([_cell(dataset, images, row) for row in rows[part].tolist()], [choice], 3.4)


def errors(choices: list[Choice]) -> None:
    """Of a regression."""
    choice = choose_one(with_linear(choices))
    dataset, answers = choice.dataset, each([choice], amounts)[0]
    inputs, labels = examples(dataset)
    worst = np.argsort(-np.abs(answers - labels), stable=True)
    drawn = np.union1d(worst[: MOST_DOTS // 10], np.arange(min(len(labels), MOST_DOTS)))
    charted = choice.style, answers[drawn], labels[drawn], label_title(dataset)
    with st.grid(2, min_column_width=300):
        words = "The nearer a dot lies to the diagonal, the better the answer."
        chart(plots.predicted_against_true(*charted), "predicted", "Predicted against true", words)
        words = "A bend is something that the model missed. A funnel is an error that grows."
        chart(plots.residuals(*charted), "residuals", "Residuals", words)
    if len(drawn) < len(labels):
        sample = f"{part_of(len(drawn), len(labels))} test {dataset.noun}s"
        text(f"The charts show {sample}, with all the largest errors.", muted=True)
    text(tag("b", "The largest errors"))
    cells = [
        _cell(
            dataset,
            inputs,
            row,
            tag("b", f"true: {label_text(dataset, labels[row])}"),
            f"said: {label_text(dataset, answers[row])}",
        )
        for row in worst[:ROWS_IN_A_CELL].tolist()
    ]
    _openable(cells, [choice] if choice.run else choices, 9)


def galleries(choices: list[Choice]) -> None:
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
        rows = found[page_of(len(found), SHOWN, "page")].tolist()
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
        cells.append(_cell(dataset, images, row, label, *lines))
    _openable(cells, choices, 6.6 if max(map(len, classes)) == 1 else 9)


def _cell(dataset: Dataset, inputs: np.ndarray, row: int, *captions: object) -> Html:
    face = look_of(dataset).face(dataset, inputs[row], f"Test {dataset.noun} {row + 1:,}")
    return thumbnail(face, *captions, pick=row)


def _openable(cells: list[Html], choices: list[Choice], cell_rem: float) -> None:
    """A click opens the image on the Predict page, with the visitor's own models among these."""
    if (picked := clickable(gallery(choices[0].dataset, cells, cell_rem), "openable")) is not None:
        own = [choice.id for choice in choices if choice.run]
        address.go("predict", input="Gallery", image=int(picked) + 1, also=own or None)
    if cells:
        text(OPEN_HINT, muted=True)


def _scores(counts: np.ndarray) -> list[list[str]]:
    return [list(map(percent, values.tolist())) for values in class_scores(counts)]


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
