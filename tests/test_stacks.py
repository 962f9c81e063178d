"""Runs side by side: each learns as it would alone, whatever happens beside it."""

import numpy as np
import pytest
import torch

from mlp_core.data.datasets import BUILT_IN, load_split
from mlp_core.training.presets import make_recipe
from mlp_core.training.recipe import OWN_TO_A_RUN
from mlp_core.training.trainer import Trainer
from tests.helpers import assert_same_weights, tiny, trained

OTHER = {"seed": 5, "learning_rate": 0.02, "schedule": "cosine", "weight_decay": 0.3, "l1": 0.001}
OTHER |= {"init_scale": 0.5, "init_beta": 0.4}
SHAPES = {
    "batchnorm": {"optimiser": "muon", "augmentation": "full", "dropout": 0.2, "label_noise": 0.2},
    "plain": {"batchnorm": False, "optimiser": "adamw", "whitening": 20, "mixup": 0.5},
    "convex": {"model": "ioc-nn", "optimiser": "momentum", "depth": 2},
    "numpy": {
        "model": "numpy-mlp",
        "optimiser": "adamw",
        "dataset": BUILT_IN["xor"],
        "dropout": 0.1,
    },
    "experts": {"members": 3, "gate": True, "optimiser": "muon", "dropout": 0.2},
    "members": {
        "members": 3,
        "optimiser": "muon",
        "layernorm": True,
        "dropout": 0.2,
        "whitening": 9,
    },
}


def recipes_of(shape, changes):
    basis = {"learning_rate": 0.01, "epochs": 1, "repeats": 1, "batch_size": 32} | SHAPES[shape]
    return [tiny(**basis | each) for each in changes]


def finished(trainer):
    while not trainer.finished:
        reports = trainer.advance(1)
    return reports


@pytest.mark.parametrize("seeds", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_run_of_a_stack_is_the_run_that_would_train_alone(shape, seeds):
    assert OTHER.keys() == set(OWN_TO_A_RUN)
    changes = [{}, *({name: value} for name, value in OTHER.items() if seeds or name != "seed")]
    recipes = recipes_of(shape, changes)
    assert len({recipe.shape for recipe in recipes}) == 1
    reports = finished(stack := Trainer(*recipes))
    for place, recipe in enumerate(recipes):
        (report,) = finished(alone := Trainer(recipe))
        for name, value in alone.model().weights.items():
            np.testing.assert_allclose(stack.model(place).weights[name], value, atol=5e-4)
        ours = reports[place]
        assert ours.point.validation.loss == pytest.approx(report.point.validation.loss, 1e-3)
        assert ours.probe.update_ratios == pytest.approx(report.probe.update_ratios, 0.02)
        np.testing.assert_allclose(ours.losses, report.losses, rtol=1e-3)


@pytest.mark.parametrize("shape", SHAPES)
def test_no_bit_depends_on_a_break_or_on_a_neighbour_that_diverges(shape):
    recipes = recipes_of(shape, [{}, {"seed": 1}, {"weight_decay": 0.1}])
    finished(unbroken := Trainer(*recipes))
    first, second = Trainer(*recipes), Trainer(*recipes)
    for _ in range(4):
        first.take_step()
    second.load(first.model(1), first.optimiser_state(1), place=1)
    second.learn.flat[0] = np.nan
    finished(second)[1].check()
    assert_same_weights(second.model(1), unbroken.model(1))


def test_four_convex_experts_follow_the_spiral():
    model = trained(make_recipe(BUILT_IN["spiral"], "ioc-nn", members=4, gate=True))
    assert model.accuracy(*load_split(model.dataset, "validation")) >= 0.97
    assert (model.architecture.is_convex, model.member(3).architecture.is_convex) == (False, True)
    assert model.architecture.name == "ioc-nn of 4 experts"


def test_an_ensemble_answers_with_the_mean_of_members_that_differ():
    model = trained(tiny(members=3, dataset=BUILT_IN["spiral"], repeats=1))
    x = np.random.default_rng(0).normal(size=(5, 2))
    each = np.array([model.member(k).logits(x) for k in range(3)])
    np.testing.assert_allclose(model.logits(x), each.mean(axis=0), atol=1e-6)
    assert each.std(axis=0).min() > 1e-4


@pytest.mark.parametrize("optimiser", ["sgd", "momentum", "adamw", "muon"])
@pytest.mark.parametrize("shape", ["batchnorm", "plain", "convex", "members"])
def test_a_step_mixes_no_devices_and_reads_nothing_back(shape, optimiser):
    """So it never waits for a GPU. The meta device has no numbers to read."""
    plain = {"optimiser": optimiser, "augmentation": "none", "l1": 0.01, "weight_decay": 0.1}
    trainer = Trainer(*recipes_of(shape, [plain, plain | {"seed": 1}]), device="meta")
    x, _, targets = trainer.batches[0][0]
    count = torch.ones((), device="meta")  # so that no Python number changes from step to step
    trainer.learn(trainer.whitening.apply(x), targets, [], trainer.learn.column([0.1, 0.2]), count)
    outputs, _ = trainer.take_step()
    assert (outputs.device.type, outputs.shape) == ("meta", (2, 32, 10))
