"""What wide networks train with: whitening, mixup, and the optimisers."""

import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA
from torch.nn.functional import cross_entropy

from mlp_core import LabError
from mlp_core.data.datasets import load_split
from mlp_core.data.sources.shipped import MNIST
from mlp_core.models.network import initial_weights
from mlp_core.training.batches import Batches
from mlp_core.training.estimate import estimate
from mlp_core.training.kernels.adam import QuickAdam
from mlp_core.training.optimisers import Adam, Muon
from mlp_core.training.trainer import Trainer
from mlp_core.training.whitening import whitening_basis
from tests.helpers import assert_same_weights, tiny, trained
from tests.oracle import TorchMLP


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
    second = Trainer(recipe)
    second.load(first.model(), first.optimiser_state())
    validation = list(second.run())[-1].point.validation
    saved = second.model()
    assert_same_weights(saved, trained(recipe))
    assert saved.weights["linear1.weight"].shape == (16, 784)
    accuracy = saved.accuracy(*load_split(MNIST, "validation"))
    assert 0.3 < accuracy == pytest.approx(validation.accuracy, abs=3e-4)


def test_mixup_is_a_blend_of_two_losses():
    recipe = tiny(mixup=1, label_smoothing=0.1, depth=2)
    batches, weights = Batches(recipe, "cpu"), initial_weights(recipe.architecture, 0)
    (x, labels, _), shares = batches[0], batches.mixup_shares(0)
    assert 0 < shares.min() < 0.1 < 0.4 < shares.max() <= 0.5
    others = torch.arange(len(x)) - 1
    oracle = TorchMLP(recipe.architecture, weights).train()
    logits = oracle((1 - shares) * x + shares * x[others])
    own, other = (
        cross_entropy(logits, y, label_smoothing=0.1, reduction="none")[:, None]
        for y in (labels, labels[others])
    )
    ((1 - shares) * own + shares * other).mean().backward()
    (trainer := Trainer(recipe)).take_step()
    for name, w in oracle.named_parameters():
        torch.testing.assert_close(trainer.learn.weights[name], w - 0.1 * w.grad)


def test_adams_kernel_agrees_with_the_readable_optimiser():
    ours, expected, rates = torch.ones(2, 50), np.ones((2, 50)), np.array([[0.1], [0.003]])
    quick, plain = QuickAdam(ours, []), Adam(expected, [])
    for count, gradient in enumerate(np.random.default_rng(0).normal(size=(3, 2, 50)), start=1):
        quick.update(ours, torch.tensor(gradient).float(), torch.tensor(rates), count)
        plain.update(expected, gradient, rates, count)
    np.testing.assert_allclose(ours, expected, atol=1e-6)


@pytest.mark.parametrize(("precision", "error"), [(None, 1e-4), (torch.bfloat16, 0.05)])
@pytest.mark.parametrize("shapes", [[(1, 30)], [(8, 30), (8, 8), (8, 8)], [(4, 30), (16, 4)]])
def test_muon_evens_each_hidden_matrix_by_its_singular_values(shapes, precision, error):
    rng, matrices = np.random.default_rng(0), dict(enumerate([*shapes, (3, 5)]))
    gradients = [rng.normal(size=shape) for shape in matrices.values()]
    flat = torch.tensor(np.concatenate([g.ravel() for g in gradients])).float()
    Muon(flat, list(matrices.values())[:-1], precision).turn(flat, 1)
    expected = []
    for gradient in gradients[:-1]:
        u, s, vt = np.linalg.svd(gradient / np.linalg.norm(gradient), full_matrices=False)
        for _ in range(3):
            s = 3.4445 * s - 4.775 * s**3 + 2.0315 * s**5
        expected += list(0.2 * max(gradient.shape) ** 0.5 * (u * s @ vt).ravel())
    expected += list(np.sign(gradients[-1]).ravel())  # Adam's first step
    assert np.linalg.norm(flat.numpy() - expected) < error * np.linalg.norm(expected)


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
