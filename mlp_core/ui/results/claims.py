"""The IOC-NN paper's claims, and how each fell."""

import streamlit as st

from mlp_core.data.description import Dataset
from mlp_core.data.sources.shipped import MNIST, SHIPPED
from mlp_core.experiments import paper
from mlp_core.experiments.paper import CLAIMS, Claim
from mlp_core.experiments.search.measures import MEASURES
from mlp_core.experiments.search.plan import grid
from mlp_core.models.architecture import NETWORKS
from mlp_core.models.tasks import METRICS
from mlp_core.plots.search import Plotted, Result, line_figure
from mlp_core.ui.train.search_form import link_to_search
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.markup import Html, table, tag, text

ACCURACY = METRICS["accuracy"]


def show() -> None:
    text(
        "What the IOC-NN paper claims for a convex network against its free twin, and for experts. "
        "Rows that ask a question are our own. Figures are the mean ± standard deviation of "
        f"{paper.SEEDS} seeds, and a lead within that spread is unclear."
    )
    datasets = SHIPPED.values()
    head = "The claim for a convex network", *(each.title for each in datasets)
    table(head, list(map(_row, CLAIMS.values())))
    labels = {key: claim.says for key, claim in CLAIMS.items()}
    claim = CLAIMS[controls.select("Charts of", "claim", labels, next(iter(CLAIMS)), width=420)]
    with st.grid(2, min_column_width=340, gap="medium"):
        for dataset in datasets:
            with st.container(gap="xsmall"):
                _chart(claim, dataset)
    text(_method(), muted=True)


def _row(claim: Claim) -> list[Html]:
    findings = (_finding(claim, dataset) for dataset in SHIPPED.values())
    return [_with_small_print(claim.says, _measure(claim)), *findings]


def _measure(claim: Claim) -> str:
    return MEASURES[claim.measure].title(ACCURACY)


def _finding(claim: Claim, dataset: Dataset) -> Html:
    verdict, own, rival = paper.put_to_the_test(claim, dataset)
    first, second = (each.show(ACCURACY).replace(" ", "\N{NBSP}") for each in (own, rival))
    return _with_small_print(tag("b", verdict.capitalize()), f"{first} against {second}")


def _with_small_print(words: object, small: str) -> Html:
    return tag("div", words, tag("div.lab-muted", small))


def _chart(claim: Claim, dataset: Dataset) -> None:
    plan, measure = paper.plans(dataset)[claim.search], MEASURES[claim.measure]
    found = [
        Result(settings, paper.stored(dataset, claim.search, claim.measure, settings))
        for settings in grid(plan.varied)
    ]
    guessed = None if measure.part == "gap" else 1 / len(dataset.classes)
    shown = Plotted(plan.varied, found, measure.axis(ACCURACY), ACCURACY, guessed)
    chart(line_figure(shown, *shown.names), f"claim-{dataset.name}", dataset.title, _measure(claim))
    query = link_to_search(plan) | {"plot": claim.measure}
    label, icon = f"Run this search on {dataset.title}", ":material/play_circle:"
    st.page_link("pages/train.py", label=label, icon=icon, query_params=query)


def _method() -> str:
    plans, ours = paper.plans(MNIST), NETWORKS["ioc-nn"]
    twins, noise = plans["twins"].basis, plans["noise"].basis
    net = twins.architecture
    return (
        f"These networks have {net.depth} layers of {net.width} units with BatchNorm, as a "
        f"replication reports of the paper. Our ioc-nn is far smaller: one layer of {ours['width']}"
        f", without BatchNorm. The first two rows train on all images for {twins.epochs} epochs. "
        f"The others train on {noise.train_size:,}, with random labels for {noise.epochs} epochs. "
        "The convex twin learns more slowly, which alone narrows its gap, so longer training may "
        "fall otherwise."
    )
