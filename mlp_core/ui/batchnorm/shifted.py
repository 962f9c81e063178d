"""What a change of light does to the running statistics."""

import numpy as np
import streamlit as st

from mlp_core.analysis.normalisation import (
    norm_statistics,
    reestimate,
)
from mlp_core.analysis.perturb import add_noise, relight
from mlp_core.numbers import percent
from mlp_core.plots import batchnorm as plots
from mlp_core.plots.base import GREY, NEGATIVE, POSITIVE
from mlp_core.ui.inputs import Input, gallery, thumbnail
from mlp_core.ui.kit import controls
from mlp_core.ui.kit.components import chart
from mlp_core.ui.kit.inspection import pool
from mlp_core.ui.kit.layout import narrow_and_wide
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.markup import note, text, tiles

FEWEST_TO_REESTIMATE = 50


def shifted(choice: Choice, chosen: Input) -> None:
    model = choice.model
    if not model.dataset.is_pictures:
        note(
            "This view changes the light in pictures, so it has no meaning for "
            f"{model.dataset.noun}s."
        )
        return
    images, labels = pool(model.dataset)
    half = max(2, len(labels) // 2)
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
        enough = half >= FEWEST_TO_REESTIMATE
        repair = enough & controls.toggle(
            "Re-estimate the statistics",
            "reestimate",
            help="On a copy of the model, from other shifted images, without their labels.",
            disabled=not enough,
        )
        if not enough:
            text(
                f"Statistics from {half} images would be too rough to help. Re-estimating needs "
                f"{2 * FEWEST_TO_REESTIMATE} test images.",
                muted=True,
            )

    def shift(pixels: np.ndarray) -> np.ndarray:
        return add_noise(relight(pixels, brightness, contrast, invert), noise)

    changed, own = shift(images), shift(chosen.values[None])
    cases = {"As they were": (model, images, chosen.values[None]), "Shifted": (model, changed, own)}
    if repair:
        cases["Re-estimated"] = reestimate(model, changed[half:]), changed, own
    measured = {name: norm_statistics(m, x[:half]) for name, (m, x, _) in cases.items()}
    scores = {
        name: (m.unchecked_logits(x[:half]).argmax(axis=1) == labels[:half]).mean()
        for name, (m, x, _) in cases.items()
    }
    effect = "The gap grows with the shift."
    if repair:
        gain = 100 * (scores["Re-estimated"] - scores["Shifted"])
        effect = f"Re-estimating closes the gap, and here changes accuracy by {gain:+z.1f} points."
    with right:
        st.html(tiles({f"{name}: accuracy": percent(score) for name, score in scores.items()}))
        cells = (
            thumbnail(
                m.dataset,
                one[0],
                name,
                f"says {m.dataset.classes[m.unchecked_logits(one).argmax()]}",
            )
            for name, (m, _, one) in cases.items()
        )
        st.html(gallery(model.dataset, cells, 6))
        with st.grid(2, min_column_width=300):
            chart(
                plots.running_against_batch(list(measured.values())[-1], "mean"),
                "shifted-means",
                f"Means on {half} shifted test images",
                "The further the dots leave the diagonal, the more wrongly the units are centred.",
            )
            chart(
                plots.gaps(measured, (GREY, POSITIVE, NEGATIVE)),
                "shifted-gaps",
                "Gap between batch and running mean",
                f"{effect} Try inversion and noise too.",
            )
