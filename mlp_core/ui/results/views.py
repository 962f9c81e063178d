"""The tabs of the Results page, from the files in assets/results."""

from operator import sub
from statistics import fmean

import msgspec
import streamlit as st

from mlp_core.experiments.label_noise import Trial, file_name, over_seeds, sweeps
from mlp_core.experiments.reproduce import METRIC_NAMES, REPORTED, Figure, Reproduction
from mlp_core.experiments.search.plan import grid
from mlp_core.models.tasks import METRICS
from mlp_core.numbers import percent
from mlp_core.paths import ASSETS
from mlp_core.plots.results import original_loss_plot
from mlp_core.plots.search import Plotted, Result, line_figure
from mlp_core.training.presets import make_recipe
from mlp_core.training.recipe import Recipe
from mlp_core.ui.train.search_form import link_to_search
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.layout import toolbar
from mlp_core.ui.widgets.markup import note, table, text

NOISE_CHARTS = {
    "train_accuracy": (
        "Training accuracy",
        "On the labels it was shown. High means learned by heart.",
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
    offered = {
        f"{plan.basis.dataset.name}{'-wide' * wide}": (plan, wide)
        for wide in (True, False)
        for plan in sweeps(wide)
    }
    labels = {key: _sweep_label(plan.basis) for key, (plan, _) in offered.items()}
    with toolbar():
        hidden = {"label_visibility": "collapsed"}
        plan, wide = offered[
            controls.segments("Sweep", "sweep", labels, next(iter(labels)), **hidden)
        ]
        query = link_to_search(plan) | {"plot": "last_train_score"}
        st.page_link("pages/train.py", label="Run this search yourself", query_params=query)
    stored = msgspec.json.decode(
        (ASSETS / "results" / file_name(wide)).read_bytes(), type=list[Trial]
    )
    recipe = plan.basis
    trials = [trial for trial in stored if trial.recipe["dataset"] == recipe.dataset.name]
    shares = plan.varied["label_noise"]

    def twins(measure: str, share: float) -> list[float]:
        each = ({"convex": convex, "label_noise": share} for convex in (True, False))
        return [over_seeds(trials, measure, settings).mean for settings in each]

    leads = {
        title: [100 * sub(*twins(measure, share)) for share in shares]
        for measure, (title, _) in NOISE_CHARTS.items()
    }
    _, end, best = (fmean(lead[1:-1]) for lead in leads.values())
    convex, free = twins("train_accuracy", shares[-1])
    note(
        "The IOC-NN paper claims that convex networks overfit less and tolerate wrong labels. "
        f"With every label random, the free twin learns {percent(free, 0)} of them by heart and "
        f"the convex one {percent(convex, 0)}. With {shares[1]:.0%} to {shares[-2]:.0%} random, "
        f"the constraint changes test accuracy by {end:+.1f} points at the end of training, and by "
        f"{best:+.1f} at the best epoch."
    )
    with st.grid(3, min_column_width=300):
        for measure, (title, look_for) in NOISE_CHARTS.items():
            found = [Result(each, over_seeds(trials, measure, each)) for each in grid(plan.varied)]
            guessed = 1 / len(recipe.dataset.classes)
            shown = Plotted(plan.varied, found, "accuracy", METRICS["accuracy"], guessed)
            chart(line_figure(shown, *shown.names), measure, title, look_for)
    table(
        ("Convex less free, in points", *(f"{p:.0%} random" for p in shares)),
        [(title, *(f"{x:+z.1f}" for x in lead)) for title, lead in leads.items()],
    )
    text(
        f"Both train for {recipe.epochs} epochs on {recipe.train_size:,} images. Bands are the "
        f"standard deviation over {plan.seeds} seeds, and the baseline is a guess at random. "
        "One recipe promises nothing about others.",
        muted=True,
    )


def _sweep_label(recipe: Recipe) -> str:
    network = recipe.architecture
    return f"{recipe.dataset.title}, {network.depth} × {network.width} units"


def _difference(figure: Figure) -> str:
    if figure.reported < min(figure.measured):
        return "higher in every seed"
    return "lower in every seed" if figure.reported > max(figure.measured) else "in line"
