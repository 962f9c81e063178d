"""Every convex recipe that the Train page allows is convex after training."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from mlp_core import load_model
from mlp_core.analysis.convexity import along_segment, count_violations
from mlp_core.data.datasets import BUILT_IN, examples
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.architecture import NETWORKS
from mlp_core.models.layers.rescale import Rescale
from mlp_core.training.recipe import SETTINGS, OptimiserName
from tests.helpers import brief, tiny, trained

IMAGES = examples(MNIST).inputs[:500]
MAX_DEPTH = SETTINGS["depth"].span[1]
DEEP = {"model": "bn-5", "depth": MAX_DEPTH, "activation": "elu", "optimiser": "adamw"}

recipes = st.fixed_dictionaries(
    {
        "model": st.sampled_from(list(NETWORKS)),
        "depth": st.integers(0, MAX_DEPTH),
        "width": st.integers(1, 48),
        "activation": st.sampled_from(list(ACTIVATIONS)),
        "batchnorm": st.booleans(),
        "optimiser": st.sampled_from(get_args(OptimiserName)),
        "learning_rate": st.sampled_from([0.001, 0.03, 0.5]),
        "init_scale": st.sampled_from([0.1, 1, 3]),
        "weight_decay": st.sampled_from([0, 1]),
        "bfloat16": st.booleans(),
        "seed": st.integers(0, 99),
    }
)


@settings(max_examples=80)
@given(recipes)
@example(DEEP | {"learning_rate": 0.5})
def test_a_convex_recipe_gives_a_convex_network(choices):
    recipe = tiny(convex=True, **choices)
    assume(not recipe.problems())
    with np.errstate(all="ignore"):
        model = trained(recipe)
        assume(np.abs(model.logits(IMAGES)).max() < 1e8)  # the trainer calls the rest diverged
    assert count_violations(model, IMAGES, 300, seed=0) == 0


@pytest.mark.parametrize("choices", [DEEP, {"model": "ioc-nn"}, {"model": "numpy-mlp"}])
def test_an_unconstrained_network_fails_the_same_test(choices):
    assert count_violations(trained(tiny(convex=False, **choices)), IMAGES, 300, seed=0) > 100


@pytest.mark.parametrize("dataset", [MNIST, CIFAR10], ids=lambda d: d.name)
def test_the_shipped_logits_curve_upwards_between_two_images(dataset):
    model, images = load_model(f"{dataset.name}/ioc-nn"), examples(dataset).inputs
    segment = along_segment(model, images[0], images[1])
    np.testing.assert_allclose(segment.chords[[0, -1]], model.logits(images[:2]), atol=1e-3)
    assert np.diff(segment.logits, 2, axis=0).min() > -1e-3
    assert count_violations(model, images, 2000, seed=0) == 0


@pytest.mark.parametrize("linear", [False, True])
def test_rounding_noise_never_shows_as_a_bend(linear):
    """The same image at both ends, or a network with no bend at all."""
    images = examples(MNIST).inputs
    model = trained(tiny("ioc-nn", activation="none")) if linear else load_model("mnist/ioc-nn")
    segment = along_segment(model, images[0], images[int(linear)])
    assert not segment.excess.any()
    assert linear or not np.ptp(segment.logits, axis=0).any()


@pytest.mark.parametrize("convex", [True, False])
def test_a_regressions_verdict_does_not_depend_on_its_unit(convex):
    model = trained(brief(BUILT_IN["wave-curve"], "ioc-nn", convex=convex, members=2, repeats=1))
    inputs, counts = examples(model.dataset).inputs, set()
    for mean, deviation in (0.0, 1.0), (0.0, 1e-7), (1.7e9, 100.0):
        scale = dict(zip(Rescale().names, np.array([[mean], [deviation]]), strict=True))
        counts.add(count_violations(replace(model, weights=model.weights | scale), inputs, 300, 0))
    assert len(counts) == 1 and (counts == {0}) == convex


def test_one_dim_test_image_is_enough_to_look_at():
    model, dim = load_model("mnist/ioc-nn"), IMAGES[:1] / 255
    assert count_violations(model, dim, 10, seed=0) == 0
    assert not along_segment(model, dim[0], dim[0]).excess.any()


def test_under_a_gate_each_expert_is_convex_and_the_whole_is_not():
    experts = {"members": 3, "gate": True, "learning_rate": 0.03, "batch_size": 32}
    model = trained(brief(BUILT_IN["spiral"], "ioc-nn", **experts))
    inputs = examples(model.dataset).inputs
    assert [count_violations(model.member(k), inputs, 300, seed=0) for k in range(3)] == [0] * 3
    assert count_violations(model, inputs, 300, seed=0) > 30
