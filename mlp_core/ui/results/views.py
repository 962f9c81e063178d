"""The tabs of the Results page, from the files in assets/results."""

import msgspec
import streamlit as st

from mlp_core.data.sources.shipped import CAPTIONS, SHIPPED
from mlp_core.experiments.label_noise import SHARES, Trial
from mlp_core.experiments.reproduce import METRIC_NAMES, REPORTED, Figure, Reproduction
from mlp_core.paths import ASSETS
from mlp_core.plots.results import noise_figure, noise_values, original_loss_plot
from mlp_core.training.presets import make_recipe
from mlp_core.ui.kit import address, controls
from mlp_core.ui.kit.components import chart
from mlp_core.ui.kit.markup import note, table, text

NOISE_CHARTS = {
    "train_accuracy": (
        "Training accuracy",
        "On the labels it was shown. Staying high as p grows means learning noise by heart.",
    ),
    "last_test_accuracy": (
        "Test accuracy at the end",
        "What is left after training for too long on wrong labels.",
    ),
    "best_test_accuracy": (
        "Test accuracy at the best epoch",
        "With early stopping: the epoch is chosen on clean validation labels.",
    ),
}


def reference() -> None:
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


def label_noise() -> None:
    labels = {name: CAPTIONS[dataset] for name, dataset in SHIPPED.items()}
    name = controls.segments(
        "Data set", "dataset", labels, address.FIRST_DATASET, label_visibility="collapsed"
    )
    stored = msgspec.json.decode(
        (ASSETS / "results" / "label-noise.json").read_bytes(), type=list[Trial]
    )
    trials = [trial for trial in stored if trial.recipe["dataset"] == name]
    recipe, seeds = trials[0].recipe, len({trial.recipe["seed"] for trial in trials})
    text(
        "The IOC-NN paper claims that convex networks overfit less and tolerate wrong labels. "
        f"Here ioc-nn and the same network without the constraint train for {recipe['epochs']} "
        f"epochs on {recipe['train_size']:,} images, with a share p of the labels drawn at random. "
        f"Bars are the standard deviation over {seeds} seeds."
    )
    leads = {}
    with st.grid(3, min_column_width=300):
        for metric, (title, look_for) in NOISE_CHARTS.items():
            chart(noise_figure(trials, metric), metric, title, look_for)
            lead = 100 * (noise_values(trials, metric, True) - noise_values(trials, metric, False))
            leads[title] = lead.mean(axis=1)
    table(
        ("ioc-nn less its twin, in points", *(f"p = {p:g}" for p in SHARES)),
        [(title, *(f"{x:+z.1f}" for x in lead)) for title, lead in leads.items()],
    )
    _, end, best = (lead[1:-1].mean() for lead in leads.values())
    note(
        f"Averaged over p = 0.2 to 0.8, the constraint changes test accuracy by {end:+.1f} points "
        f"at the end of training, and by {best:+.1f} at the best epoch. That is one small network "
        "and one recipe, and promises nothing about others."
    )


def _difference(figure: Figure) -> str:
    if figure.reported < min(figure.measured):
        return "higher in every seed"
    return "lower in every seed" if figure.reported > max(figure.measured) else "in line"
