"""The inspection pages' numbers, held against PyTorch hooks, autograd, SciPy and scikit-learn."""

import copy
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats
from sklearn import calibration, decomposition, metrics

from mlp_core import LabError, load_model
from mlp_core.analysis import layers, normalisation, perturb, statistics
from mlp_core.analysis.attribution import integrated_gradients
from mlp_core.analysis.convexity import along_segment
from mlp_core.analysis.projection import principal_plane
from mlp_core.data.datasets import BUILT_IN, examples, load_split
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.shipped import SHIPPED
from mlp_core.plots.smoothing import smooth, thin
from mlp_core.training.trainer import Trainer
from tests.helpers import assert_same_weights, brief, tiny, trained
from tests.oracle import TorchMLP

POOL = examples(MNIST).take(slice(1000))


def hooked(model, images, training=False):
    """The network in PyTorch, its logits, and every module's output."""
    network, seen = TorchMLP(model.architecture, model.weights).train(training), {}
    for name, module in network.named_children():
        module.register_forward_hook(lambda _, __, out, name=name: seen.update({name: out}))
    return network, network(torch.tensor(model.standardise(images), dtype=torch.float32)), seen


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("model_id", SHIPPED)
def test_activations_match_hooks_and_gradients_match_autograd(model_id, training):
    model = load_model(model_id)
    images, labels = examples(model.dataset).take(slice(20))
    _, logits, seen = hooked(model, images, training)
    loss = torch.nn.functional.cross_entropy(logits, torch.tensor(labels))
    traced = layers.trace(model, images, 20 if training else None)
    outputs, slopes = layers.gradients(model, images, labels, training)
    np.testing.assert_array_equal(outputs[0], traced[0].output)
    for i, (layer, slope) in enumerate(zip(traced, slopes, strict=True), start=1):
        x = seen[f"linear{i}"]
        y = seen.get(f"norm{i}", x)
        output = seen.get(f"act{i}", y)
        for ours, theirs in ((layer.x, x), (layer.y, y), (layer.output, output)):
            np.testing.assert_allclose(ours, theirs.detach(), atol=1e-3, rtol=1e-4)
        expected = torch.autograd.grad(loss, output, retain_graph=True)[0]
        np.testing.assert_allclose(slope, expected, atol=1e-3 * expected.abs().max().item())


def test_silencing_a_unit_matches_a_hook_that_zeroes_it():
    model = load_model("mnist/bn-5")
    network, before, _ = hooked(model, POOL.inputs[:3])
    network.act2.register_forward_hook(lambda _, __, out: out.index_fill(1, torch.tensor(7), 0))
    after = network(torch.tensor(model.standardise(POOL.inputs[:3]))).detach()
    ours = layers.trace(model, POOL.inputs[:3], silenced={(2, 7)})[-1].output
    np.testing.assert_allclose(ours, after, atol=1e-4)
    assert not torch.allclose(before, after, atol=1e-3)


def test_silencing_the_most_helpful_units_changes_the_answer():
    model, image = load_model("mnist/numpy-mlp"), POOL.inputs[0]
    silenced = layers.most_helpful(model, image, 1, 10)
    assert layers.trace(model, image[None], silenced=silenced)[-1].output.argmax() != 7


def test_saturated_and_dead_shares():
    outputs = np.array([[0.99, 0.0, 0.5, 0.04], [-0.98, 0.0, 0.98, -0.05]])
    tanh, relu = ACTIVATIONS["tanh"], ACTIVATIONS["relu"]
    assert layers.saturated_share(tanh, outputs) == 3 / 8
    assert (layers.dead_share(tanh, outputs), layers.dead_share(relu, outputs)) == (3 / 4, 2 / 4)


@pytest.mark.parametrize("norm", ["batchnorm", "layernorm"])
def test_a_residual_regression_is_followed_through_its_first_member(norm):
    settings = {"batchnorm": False, norm: True, "residual": True, "activation": "gelu"}
    settings["soft_clip"] = True
    model = trained(brief(BUILT_IN["wave-curve"], depth=2, members=2, repeats=1, **settings))
    inputs, first = examples(model.dataset).inputs[:9], model.member()
    network, _, seen = hooked(first, inputs)
    one, two, last = layers.trace(model, inputs)
    np.testing.assert_allclose(two.y, seen["norm2"].detach(), atol=1e-4)
    np.testing.assert_allclose(two.activated, seen["act2"].detach(), atol=1e-4)
    np.testing.assert_allclose(two.output, one.output + two.activated)
    np.testing.assert_allclose(last.output[:, 0], first.predict(inputs), atol=1e-5)
    shares = np.abs(network.linear3.weight.detach().numpy()[0] * two.output[0])
    assert layers.most_helpful(model, inputs[0], 2, 3) == [(2, u) for u in np.argsort(-shares)[:3]]


def test_evidence_under_a_gate_adds_up_to_the_change_in_the_score():
    model = trained(brief(BUILT_IN["moons"], "ioc-nn", members=3, gate=True, epochs=5))
    for example in examples(model.dataset).inputs[:5]:
        own, neutral = model.logits(np.stack([example, model.input_mean])) @ [-0.5, 0.5]
        shares = integrated_gradients(model, example, 1)
        assert shares.sum() == pytest.approx(own - neutral, abs=0.01)


@pytest.mark.parametrize("model_id", ["mnist/bn-5", "mnist/numpy-mlp", "cifar10/ioc-nn"])
def test_pixel_evidence_adds_up_to_the_change_in_the_score(model_id):
    model = load_model(model_id)
    image = examples(model.dataset).inputs[0]
    logits = model.logits(np.stack([image, 255 * model.input_mean.reshape(image.shape)]))
    score = logits[:, 3] - logits.mean(axis=1)
    shares = integrated_gradients(model, image, 3, steps=2000)
    assert shares.shape == image.shape
    assert shares.sum() == pytest.approx(score[0] - score[1], abs=0.02)


def test_pixel_evidence_matches_autograd_pixel_by_pixel():
    model = load_model("mnist/bn-5")
    x = torch.tensor(model.standardise(POOL.inputs[:1]))
    path = (torch.tensor([[0.25], [0.75]]) * x).requires_grad_()
    logits = TorchMLP(model.architecture, model.weights)(path)
    (slope,) = torch.autograd.grad((logits[:, 7] - logits.mean(dim=1)).sum(), path)
    ours = integrated_gradients(model, POOL.inputs[0], 7, steps=2)
    np.testing.assert_allclose(ours.ravel(), x[0] * slope.mean(dim=0), atol=1e-4)


def test_reestimating_matches_a_training_pass_with_momentum_one():
    model, images = load_model("mnist/bn-5"), POOL.inputs[:64]
    network = TorchMLP(model.architecture, model.weights).train()
    for i in range(1, 6):
        network.get_submodule(f"norm{i}").momentum = 1
    network(torch.tensor(model.standardise(images)))
    fresh = normalisation.reestimate(model, images)
    for name, value in network.state_dict().items():
        np.testing.assert_allclose(fresh.weights[name], value, atol=1e-3, rtol=1e-3)


def test_one_batch_of_amounts_scores_the_same_in_any_order():
    model = trained(brief(BUILT_IN["wave-curve"], depth=1, repeats=1))
    pool = examples(model.dataset).take(slice(50))
    mixed, alike = (normalisation.training_mode_score(model, pool, 32, a) for a in (False, True))
    assert alike == pytest.approx(mixed, abs=1e-4)


def test_training_mode_depends_on_the_batch():
    model = load_model("mnist/bn-5")
    expected = hooked(model, POOL.inputs[:8], training=True)[1][0].detach()
    ours = normalisation.outputs_in_batch(model, POOL.inputs[0], POOL.inputs[1:8])
    np.testing.assert_allclose(ours, expected, atol=1e-4)
    mixed, alike = (normalisation.training_mode_score(model, POOL, 32, c) for c in (False, True))
    assert mixed > 0.95 > 0.3 > alike
    with pytest.raises(LabError, match="batch of one"):
        normalisation.outputs_in_batch(model, POOL.inputs[0], POOL.inputs[:0])


@pytest.mark.parametrize(
    ("change", "comes_back"),
    [
        (lambda x: perturb.relight(x, 0, 0.3, False), True),
        (lambda x: perturb.relight(x, 90, 1, False), True),
        (lambda x: perturb.relight(x, 0, 1, True), False),
    ],
)
def test_reestimating_undoes_light_but_not_inversion(change, comes_back):
    model, images, labels = load_model("mnist/bn-5"), change(POOL.inputs), POOL.labels[:500]
    repaired = normalisation.reestimate(model, images[500:]).accuracy(images[:500], labels)
    assert model.accuracy(images[:500], labels) < 0.9
    assert repaired > 0.97 if comes_back else repaired < 0.3


def test_inspecting_never_changes_a_model_even_with_many_visitors():
    model = load_model("mnist/bn-5")
    before = copy.deepcopy(model)
    images, labels = POOL.take(slice(64))

    def visit(_):
        layers.gradients(model, images, labels, training=True)
        layers.trace(model, images, silenced={(1, 0), (5, 3)})
        normalisation.reestimate(model, 255 - images).logits(images)
        normalisation.training_mode_score(model, POOL, 4, alike=True)
        along_segment(model, images[0], images[1])
        return integrated_gradients(model, images[0], 7).tobytes(), model.logits(images).tobytes()

    with ThreadPoolExecutor(8) as visitors:
        assert len(set(visitors.map(visit, range(24)))) == 1
    assert_same_weights(model, before)
    assert model.network == before.network


def test_the_projection_is_scikit_learns_pca():
    outputs = layers.trace(load_model("mnist/bn-5"), POOL.inputs)[2].output
    plane, pca = principal_plane(outputs), decomposition.PCA(2, svd_solver="full").fit(outputs)
    np.testing.assert_allclose(abs(plane.place(outputs)), abs(pca.transform(outputs)), atol=1e-2)
    np.testing.assert_allclose(plane.explained, pca.explained_variance_ratio_, rtol=1e-3)
    assert principal_plane(outputs[:, :1]).place(outputs[:, :1]).shape == (1000, 2)


@given(st.integers(0, 400), st.integers(1, 400))
def test_the_interval_and_the_paired_test_match_scipy(a, b):
    first, both = np.arange(a + b) < a, np.ones(30, bool)
    reference = stats.binomtest(a, a + b)
    interval = reference.proportion_ci(method="wilson")
    assert statistics.wilson_interval(a, a + b) == pytest.approx(tuple(interval), abs=1e-6)
    test = statistics.mcnemar(np.r_[first, both, ~both], np.r_[~first, both, ~both])
    assert (test.only_first, test.only_second) == (a, b)
    assert test.p_value == pytest.approx(reference.pvalue)


def test_loss_confusion_and_reliability_match_scikit_learn():
    model = load_model("mnist/numpy-mlp")
    images = perturb.shift(POOL.inputs, 3)
    p, labels = model.predict_proba(images), POOL.labels
    answers = p.argmax(axis=1)
    loss = model.score(images, labels).loss
    assert loss == pytest.approx(metrics.log_loss(labels, p), rel=1e-3)
    np.testing.assert_array_equal(
        statistics.confusion_matrix(labels, answers, 10), metrics.confusion_matrix(labels, answers)
    )
    bins = statistics.reliability(p.max(axis=1), answers == labels)
    expected = calibration.calibration_curve(answers == labels, p.max(axis=1), n_bins=10)
    np.testing.assert_allclose([[b.accuracy for b in bins], [b.confidence for b in bins]], expected)


def test_shift_and_rotation_match_scipy():
    images = examples(CIFAR10).inputs[:3].astype(np.float32)
    shifted = ndimage.shift(images, (0, 0, 3, 0), order=0, mode="nearest")
    np.testing.assert_array_equal(perturb.shift(images, 3), shifted)
    turned = ndimage.rotate(images, 30, axes=(1, 2), reshape=False, order=1, mode="nearest")
    np.testing.assert_allclose(perturb.rotate(images, 30), turned, atol=0.01)


@given(st.integers(1, 1_000_000), st.integers(0), st.sampled_from([-9, 9]))
def test_thinning_keeps_every_spike_and_both_ends(length, place, spike):
    values = np.linspace(1, 0, length)
    values[place % length] = spike
    kept = thin(values)
    assert len(kept) <= 602
    assert {0, place % length, length - 1} <= set(kept.tolist())


def test_smoothing_is_a_moving_average():
    values = np.random.default_rng(0).normal(size=200)
    index, means = smooth(values, 10)
    np.testing.assert_array_equal(index, range(200))
    np.testing.assert_allclose(means[49:], np.convolve(values, np.ones(10) / 10, "valid")[40:])


def test_the_gap_on_the_pages_is_the_gap_that_training_records():
    trainer = Trainer(tiny(batch_size=320))  # one step shows the whole training set
    before, probe = trainer.model(), trainer.advance(0)[0].probe
    running = {name: w for name, w in trainer.model().weights.items() if "running" in name}
    model = replace(before, weights=before.weights | running)
    blocks = layers.trace(model, load_split(MNIST, "train").inputs[:320], batch_size=320)
    measured = normalisation.norm_statistics(model, blocks)
    assert [layer.gap for layer in measured] == pytest.approx(
        [n.gap for n in probe.norms], rel=2e-3
    )


def test_the_printed_sums_of_a_unit_with_a_tiny_variance_work_by_hand():
    true = 0.017843, -0.012517, 0.0013319, 1.23456, -0.4321
    x, mean, var, gamma, beta, x_hat, y, output = normalisation.worked_sums(
        ACTIVATIONS["tanh"], *true
    )
    assert x_hat == round((x - mean) / (var + 1e-5) ** 0.5, 3) == 0.829
    assert y == round(gamma * x_hat + beta, 3)
    assert output == round(np.tanh(y), 3)
