"""The stored experiments belong to today's recipes."""

import msgspec
import numpy as np
import pytest

from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.experiments.label_noise import SHARES, Trial, noise_recipe, run_trial
from mlp_core.experiments.reproduce import REPORTED, Reproduction, reproduce, window_means
from mlp_core.paths import ASSETS
from tests.helpers import recipe_of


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


def test_a_stored_label_noise_trial_can_be_measured_again():
    trials = {recipe_of(trial.recipe): trial for trial in stored("label-noise.json", list[Trial])}
    assert list(trials) == [
        noise_recipe(dataset, convex, share, seed)
        for dataset in (MNIST, CIFAR10)
        for convex in (True, False)
        for share in SHARES
        for seed in range(3)
    ]
    recipe = noise_recipe(MNIST, True, 0.4, 0)
    fresh, before = (msgspec.structs.astuple(t)[1:] for t in (run_trial(recipe), trials[recipe]))
    assert fresh == pytest.approx(before, abs=0.02)
