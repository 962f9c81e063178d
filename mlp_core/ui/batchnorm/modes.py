"""Training mode against evaluation mode."""

import numpy as np
import streamlit as st

from mlp_core.analysis.normalisation import outputs_in_batch, training_mode_score
from mlp_core.caching import remembered
from mlp_core.data.description import Dataset
from mlp_core.models.tasks import METRICS, softmax
from mlp_core.plots import batchnorm as plots
from mlp_core.plots.base import POSITIVE
from mlp_core.ui.batchnorm.statistics import BATCH_SIZES
from mlp_core.ui.inputs import Input, gallery, label_text, thumbnail
from mlp_core.ui.kit.inspection import affordable, sample
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.predict.cards import probability_bars
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.layout import toolbar
from mlp_core.ui.widgets.markup import note, tag, text, tiles

CHARTED_SIZES = BATCH_SIZES[:6]
PICTURES_SHOWN, ROWS_SHOWN = 8, 3
MIXED, LOWEST, HIGHEST = -1, 0, 1


def modes(choice: Choice, chosen: Input) -> None:
    model, colour = choice.model, choice.style.colour
    dataset, metric = model.dataset, METRICS[model.task.metric]
    labels = sample(dataset).labels
    with toolbar():
        sizes = [1, *(size for size in CHARTED_SIZES if size <= len(labels))]
        size = controls.steps("Batch size", "batch", sizes, min(32, sizes[-1]), width=230)
        wanted = controls.select("Batch-mates", "mates", _kinds(dataset), MIXED, width=220)
        text(
            "In training mode BatchNorm uses the batch's own statistics, so an answer depends on "
            "the other examples in the batch. In evaluation mode it uses the running ones."
        )
    mates = _mates(dataset, wanted)[: size - 1]
    with st.grid(2, min_column_width=340, gap="medium"):
        with st.container():
            with st.grid(2, min_column_width=140):
                alone = model.logits(chosen.values[None])[0]
                _answer("Evaluation mode", dataset, alone, colour)
                if size > 1:
                    among = outputs_in_batch(model, chosen.values, mates)
                    _answer("Training mode", dataset, among, POSITIVE)
            _show_mates(dataset, mates, size)
        count = affordable(len(labels), model)
        with st.container():
            with st.spinner("Trying every batch size"):
                curves, evaluation = _mode_scores(choice, count)
            chart(
                plots.score_by_batch_size(curves, evaluation, metric, size, colour),
                "modes",
                f"The score on {count:,} test {dataset.noun}s, in batches of {size}",
                "Mixed batches approach evaluation mode as they grow. In a batch of "
                f"{_alike(dataset)}, subtracting the mean subtracts what marks its label.",
            )


def _alike(dataset: Dataset) -> str:
    return "one class" if dataset.classes else "like amounts"


def _kinds(dataset: Dataset) -> dict[int, str]:
    if not dataset.classes:
        return {
            MIXED: "mixed amounts",
            LOWEST: "the lowest amounts",
            HIGHEST: "the highest amounts",
        }
    present = np.unique(sample(dataset).labels).tolist()
    return {MIXED: "mixed classes"} | {c: f"all of class {dataset.classes[c]}" for c in present}


def _mates(dataset: Dataset, kind: int) -> np.ndarray:
    inputs, labels = sample(dataset)
    if dataset.classes or kind == MIXED:
        return np.asarray(inputs[(labels == kind) | (kind == MIXED)][::-1])
    return inputs[np.argsort(labels if kind == LOWEST else -labels)]


def _answer(title: str, dataset: Dataset, outputs: np.ndarray, colour: str) -> None:
    if not dataset.classes:
        st.html(tiles({title: label_text(dataset, outputs[0])}))
        return
    heading, p = tag("b", f"{title}: {dataset.classes[outputs.argmax()]}"), softmax(outputs)
    st.html(tag("div", heading, probability_bars(dataset.classes, p, colour)))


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
def _mode_scores(choice: Choice, count: int) -> tuple[dict[str, dict[int, float]], float]:
    model, curves = choice.model, {}
    images = sample(model.dataset).take(slice(count))
    for name, alike in ("mixed", False), (_alike(model.dataset), True):
        scores = {n: training_mode_score(model, images, n, alike) for n in CHARTED_SIZES}
        curves[name] = {size: score for size, score in scores.items() if score is not None}
    return curves, model.score(*images).value
