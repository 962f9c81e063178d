"""The stored experiments belong to today's recipes."""

from collections import Counter

import msgspec
import numpy as np
import pandas as pd
import pytest

from mlp_core.data.sources.shipped import MNIST, SHIPPED
from mlp_core.experiments import paper
from mlp_core.experiments.reproduce import REPORTED, Reproduction, reproduce, window_means
from mlp_core.paths import ASSETS
from mlp_core.setting import as_text
from tests.helpers import finish, start


def stored(name, kind):
    return msgspec.json.decode((ASSETS / "results" / name).read_bytes(), type=kind)


def test_the_loss_plot_averages_the_logarithm_over_each_thousand_steps():
    losses = np.r_[np.tile([1, 100], 500), np.full(1000, 0.1), np.ones(999)]
    assert window_means(losses) == pytest.approx([1, -1])


def test_every_reported_figure_is_stored_with_three_seeds():
    figures = stored("reproduce.json", Reproduction).figures
    assert [(f.model, f.metric, f.reported, len(f.measured)) for f in figures] == [
        (f"{dataset.name}/{model}", metric, value, 3)
        for (dataset, model), reported in REPORTED.items()
        for metric, value in reported.items()
    ]


def test_a_stored_reproduction_can_be_measured_again():
    fresh = reproduce(MNIST, "single-layer", 1, lambda share: None)
    before, model = stored("reproduce.json", Reproduction), "mnist/single-layer"
    assert (
        fresh.figures[0].measured
        == next(f for f in before.figures if f.model == model).measured[:1]
    )
    assert fresh.loss_curves[model] == pytest.approx(before.loss_curves[model], abs=0.005)


@pytest.mark.parametrize("dataset", SHIPPED.values(), ids=SHIPPED)
@pytest.mark.parametrize("search", paper.plans(MNIST))
def test_the_stored_tables_are_those_of_the_papers_searches(dataset, search):
    rows = pd.read_csv(paper.table_file(dataset, search), dtype=str, keep_default_na=False)
    planned = [recipe.settings for _, recipe in paper.plans(dataset)[search].runs()]
    assert set(rows.status) == {"finished"}
    assert Counter(map(tuple, rows[list(planned[0])].values)) == Counter(
        tuple(map(as_text, settings.values())) for settings in planned
    )


@pytest.mark.parametrize("dataset", SHIPPED.values(), ids=SHIPPED)
@pytest.mark.parametrize("key", ["overfitting", "accuracy"])
def test_a_claim_is_judged_by_its_rows_of_the_table(dataset, key):
    rows, claim = pd.read_csv(paper.table_file(dataset, "twins")), paper.CLAIMS[key]
    twins = rows[rows.train_size == dataset.train_size].groupby("convex")[claim.measure]
    (free, convex), deviations = twins.mean(), twins.std()
    verdict, own, rival = paper.put_to_the_test(claim, dataset)
    assert [*rival, *own] == pytest.approx([free, deviations.iloc[0], convex, deviations.iloc[1]])
    assert abs(convex - free) > deviations.max()
    assert verdict == ("yes" if (convex < free) == (key == "overfitting") else "no")


@pytest.mark.slow
def test_a_stored_run_can_be_measured_again(workspace):
    few = {"train_size": paper.FEW // 4, "convex": True}
    recipe = paper.plans(MNIST)["twins"].basis.changed(few)
    before = paper.stored(MNIST, "twins", "val_score", few | {"seed": 0}).mean
    assert finish(workspace, start(workspace, recipe)).best.val_score == pytest.approx(before, 0.02)
