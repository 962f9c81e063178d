"""The stored experiments belong to today's recipes."""

from collections import Counter

import msgspec
import numpy as np
import pytest

from mlp_core.data.sources.shipped import MNIST
from mlp_core.experiments.label_noise import Trial, file_name, sweeps, trial_of
from mlp_core.experiments.reproduce import REPORTED, Reproduction, reproduce, window_means
from mlp_core.paths import ASSETS
from tests.helpers import finish, recipe_of, start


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


@pytest.mark.parametrize("wide", [False, True])
def test_the_stored_label_noise_trials_are_those_of_the_sweeps(wide):
    recipes = [recipe_of(trial.recipe) for trial in stored(file_name(wide), list[Trial])]
    assert Counter(recipes) == Counter(recipe for plan in sweeps(wide) for _, recipe in plan.runs())


def test_a_stored_label_noise_trial_can_be_measured_again(workspace):
    trials = {recipe_of(trial.recipe): trial for trial in stored(file_name(False), list[Trial])}
    recipe = next(r for r in trials if (r.dataset, r.label_noise) == (MNIST, 0.4))
    fresh = trial_of(workspace.store, finish(workspace, start(workspace, recipe)))
    now, before = (msgspec.structs.astuple(t)[1:] for t in (fresh, trials[recipe]))
    assert now == pytest.approx(before, abs=0.02)
