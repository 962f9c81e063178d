"""What wide networks train with: whitening, mixup, and the quick twins of the optimisers."""

import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA
from torch.nn.functional import cross_entropy

from mlp_core import LabError
from mlp_core.data.datasets import load_split
from mlp_core.data.sources.shipped import MNIST
from mlp_core.models.initialise import initial_weights
from mlp_core.training.batches import Batches
from mlp_core.training.estimate import estimate
from mlp_core.training.fast.fused import FusedLearner
from mlp_core.training.fast.in_place import IN_PLACE
from mlp_core.training.learners import TorchLearner
from mlp_core.training.mixup import mix
from mlp_core.training.optimisers import OPTIMISERS
from mlp_core.training.trainer import Trainer
from mlp_core.training.whitening import whitening_basis
from tests.helpers import assert_same_weights, tiny, trained


def test_whitening_finds_the_principal_axes_and_evens_their_sizes():
    rng = np.random.default_rng(0)
    sizes = np.r_[40, 20, 10, 5, [0.2] * 16]
    x = (rng.normal(size=(2000, 20)) * sizes @ np.linalg.qr(rng.normal(size=(20, 20))).Q).astype(
        "f"
    )
    x -= x.mean(axis=0)
    basis = whitening_basis(x, 4)[:, ::-1]
    cosines = PCA(4).fit(x).components_ @ (basis / np.linalg.norm(basis, axis=0))
    np.testing.assert_allclose(np.abs(cosines), np.eye(4), atol=1e-3)
    deviations = (x @ basis).std(axis=0)
    assert (deviations**2).mean() == pytest.approx(1, rel=1e-3)
    assert deviations[0] / deviations[3] == pytest.approx(8**0.5, rel=0.1)


@pytest.mark.parametrize("model", ["bn-5", "ioc-nn", "numpy-mlp"])
def test_a_whitened_run_saves_a_plain_network_and_resumes_exactly(model):
    recipe = tiny(model, whitening=24, mixup=0.4, optimiser="muon", learning_rate=0.01)
    first = Trainer(recipe)
    for _ in range(7):
        first.take_step()
    second = Trainer(recipe, first.model(), first.optimiser_state())
    validation = list(second.run())[-1].point.validation
    saved = second.model()
    assert_same_weights(saved, trained(recipe))
    assert saved.weights["linear1.weight"].shape == (16, 784)
    accuracy = saved.accuracy(*load_split(MNIST, "validation"))
    assert 0.3 < accuracy == pytest.approx(validation.accuracy, abs=3e-4)


@pytest.mark.parametrize("kind", [TorchLearner, FusedLearner])
def test_mixup_is_a_blend_of_two_losses(kind):
    recipe = tiny(mixup=1, label_smoothing=0.1, depth=2)
    batches, weights = Batches(recipe, "cpu"), initial_weights(recipe.architecture, 0)
    (x, labels), shares = batches[0], batches.mixup_shares(0)
    assert 0 < shares.min() < 0.1 < 0.4 < shares.max() <= 0.5
    others = torch.arange(len(x)) - 1
    oracle = TorchLearner(recipe, weights, "cpu")
    logits = oracle.network((1 - shares) * x + shares * x[others])
    own, other = (
        cross_entropy(logits, y, label_smoothing=0.1, reduction="none")[:, None]
        for y in (labels, labels[others])
    )
    slopes = torch.autograd.grad(((1 - shares) * own + shares * other).mean(), oracle.parameters)
    gradient = kind(recipe, weights, "cpu").gradient(*mix(x, labels, shares, 10))[1]
    torch.testing.assert_close(gradient, torch.cat([slope.flatten() for slope in slopes]))


@pytest.mark.parametrize(("bfloat16", "error"), [(False, 1e-4), (True, 0.05)])
@pytest.mark.parametrize("widths", ["1", "8-8-8-8", "4-16-12-40"])
@pytest.mark.parametrize("name", IN_PLACE)
def test_the_in_place_optimisers_agree_with_the_plain_ones(name, widths, bfloat16, error):
    architecture = tiny(widths=widths).architecture
    shapes, size = architecture.parameter_shapes(), architecture.parameter_count
    plain = OPTIMISERS[name](np.zeros(size), shapes)
    quick = IN_PLACE[name](torch.zeros(size), shapes)
    for step, gradient in enumerate(np.random.default_rng(0).normal(size=(3, size)), start=1):
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            ours = quick.direction(torch.tensor(gradient, dtype=torch.float32), step).numpy()
        expected = plain.direction(gradient, step)
        assert np.linalg.norm(ours - expected) < error * np.linalg.norm(expected)


def test_a_large_batch_in_16_bits_has_nearly_the_same_gradient():
    recipe = tiny(batch_size=256, width=64, init_beta=0.5)
    weights, batch = initial_weights(recipe.architecture, 0, beta=0.5), Batches(recipe, "cpu")[0]
    expected = TorchLearner(recipe, weights, "cpu").gradient(*batch)[1]
    for bfloat16, error in (False, 1e-4), (True, 0.05):
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            gradient = FusedLearner(recipe, weights, "cpu").gradient(*batch)[1]
        assert (gradient - expected).norm() < error * expected.norm()


def test_beta_starts_where_the_recipe_says():
    weights = Trainer(tiny(init_beta=0.5, depth=2)).model().weights
    assert {*weights["norm1.beta"], *weights["norm2.beta"]} == {0.5}


@pytest.mark.parametrize(
    ("model", "settings", "cause"),
    [
        ("bn-5", {"width": 2048}, "the limit is 12,000,000"),
        ("numpy-mlp", {"width": 2048, "depth": 3}, "the limit is 6,000,000 in NumPy"),
        ("bn-5", {"whitening": 800}, "cannot find 800 components in 784"),
    ],
)
def test_too_much_is_refused_before_the_start(model, settings, cause):
    with pytest.raises(LabError, match=cause):
        Trainer(tiny(model, **settings))


def test_an_estimate_grows_with_the_work():
    short, long, wide = (estimate(tiny(**c)) for c in ({}, {"epochs": 200}, {"width": 1024}))
    assert 50 * short.seconds < long.seconds < 100 * short.seconds  # the test is taken only once
    assert long.megabytes == short.megabytes < wide.megabytes
    assert wide.seconds > short.seconds
