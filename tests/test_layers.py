"""Each layer's and each loss's derivative against autograd, and each kernel against its layer."""

from functools import partial

import numpy as np
import pytest
import torch
from sklearn import metrics
from torch.nn.functional import cross_entropy, mse_loss, one_hot

from mlp_core import LabError
from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.layers.batchnorm import BatchNorm
from mlp_core.models.layers.layer import Pass
from mlp_core.models.network import body_of, initial_weights, parameters_of
from mlp_core.models.tasks import Classification, Regression, SquaredClassification
from mlp_core.training.kernels import linear, quick_layer
from tests.helpers import tiny
from tests.oracle import TorchMLP

NETWORKS = {
    "one layer": {"depth": 0, "batchnorm": False},
    "plain": {"depth": 2, "batchnorm": False},
    "batchnorm": {"depth": 2, "batchnorm_momentum": 0.3},
    "soft clip": {"depth": 2, "soft_clip": True, "members": 2},
    "layernorm": {"depth": 2, "layernorm": True},
    "residual": {"widths": "6-6-4-4", "residual": True},
    "members": {"depth": 2, "members": 3, "residual": True},
}
EXPERTS = {"experts": {"depth": 2, "members": 3, "gate": True, "soft_clip": True}}
TASK = Classification(10)


def uneven(net, seed=0):
    """Weights with no 0 or 1 that could hide a missing term."""
    rng, start = np.random.default_rng(seed), initial_weights(net, seed)
    return {name: w + 0.2 * rng.random(w.shape) * (w.shape[-1] < 784) for name, w in start.items()}


def batch(size=7):
    rng = np.random.default_rng(1)
    return rng.normal(size=(size, 784)), rng.integers(10, size=size)


def learned(net, network, weights, x, labels, masks=()):
    """The outputs and the gradients. BatchNorm's running statistics move in `weights`."""
    gradients = {name: 0 * weights[name] for name in parameters_of(net)}
    p = Pass(weights, True, dict(enumerate(masks, start=1)), gradients)
    return network.learn(p, x, lambda y: TASK.gradient(y, TASK.targets(labels))), gradients


def tensors(arrays, dtype=torch.float64):
    return {name: torch.tensor(array, dtype=dtype) for name, array in arrays.items()}


@pytest.mark.parametrize("convert", [np.array, torch.tensor])
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("name", NETWORKS)
def test_outputs_gradients_and_running_statistics_are_autograds(name, activation, convert):
    net = tiny(activation=activation, **NETWORKS[name]).architecture
    start, (x, labels) = uneven(net), batch()
    masks = [2.0 * (np.random.default_rng(2).random((7, units)) < 0.7) for units in net.hidden]
    weights = {name: convert(w) for name, w in start.items()}
    given = convert(x), convert(labels), list(map(convert, masks))
    outputs, gradients = learned(net, body_of(net), weights, *given)
    answers = []
    for k in range(net.members) if net.members > 1 else [...]:
        oracle = TorchMLP(net, {name: w[k] for name, w in start.items()}, torch.float64).train()
        answers.append(oracle(torch.tensor(x), list(map(torch.tensor, masks))))
        cross_entropy(answers[-1], torch.tensor(labels)).backward()
        for name, parameter in oracle.named_parameters():
            np.testing.assert_allclose(gradients[name][k], parameter.grad, atol=1e-10, err_msg=name)
        for name, value in oracle.state_dict().items():
            np.testing.assert_allclose(weights[name][k], value, atol=1e-10, err_msg=name)
    np.testing.assert_allclose(outputs, torch.stack(answers).mean(0).detach(), atol=1e-10)


@pytest.mark.parametrize("convert", [np.array, torch.tensor])
def test_experts_and_their_gate_have_autograds_gradients(convert):
    net, (x, labels) = tiny(**EXPERTS["experts"]).architecture, batch()
    start, rows = uneven(net), torch.tensor(x)
    weights = {name: convert(w) for name, w in start.items()}
    outputs, gradients = learned(net, body_of(net), weights, convert(x), convert(labels))
    gate = [torch.tensor(start.pop(f"gate.{n}"), requires_grad=True) for n in ("weight", "bias")]
    own = ({name: w[k] for name, w in start.items()} for k in range(net.members))
    experts = [TorchMLP(net, each, torch.float64).train() for each in own]
    answers = torch.stack([expert(rows) for expert in experts])
    mixed = torch.einsum("nk,knc->nc", torch.nn.functional.linear(rows, *gate).softmax(1), answers)
    cross_entropy(mixed, torch.tensor(labels)).backward()
    np.testing.assert_allclose(outputs, mixed.detach(), atol=1e-10)
    for name, parameter in zip(("gate.weight", "gate.bias"), gate, strict=True):
        np.testing.assert_allclose(gradients[name], parameter.grad, atol=1e-10)
    for k, expert in enumerate(experts):
        for name, parameter in expert.named_parameters():
            np.testing.assert_allclose(gradients[name][k], parameter.grad, atol=1e-10, err_msg=name)


@pytest.mark.parametrize("name", NETWORKS | EXPERTS)
def test_the_way_back_to_the_input_matches_finite_differences(name):
    net = tiny(activation="gelu", **(NETWORKS | EXPERTS)[name]).architecture
    rng = np.random.default_rng(0)
    network, p, (x, _) = body_of(net), Pass(uneven(net)), batch()
    nudge, direction = 1e-6 * rng.normal(size=x.shape), rng.normal(size=(7, 10))
    above, below, _ = ((network(p, x + by) * direction).sum() for by in (nudge, -nudge, 0))
    assert (network.back(p, direction) * nudge).sum() == pytest.approx((above - below) / 2, 1e-5)


def test_batchnorm_trains_with_the_unbiased_variance_and_evaluates_one_example():
    layer, x = BatchNorm("norm", 6), 3 * np.random.default_rng(0).normal(size=(5, 6)) + 2
    weights = {name: np.full(w.shape, float(w.start)) for name, w in layer.arrays().items()}
    for array in weights.values():
        array.flags.writeable = False  # only a pass that learns moves the running statistics
    x_hat = layer(Pass(weights, training=True), x)
    np.testing.assert_allclose(x_hat.mean(axis=0), 0, atol=1e-12)
    np.testing.assert_allclose(x_hat.var(axis=0, ddof=1), 1 / (1 + 1e-5 / x.var(0, ddof=1)))
    np.testing.assert_allclose(layer(Pass(weights), x[:1]), layer(Pass(weights), x)[:1])
    with pytest.raises(LabError, match="batch of one"):
        layer(Pass(weights, training=True), x[:1])


@pytest.mark.parametrize("runs", [(), (2,)])
@pytest.mark.parametrize("size", [2, 64])
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("name", NETWORKS | EXPERTS)
def test_the_kernels_agree_with_the_readable_layers(name, activation, size, runs):
    net, results = tiny(activation=activation, **(NETWORKS | EXPERTS)[name]).architecture, []
    each = [uneven(net, seed) for seed in range(2)]
    start = {name: np.stack([w[name] for w in each]) for name in each[0]} if runs else each[0]
    x, labels = map(torch.tensor, batch(size))
    for network in body_of(net), body_of(net).map(quick_layer):
        weights = tensors(start)
        results.append([*learned(net, network, weights, x, labels), weights])
        results[-1].append(network(Pass(weights, keeps=False), x))
    torch.testing.assert_close(*results)


@pytest.mark.parametrize("members", [1, 2])
@pytest.mark.parametrize(("precision", "error"), [(None, 1e-4), (torch.bfloat16, 0.05)])
def test_large_products_and_16_bits_give_nearly_the_same_gradient(precision, error, members):
    net, (x, labels) = tiny(width=128, members=members).architecture, map(torch.tensor, batch(256))
    assert linear.ONEDNN_FROM <= 256 * 128 * 128
    start, quick = initial_weights(net, 0), partial(quick_layer, precision=precision)
    _, expected = learned(net, body_of(net), tensors(start), x, labels)
    _, found = learned(
        net, body_of(net).map(quick), tensors(start, torch.float32), x.float(), labels
    )
    for name, gradient in expected.items():
        assert (found[name] - gradient).norm() <= error * gradient.norm(), name


@pytest.mark.parametrize(
    ("task", "loss"),
    [
        (Classification(4), cross_entropy),
        (SquaredClassification(4), lambda z, y: 4 * mse_loss(z.softmax(1), one_hot(y).double())),
        (Regression(deviation=3), lambda z, y: mse_loss(z[:, 0] / 3, y / 3)),
    ],
)
def test_a_loss_and_its_gradient_are_pytorchs(task, loss):
    rng = np.random.default_rng(0)
    outputs = 5 * rng.normal(size=(12, getattr(task, "classes", 1)))
    labels = rng.normal(size=12) if task.metric == "r2" else np.arange(12) % 4
    expected = loss(z := torch.tensor(outputs, requires_grad=True), torch.tensor(labels))
    expected.backward()
    assert task.score(outputs, labels).loss == pytest.approx(expected.item())
    np.testing.assert_allclose(task.gradient(outputs, task.targets(labels)), z.grad, atol=1e-12)


@pytest.mark.parametrize("convert", [np.array, torch.tensor])
def test_scores_and_baselines_are_scikit_learns(convert):
    rng = np.random.default_rng(0)
    logits, labels = rng.normal(size=(2, 200, 3)), rng.choice(3, 200, p=[0.1, 0.85, 0.05])
    task = Classification(3, "balanced_accuracy")
    scores = task.scores(convert(logits), convert(labels))
    for score, answers in zip(scores, logits.argmax(-1), strict=True):
        assert score.accuracy == pytest.approx(metrics.accuracy_score(labels, answers))
        assert score.value == pytest.approx(metrics.balanced_accuracy_score(labels, answers))
    assert task.baseline(labels, labels).value == pytest.approx(1 / 3)
    assert Classification(3).baseline(labels, labels).value == (labels == 1).mean()

    task, amounts = Regression(deviation=7), 100 + 7 * rng.normal(size=200)
    answers = amounts + rng.normal(size=200)
    (score,) = task.scores(convert(answers[:, None]), convert(amounts))
    assert (score.accuracy, score.value) == (
        None,
        pytest.approx(metrics.r2_score(amounts, answers)),
    )
    assert task.rmse(score) == pytest.approx(metrics.root_mean_squared_error(amounts, answers))
    assert task.baseline(amounts, amounts).value == pytest.approx(0)
    assert task.score(answers[:, None], np.full(200, 0.1)).value == 0
