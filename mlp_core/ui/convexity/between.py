"""Logits on the straight way from one input to another, against their chords."""

import numpy as np
import streamlit as st

from mlp_core.analysis.convexity import along_segment, blend
from mlp_core.data.datasets import examples
from mlp_core.data.description import Dataset
from mlp_core.data.kinds.table import input_names
from mlp_core.errors import LabError
from mlp_core.plots import convexity as plots
from mlp_core.plots.base import Style
from mlp_core.ui.inputs import Input, gallery, label_text, thumbnail
from mlp_core.ui.inputs.current import current_input
from mlp_core.ui.inputs.picking import example
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.layout import narrow_and_wide
from mlp_core.ui.widgets.markup import Html, tag

HALF_A_COLUMN = 130
INPUTS_SHOWN = 7
VERDICTS = {  # by whether all logits are shown, and whether one is above its chord
    (False, False): "It stays on or below the chord that joins its ends.",
    (False, True): "It rises above the chord that joins its ends, so it is not convex.",
    (True, False): "None rises above 0, which is its chord.",
    (True, True): "What rises above 0 is above its chord, and so not convex.",
}


def between(choices: list[Choice]) -> None:
    dataset, classes = choices[0].dataset, choices[0].model.dataset.classes
    if choices[-1].dataset.classes != classes:
        raise LabError("These two models were trained with different classes. Choose another.")
    given, count = current_input(dataset), len(examples(dataset).labels)
    first = given.values
    left, right = narrow_and_wide()
    with left:
        above = st.container() if _is_pictured(dataset) else None  # a table is too tall for there
        t = controls.slider("Blend t", "t", (0.0, 1.0, 0.02), 0.5)
        with (row := st.container(horizontal=True)):
            name, span = f"Second: test {dataset.noun}", (1, count, 1)
            index = controls.number(name, "second", span, min(2, count), width=HALF_A_COLUMN)
        every = bool(classes) and controls.toggle("All logits at once", "all")
    second = example(dataset, index - 1).values
    segments = [along_segment(choice.model, first, second) for choice in choices]
    label = int(segments[-1].excess.max(axis=0).argmax())
    if classes:
        why = "It starts at the class whose logit rises furthest above its chord."
        look = {"width": HALF_A_COLUMN, "help": why, "disabled": every}
        with row:
            label = controls.select("Logit of", "logit", dict(enumerate(classes)), label, **look)
    (above or left).html(_inputs(dataset, given, second, t))
    with right, st.grid(2, min_column_width=300):
        for side, (choice, segment) in enumerate(zip(choices, segments, strict=True)):
            outputs = choice.model.unchecked_logits(blend(first, second, t)[None])[0]
            said = label_text(dataset, choice.model.task.answers(outputs))
            if every:
                figure = plots.height_above_chords(segment, classes, t)
                title = "all logits, less their chords"
            else:
                style = Style("logit" if classes else "answer", choice.style.colour)
                figure = plots.logit_and_chord(segment, label, t, style, dataset.label_unit)
                title = f"the logit of {classes[label]}" if classes else "the answer"
            rises = (segment.excess if every else segment.excess[:, label]).max() > 0
            look_for = f"{VERDICTS[every, bool(rises)]} For the blend, this network answers {said}."
            chart(figure, f"chord-{side}", f"{choice.style.name}: {title}", look_for)


def _is_pictured(dataset: Dataset) -> bool:
    """Whether a blend is itself an example. That of two points' x² is not the square of its x."""
    return dataset.noun == "image" or bool(dataset.cloud and dataset.in_size <= 2)


def _inputs(dataset: Dataset, first: Input, second: np.ndarray, t: float) -> Html:
    three = {
        "first": first.values,
        f"t = {t:.2f}": blend(first.values, second, t),
        "second": second,
    }
    words = f"The first is {first.origin}."
    if _is_pictured(dataset):
        cells = (thumbnail(dataset, values, name) for name, values in three.items())
        return tag("div", gallery(dataset, cells, 5.8), tag("div.lab-muted", words))
    names, differ = input_names(dataset), np.flatnonzero(first.values != second)
    rows = [tag("tr", *(tag("th", heading) for heading in ("", *three)))]
    for i in differ[:INPUTS_SHOWN].tolist():
        numbers = (tag("td", f"{values[i]:.4g}") for values in three.values())
        rows.append(tag("tr", tag("th", names[i], title=names[i]), *numbers))
    if len(rows) <= len(names):
        words += f" The two differ in {len(differ):,} of {len(names):,} inputs."
    if dataset.cloud:
        words += " Each input is blended by itself, so the blend is no point of the plane."
    return tag("div.lab-blend", tag("table.lab-table", *rows), tag("p.lab-muted", words))
