"""Logits on the straight way from one input to another, against their chords."""

import numpy as np
import streamlit as st

from mlp_core.analysis.convexity import along_segment, blend
from mlp_core.data.datasets import examples
from mlp_core.data.description import Dataset
from mlp_core.errors import LabError
from mlp_core.plots import convexity as plots
from mlp_core.ui.inputs import gallery, thumbnail
from mlp_core.ui.inputs.current import current_input
from mlp_core.ui.inputs.picking import example
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.layout import narrow_and_wide
from mlp_core.ui.widgets.markup import Html

HALF_A_COLUMN = 130


def between(choices: list[Choice]) -> None:
    dataset, classes = choices[0].dataset, choices[0].model.dataset.classes
    if choices[-1].dataset.classes != classes:
        raise LabError("These two models were trained with different classes. Choose another.")
    first, count = current_input(dataset).values, len(examples(dataset).labels)
    left, right = narrow_and_wide()
    with left:
        above = st.container() if dataset.noun != "row" else None  # rows are too tall for there
        t = controls.slider("Blend t", "t", (0.0, 1.0, 0.02), 0.5)
        with (row := st.container(horizontal=True)):
            name, span = f"Second: test {dataset.noun}", (1, count, 1)
            index = controls.number(name, "second", span, min(2, count), width=HALF_A_COLUMN)
        every = controls.toggle("All logits at once", "all")
    second = example(dataset, index - 1).values
    segments = [along_segment(choice.model, first, second) for choice in choices]
    with row:
        most_bent = int(segments[-1].excess.max(axis=0).argmax())
        why = "It starts at the class whose logit rises furthest above its chord."
        look = {"width": HALF_A_COLUMN, "help": why, "disabled": every}
        label = controls.select("Logit of", "logit", dict(enumerate(classes)), most_bent, **look)
    (above or left).html(_inputs(dataset, first, second, t))
    with right, st.grid(2, min_column_width=300):
        for side, (choice, segment) in enumerate(zip(choices, segments, strict=True)):
            said = classes[choice.model.unchecked_logits(blend(first, second, t)[None]).argmax()]
            if every:
                figure = plots.height_above_chords(segment, classes, t)
                title = "all logits, less their chords"
                look_for = "Anything above 0 proves that the network is not convex."
            else:
                figure = plots.logit_and_chord(segment, label, t, choice.style.colour)
                title = f"the logit of {classes[label]}"
                look_for = "The chord joins its two ends, and a convex logit never rises above it."
            look_for += f" For the blend, this network answers {said}."
            chart(figure, f"chord-{side}", f"{choice.style.name}: {title}", look_for)


def _inputs(dataset: Dataset, first: np.ndarray, second: np.ndarray, t: float) -> Html:
    cells = (
        thumbnail(dataset, first, "your input"),
        thumbnail(dataset, blend(first, second, t), f"t = {t:.2f}"),
        thumbnail(dataset, second, "second"),
    )
    return gallery(dataset, cells, 5.8)
