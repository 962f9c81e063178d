"""What a table or a curve is trained with, where the user sets nothing."""

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression

from mlp_core.analysis.attribution import integrated_gradients
from mlp_core.data.datasets import BUILT_IN, load_split
from mlp_core.data.sources.clouds import CURVES
from mlp_core.data.sources.importing import read_data
from mlp_core.models.architecture import NETWORKS
from mlp_core.runs.own_data import OwnData
from mlp_core.training.presets import PRESETS, make_recipe
from mlp_core.ui.train.links import link_to, recipe_from_link
from tests.helpers import trained


@pytest.fixture
def table(workspace):
    rows = make_friedman1(600, 6, noise=1, random_state=0)
    return OwnData(workspace).add("table", read_data(rows).collection)


def peer_score(peer, dataset):
    return peer.fit(*load_split(dataset, "train")).score(*load_split(dataset, "test"))


def score(recipe):
    return trained(recipe).score(*load_split(recipe.dataset, "test")).value


def test_with_no_settings_a_smooth_table_is_learned_better_than_by_boosting(table):
    assert score(make_recipe(table)) > peer_score(HistGradientBoostingRegressor(), table) + 0.01


@pytest.mark.parametrize("network", NETWORKS)
def test_every_network_fits_amounts_as_well_as_least_squares(table, network):
    assert score(make_recipe(table, network)) > peer_score(LinearRegression(), table) - 0.02


@pytest.mark.parametrize("network", [None, "numpy-mlp"])
@pytest.mark.parametrize("curve", CURVES)
def test_the_curves_are_learned(curve, network):
    assert score(make_recipe(BUILT_IN[f"{curve}-curve"], network)) > 0.88


def test_an_outlier_moves_the_answer_only_so_far_and_its_evidence_adds_up(table):
    model = trained(make_recipe(table, epochs=2))
    usual, far, further = rows = np.tile(model.input_mean, (3, 1))
    far[3], further[3] = 1e3, 1e6
    answers = model.predict(rows)
    assert answers[2] == pytest.approx(answers[1], abs=0.01)
    assert integrated_gradients(model, far, 0, 2000).sum() == pytest.approx(
        answers[1] - answers[0], abs=0.02
    )
    assert not integrated_gradients(model, usual, 0).any()


@pytest.mark.parametrize("change", [{"convex": True}, {"whitening": 3}, {"layernorm": True}])
def test_a_change_lifts_what_the_recipe_for_tables_would_put_in_its_way(table, change):
    assert make_recipe(table, **change).problems() == []


@pytest.mark.parametrize("preset", PRESETS)
def test_a_link_tells_the_recipe_for_tables_from_the_four_networks(table, preset):
    for network in None, *NETWORKS:
        recipe = make_recipe(table, network, preset, threads=1, seed=3)
        link = link_to(recipe)
        assert recipe.problems() == []
        assert link.keys() == {"model", "preset", "seed"}
        assert recipe_from_link(table, link)[0] == recipe
    assert link_to(make_recipe(table))["model"] == "auto"
    assert make_recipe(table, "bn-5").architecture.name == "bn-5"
