"""Figures that others reported for the four networks, beside ours."""

import msgspec
import streamlit as st

from mlp_core.experiments.reproduce import METRIC_NAMES, REPORTED, Figure, Reproduction
from mlp_core.paths import ASSETS
from mlp_core.plots.results import original_loss_plot
from mlp_core.training.presets import make_recipe
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.markup import table, text


def show() -> None:
    stored = msgspec.json.decode(
        (ASSETS / "results" / "reproduce.json").read_bytes(), type=Reproduction
    )
    seeds = len(stored.figures[0].measured)
    text(
        "Figures that others reported for these networks, beside ours with the original recipes: "
        f"mean ± standard deviation over {seeds} seeds. These are not the shipped models, which "
        "train for longer and with augmentation."
    )
    rows = [
        (f"{f.model}: {METRIC_NAMES[f.metric]}", f.show(f.reported), f.ours, _difference(f))
        for f in stored.figures
    ]
    table(("Figure", "Reported", "Ours", "We are"), rows)
    text(
        "± 0 means that every seed got the same number of images right. "
        "The CIFAR-10 figures are from the model card nani1764/smai-mlp-model. To measure ours "
        "again: mlp-lab reproduce --seeds 3",
        muted=True,
    )
    with st.grid(2, min_column_width=340, gap="medium"):
        chart(
            original_loss_plot(stored.loss_curves),
            "original-loss",
            "The original loss plot",
            "Look for the step down where the learning rate drops to a tenth.",
        )
        with st.container():
            text(
                "No source gives a learning rate or a run length, so differences may come from "
                "these choices of ours:"
            )
            recipes = [make_recipe(dataset, name, "original") for dataset, name in REPORTED]
            table(
                ("Model", "Optimiser", "Rate", "Schedule", "Batch", "Epochs"),
                [
                    (
                        f"{r.dataset.name}/{r.architecture.model}",
                        r.optimiser,
                        r.learning_rate,
                        r.schedule,
                        r.batch_size,
                        r.epochs,
                    )
                    for r in recipes
                ],
            )


def _difference(figure: Figure) -> str:
    if figure.reported < min(figure.measured):
        return "higher in every seed"
    return "lower in every seed" if figure.reported > max(figure.measured) else "in line"
