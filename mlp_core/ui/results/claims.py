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
        "The IOC-NN paper makes claims for a convex network, against its free twin and in "
        "ensembles. Each row tests one: mean ± standard deviation over "
        f"{paper.SEEDS} seeds. A lead within the seeds' spread is unclear."
    )
    datasets = SHIPPED.values()
    table(
        ("The claim for a convex network", "Measured by", *(each.title for each in datasets)),
        [
            (claim.says, _measure(claim), *(_finding(claim, each) for each in datasets))
            for claim in CLAIMS.values()
        ],
    )
    labels = {key: claim.says for key, claim in CLAIMS.items()}
    claim = CLAIMS[controls.select("Charts of", "claim", labels, next(iter(CLAIMS)), width=420)]
    with st.grid(2, min_column_width=340, gap="medium"):
        for dataset in datasets:
            with st.container(gap="xsmall"):
                _chart(claim, dataset)
    text(_method(), muted=True)


def _measure(claim: Claim) -> str:
    return MEASURES[claim.measure].title(ACCURACY)


def _finding(claim: Claim, dataset: Dataset) -> Html:
    verdict, own, rival = paper.put_to_the_test(claim, dataset)
    values = f" {own.show(ACCURACY)} against {rival.show(ACCURACY)}"
    return tag("span", tag("b", f"{verdict.capitalize()}:"), values)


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
    st.page_link("pages/train.py", label=f"Run this search on {dataset.title}", query_params=query)


def _method() -> str:
    plans, ours = paper.plans(MNIST), NETWORKS["ioc-nn"]
    twins, noise = plans["twins"].basis, plans["noise"].basis
    net = twins.architecture
    return (
        f"These networks have {net.depth} layers of {net.width} units with BatchNorm, as a "
        f"replication reports of the paper. Our ioc-nn is far smaller: one layer of {ours['width']}"
        f", without BatchNorm. The first two rows train on all images for {twins.epochs} epochs. "
        f"The others train on {noise.train_size:,}, with random labels for {noise.epochs} epochs. "
        "Longer training or other settings may fall otherwise."
    )
