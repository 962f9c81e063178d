"""What a change of light does to the running statistics."""

from typing import NamedTuple

import numpy as np
import streamlit as st

from mlp_core.analysis.layers import trace
from mlp_core.analysis.normalisation import NormStatistics, norm_statistics, reestimate
from mlp_core.analysis.perturb import add_noise, relight
from mlp_core.models.model import Model
from mlp_core.models.tasks import METRICS, Metric
from mlp_core.plots import batchnorm as plots
from mlp_core.plots.base import GREY, NEGATIVE, POSITIVE
from mlp_core.ui.batchnorm.statistics import as_dots
from mlp_core.ui.inputs import Input, label_text
from mlp_core.ui.kit.inspection import affordable, sample
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.layout import narrow_and_wide
from mlp_core.ui.widgets.markup import Html, note, tag, text
from mlp_core.ui.widgets.pictures import picture

FEWEST_TO_REESTIMATE = 50


class _Case(NamedTuple):
    layers: list[NormStatistics]
    score: float
    own: np.ndarray  # the visitor's input, in this light
    answer: str


def shifted(choice: Choice, chosen: Input) -> None:
    model = choice.model
    if not model.dataset.is_pictures:
        noun = "feature" if model.dataset.kind == "features" else model.dataset.noun
        note(f"This view changes the light in pictures, so it has no meaning for {noun}s.")
        return
    (images, labels), metric = sample(model.dataset), METRICS[model.task.metric]
    half = affordable(max(2, len(labels) // 2), model, passes=3)
    left, right = narrow_and_wide()
    with left:
        text(
            "The running statistics describe the training images. Change the light, and they are "
            "out of date."
        )
        brightness = controls.slider("Brightness", "brightness", (-120, 120, 10), 0)
        contrast = controls.slider("Contrast", "contrast", (0.1, 2.0, 0.1), 0.5)
        noise = controls.slider("Noise", "noise", (0, 120, 10), 0)
        invert = controls.toggle("Invert", "invert")
        repair = _wants_repair(half)

    def shift(pixels: np.ndarray) -> np.ndarray:
        return add_noise(relight(pixels, brightness, contrast, invert), noise)

    changed, own = shift(images[: 2 * half]), shift(chosen.values[None])[0]
    cases = {
        "As they were": _measure(model, images[:half], labels[:half], chosen.values),
        "Shifted": _measure(model, changed[:half], labels[:half], own),
    }
    effect = "The gap grows with the shift. Try inversion and noise too."
    if repair:
        mended = _measure(reestimate(model, changed[half:]), changed[:half], labels[:half], own)
        cases["Re-estimated"], gain = mended, mended.score - cases["Shifted"].score
        by = f"{100 * gain:+z.1f} points" if metric.is_share else f"{gain:+z.2f}"
        effect = f"Re-estimating closes the gap, and here changes {metric.title} by {by}."
    dots, which = as_dots(list(cases.values())[-1].layers)
    with right:
        st.html(tag("div.lab-tiles.lab-cases", *(_tile(*case, metric) for case in cases.items())))
        with st.grid(2, min_column_width=300):
            chart(
                plots.running_against_batch(dots, "mean", height=270),
                "shifted-means",
                f"Means on {half} shifted test images",
                f"Off the diagonal, a unit is wrongly centred. {which}",
            )
            layers = {name: case.layers for name, case in cases.items()}
            chart(
                plots.gaps(layers, (GREY, POSITIVE, NEGATIVE)),
                "shifted-gaps",
                "Gap between batch and running mean",
                effect,
            )


def _wants_repair(images: int) -> bool:
    enough = images >= FEWEST_TO_REESTIMATE
    wanted = controls.toggle(
        "Re-estimate the statistics",
        "reestimate",
        help="On a copy of the model, from other shifted images, without their labels.",
        disabled=not enough,
    )
    if not enough:
        text(f"That needs {2 * FEWEST_TO_REESTIMATE} test images.", muted=True)
    return enough and wanted


def _measure(model: Model, images: np.ndarray, labels: np.ndarray, own: np.ndarray) -> _Case:
    blocks = trace(model, images)
    score = model.task.score(blocks[-1].output, labels).value
    answer = label_text(model.dataset, model.task.answers(model.unchecked_logits(own[None])[0]))
    return _Case(norm_statistics(model, blocks), score, own, answer)


def _tile(name: str, case: _Case, metric: Metric) -> Html:
    words = tag(
        "p",
        tag("span.lab-muted", f"{name}: {metric.title}"),
        tag("b", metric.show(case.score)),
        tag("span.lab-muted", f"Yours is read as {case.answer}"),
    )
    return tag("div.lab-row", picture(case.own, f"Your input: {name.lower()}", 60), words)
