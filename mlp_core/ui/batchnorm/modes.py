"""Training mode against evaluation mode."""

from functools import lru_cache

import numpy as np
import streamlit as st

from mlp_core.analysis.normalisation import (
    answer_in_batch,
    training_mode_accuracy,
)
from mlp_core.models.model import Model
from mlp_core.numbers import percent
from mlp_core.plots import batchnorm as plots
from mlp_core.plots.base import POSITIVE
from mlp_core.ui.batchnorm.statistics import BATCH_SIZES
from mlp_core.ui.inputs import Input, gallery, thumbnail
from mlp_core.ui.kit import controls
from mlp_core.ui.kit.components import chart
from mlp_core.ui.kit.inspection import pool
from mlp_core.ui.kit.layout import toolbar
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.markup import note, tag, text, tiles
from mlp_core.ui.predict.cards import probability_bars


def modes(choice: Choice, chosen: Input) -> None:
    model, colour = choice.model, choice.style.colour
    classes, (images, labels) = model.dataset.classes, pool(model.dataset)
    text(
        "In training mode BatchNorm uses the batch's own statistics, so an answer depends on the "
        "other examples in the batch. In evaluation mode it uses the running ones, and does not."
    )
    curves, evaluation = _mode_accuracies(model, len(labels))
    with toolbar():
        sizes = [1, *curves["mixed batches"]]
        size = controls.steps("Batch size", "batch", sizes, min(32, sizes[-1]), width=300)
        kinds = {c: f"all of class {classes[c]}" for c in np.unique(labels).tolist()}
        wanted = controls.select(
            "Batch-mates", "mates", {-1: "mixed classes"} | kinds, -1, width=220
        )
    mates = images[(labels == wanted) | (wanted < 0)][::-1][: size - 1]
    with st.grid(2, min_column_width=340, gap="medium"):
        with st.container():
            with st.grid(2, min_column_width=140):
                _answer(
                    "Evaluation mode", classes, model.probabilities(chosen.values[None])[0], colour
                )
                if size > 1:
                    _answer(
                        "Training mode",
                        classes,
                        answer_in_batch(model, chosen.values, mates),
                        POSITIVE,
                    )
            if size == 1:
                note(
                    "Training mode has no answer for a batch of one. The input is its own mean, "
                    "so x − mean is 0 whatever it shows, and its variance is 0 / 0. That is why "
                    "BatchNorm keeps running statistics for single inputs."
                )
            else:
                shown = 8 if model.dataset.is_pictures else 3
                scarce = " There are no more of that class here." if len(mates) < size - 1 else ""
                text(
                    f"Your input shares its batch with {len(mates)} like these.{scarce}", muted=True
                )
                st.html(
                    gallery(
                        model.dataset, (thumbnail(model.dataset, mate) for mate in mates[:shown])
                    )
                )
            accuracies = {
                name.capitalize(): percent(curve.get(size)) for name, curve in curves.items()
            }
            st.html(tiles({"Evaluation mode": percent(evaluation)} | accuracies))
        chart(
            plots.accuracy_by_batch_size(curves, evaluation, size, colour),
            "modes",
            f"Accuracy on {len(labels):,} test {model.dataset.noun}s",
            "Mixed batches approach evaluation mode as they grow. In a batch of one class, "
            "subtracting the mean subtracts the very thing that marks the class.",
        )


def _answer(title: str, classes: tuple[str, ...], p: np.ndarray, colour: str) -> None:
    st.html(
        tag(
            "div", tag("b", f"{title}: {classes[p.argmax()]}"), probability_bars(classes, p, colour)
        )
    )


@lru_cache(maxsize=8)
def _mode_accuracies(model: Model, pool_size: int) -> tuple[dict[str, dict[int, float]], float]:
    """`pool_size` is for the cache: the pool grows when CIFAR-10 is downloaded."""
    images = pool(model.dataset)
    curves = {}
    for name, one_class in ("mixed batches", False), ("batches of one class", True):
        scores = {
            size: training_mode_accuracy(model, images, size, one_class) for size in BATCH_SIZES[:6]
        }
        curves[name] = {size: score for size, score in scores.items() if score is not None}
    return curves, model.accuracy(*images)
