"""Training mode against evaluation mode."""

import numpy as np
import streamlit as st

from mlp_core.analysis.normalisation import answer_in_batch, training_mode_accuracy
from mlp_core.caching import remembered
from mlp_core.data.description import Dataset
from mlp_core.plots import batchnorm as plots
from mlp_core.plots.base import POSITIVE
from mlp_core.ui.batchnorm.statistics import BATCH_SIZES
from mlp_core.ui.inputs import Input, gallery, thumbnail
from mlp_core.ui.kit.effort import ModelKey, affordable
from mlp_core.ui.kit.inspection import pool
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.predict.cards import probability_bars
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.layout import toolbar
from mlp_core.ui.widgets.markup import note, tag, text

CHARTED_SIZES = BATCH_SIZES[:6]
PICTURES_SHOWN, ROWS_SHOWN = 8, 3


def modes(choice: Choice, chosen: Input) -> None:
    model, colour = choice.model, choice.style.colour
    classes, (images, labels) = model.dataset.classes, pool(model.dataset)
    with toolbar():
        sizes = [1, *(size for size in CHARTED_SIZES if size <= len(labels))]
        size = controls.steps("Batch size", "batch", sizes, min(32, sizes[-1]), width=230)
        kinds = {c: f"all of class {classes[c]}" for c in np.unique(labels).tolist()}
        wanted = controls.select(
            "Batch-mates", "mates", {-1: "mixed classes"} | kinds, -1, width=220
        )
        text(
            "In training mode BatchNorm uses the batch's own statistics, so an answer depends on "
            "the other examples in the batch. In evaluation mode it uses the running ones."
        )
    mates = images[(labels == wanted) | (wanted < 0)][::-1][: size - 1]
    with st.grid(2, min_column_width=340, gap="medium"):
        with st.container():
            with st.grid(2, min_column_width=140):
                alone = model.predict_proba(chosen.values[None])[0]
                _answer("Evaluation mode", classes, alone, colour)
                if size > 1:
                    among = answer_in_batch(model, chosen.values, mates)
                    _answer("Training mode", classes, among, POSITIVE)
            _show_mates(model.dataset, mates, size)
        count = affordable(len(labels), model)
        with st.container():
            with st.spinner("Trying every batch size"):
                curves, evaluation = _mode_accuracies(ModelKey.of(choice), count)
            chart(
                plots.accuracy_by_batch_size(curves, evaluation, size, colour),
                "modes",
                f"Accuracy on {count:,} test {model.dataset.noun}s, in batches of {size}",
                "Mixed batches approach evaluation mode as they grow. In a batch of one class, "
                "subtracting the mean subtracts the very thing that marks the class.",
            )


def _answer(title: str, classes: tuple[str, ...], p: np.ndarray, colour: str) -> None:
    heading = tag("b", f"{title}: {classes[p.argmax()]}")
    st.html(tag("div", heading, probability_bars(classes, p, colour)))


def _show_mates(dataset: Dataset, mates: np.ndarray, size: int) -> None:
    if size == 1:
        note(
            "Training mode has no answer for a batch of one. The input is its own mean, so "
            "x − mean is 0 whatever it shows, and its variance is 0 / 0. That is why BatchNorm "
            "keeps running statistics for single inputs."
        )
        return
    shown = mates[: ROWS_SHOWN if dataset.noun == "row" else PICTURES_SHOWN]
    words = f"Your input shares its batch with {len(mates)} more"
    words += ", as that class has no others here" * (len(mates) < size - 1)
    text(
        words, f". These are {len(shown)} of them." if len(shown) < len(mates) else ":", muted=True
    )
    st.html(gallery(dataset, (thumbnail(dataset, mate) for mate in shown)))


@remembered
def _mode_accuracies(key: ModelKey, count: int) -> tuple[dict[str, dict[int, float]], float]:
    model, curves = key.model, {}
    images = pool(model.dataset).take(slice(count))
    for name, one_class in ("mixed", False), ("one class", True):
        scores = {n: training_mode_accuracy(model, images, n, one_class) for n in CHARTED_SIZES}
        curves[name] = {size: score for size, score in scores.items() if score is not None}
    return curves, model.accuracy(*images)
