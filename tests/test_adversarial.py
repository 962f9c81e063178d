"""Fool it, and the figures that Compare measures."""

from dataclasses import replace

import msgspec
import numpy as np
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mlp_core import caching, load_model
from mlp_core.analysis import adversarial
from mlp_core.analysis.adversarial import (
    Goal,
    accuracy_under_attack,
    attack,
    least_strength,
    stored_attacks,
)
from mlp_core.analysis.evaluation import ATTACK, evaluate
from mlp_core.data.datasets import BUILT_IN, examples, load_split
from mlp_core.data.description import REACH, Cloud
from mlp_core.data.kinds import points
from mlp_core.data.sources import clouds
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.models.layers.layer import Pass
from mlp_core.models.shipped import SHIPPED
from mlp_core.plots.base import Style
from mlp_core.ui.compare import measures
from mlp_core.ui.kit import library
from tests.helpers import brief, finish, start, tiny, trained
from tests.oracle import TorchMLP
from tests.test_familiarity import RENEW, people  # noqa: F401


def away_from(*labels):
    return Goal(np.array(labels), towards=False)


@pytest.mark.parametrize("model_id", [*SHIPPED[:4], "cifar10/bn-5"])
def test_the_gradient_is_autograds(model_id):
    model = load_model(model_id)
    inputs, goal = examples(model.dataset).inputs[:3], Goal(np.array([2, 5, 8]), towards=True)
    x = torch.tensor(inputs.reshape(3, -1), dtype=torch.float64, requires_grad=True)
    mean, std = torch.tensor(model.input_mean), torch.tensor(model.input_std)
    logits = TorchMLP(model.architecture, model.weights).double()((x / 255 - mean) / std)
    own = torch.eye(10, dtype=bool)[goal.labels]
    (logits[own] - logits.masked_fill(own, -torch.inf).logsumexp(dim=1)).sum().backward()
    outputs = model.network(p := Pass(model.weights), model.standardise(inputs))
    ours = adversarial.input_gradient(model, p, goal.slope(outputs))
    np.testing.assert_allclose(ours, x.grad, atol=1e-3 * x.grad.abs().max().item())


def test_the_least_strength_is_the_exact_one_for_a_linear_model():
    """With two classes, every pixel moves with the sign of the two weights' difference."""
    shipped = load_model("mnist/single-layer")
    model = replace(
        shipped,
        dataset=msgspec.structs.replace(MNIST, classes=("0", "1")),
        architecture=msgspec.structs.replace(shipped.architecture, out_size=2, activation="none"),
        weights={name: value[:2] for name, value in shipped.weights.items()},
    )
    one = examples(MNIST).inputs[2]
    best = np.sign(-np.diff(model.weights["linear1.weight"], axis=0)).reshape(one.shape)
    answers = model.logits(np.array([(one + s * best).clip(0, 255) for s in range(129)])).argmax(1)
    assert least_strength(model, one, away_from(1)) == answers.tolist().index(0) > 0


@settings(max_examples=20)
@given(
    st.sampled_from(["mnist/bn-5", "mnist/single-layer", "cifar10/ioc-nn"]),
    st.integers(0, 19),
    st.integers(0, 9),
    st.booleans(),
    st.integers(0, 128),
)
@example("mnist/single-layer", 0, 0, True, 58)  # every score is −1
def test_the_result_is_a_picture_within_the_strength(model_id, row, label, towards, strength):
    model = load_model(model_id)
    image = examples(model.dataset).inputs[row : row + 1]
    result, reached = attack(model, image, Goal(np.array([label]), towards), strength)
    np.testing.assert_array_equal(result, result.astype(np.uint8))
    assert np.abs(result - image).max() <= strength
    assert reached[0] == ((model.unchecked_logits(result).argmax() == label) == towards)


@pytest.mark.parametrize("model_id", ["mnist/bn-5", "cifar10/bn-5"])
def test_any_class_is_reached_and_a_step_less_fails(model_id):
    model = load_model(model_id)
    image = examples(model.dataset).inputs[:1]
    for label in {*range(10)} - {model.logits(image).argmax()}:
        goal = Goal(np.array([label]), towards=True)
        least = least_strength(model, image[0], goal)
        assert model.logits(attack(model, image, goal, least)[0]).argmax() == label
        assert not attack(model, image, goal, least - 1)[1][0]


@pytest.mark.parametrize("row", [1, 6])
def test_no_named_class_takes_less_than_any_other_class(row):
    model = load_model("mnist/bn-5")
    image, label = (part[row] for part in load_split(MNIST, "test"))
    away = away_from(label)
    least = least_strength(model, image, away)
    result = adversarial.fool(model, image, away, least)
    assert model.logits(result[None]).argmax() != label
    assert np.abs(result - image).max() <= least
    others = Goal(np.delete(np.arange(10), label), towards=True)
    assert not attack(model, image[None].repeat(9, axis=0), others, least - 1)[1].any()


def test_every_strength_from_the_least_up_works_where_long_steps_overshoot():
    model, image = load_model("mnist/single-layer"), examples(MNIST).inputs[32]
    goal, every = Goal(np.array([8]), towards=True), range(129)
    plain = [s for s in every if attack(model, image[None], goal, s)[1][0]]
    assert 14 not in plain and 128 not in plain
    assert least_strength(model, image, goal) == plain[0] == 13
    results = np.array([adversarial.fool(model, image, goal, s, 13) for s in every])
    assert np.flatnonzero(model.logits(results).argmax(axis=1) == 8).tolist() == [*every[13:]]
    assert (np.abs(results - image).max(axis=(1, 2)) <= every).all()


def test_a_network_without_a_gradient_cannot_be_fooled():
    model = load_model("mnist/numpy-mlp")
    zero = model.weights["linear1.weight"] * 0
    model, image = (
        replace(model, weights=model.weights | {"linear1.weight": zero}),
        examples(MNIST).inputs[:1],
    )
    assert least_strength(model, image[0], away_from(model.logits(image).argmax())) is None


def test_a_row_keeps_its_categories_and_the_range_of_training(people):  # noqa: F811
    model, rows = trained(brief(people, "numpy-mlp")), load_split(people, "train").inputs
    for strength in (0.3, 4):
        result = attack(model, rows, away_from(*model.logits(rows).argmax(axis=1)), strength)[0]
        np.testing.assert_array_equal(result[:, 2:], rows[:, 2:])
        assert 0.2 < (np.abs(result - rows) / model.input_std).max() <= strength + 1e-4
        assert (rows.min(axis=0) <= result).all() and (result <= rows.max(axis=0)).all()


def test_a_point_stays_on_the_plane_and_finds_the_nearest_border():
    dataset = clouds.dataset_of(Cloud(shape="moons", features=("xy", "sinx")))
    model = trained(brief(dataset, "numpy-mlp", repeats=4, batch_size=32))
    axis = np.linspace(-REACH, REACH, 200)
    plane = np.stack(np.meshgrid(axis, axis), axis=2).reshape(-1, 2)
    answers = model.logits(points.encode(dataset, plane)).argmax(axis=1)
    for point in examples(dataset).inputs[:8]:
        goal = away_from(model.logits(point[None]).argmax())
        gaps = np.abs(plane[answers != goal.labels] - point[:2]) / model.input_std[:2]
        exact = gaps.max(axis=1).min()
        assert least_strength(model, point, goal) == pytest.approx(exact, rel=0.15, abs=0.04)
        result = attack(model, point[None], goal, 4)[0]
        assert np.abs(result[:, :2]).max() <= REACH
        np.testing.assert_allclose(result, points.encode(dataset, result[:, :2]))


def test_aimed_noise_costs_more_than_random_noise_of_the_same_strength():
    model, strength = load_model("mnist/numpy-mlp"), adversarial.FOR_WRITING.charted[-1]
    images, labels = examples(MNIST).take(slice(adversarial.EXAMPLES_ATTACKED))
    curve = accuracy_under_attack(model)
    assert curve[0] == model.accuracy(images, labels) and curve == sorted(curve, reverse=True)
    noise = np.random.default_rng(0).choice([-strength, strength], images.shape)
    assert curve[-1] < model.accuracy((images + noise).clip(0, 255), labels) - 0.3


@pytest.mark.parametrize("model_id", [i for i in SHIPPED if i.startswith(CIFAR10.name)])
def test_the_stored_curves_are_those_of_todays_weights(model_id, cifar):
    fresh = accuracy_under_attack(load_model(model_id))
    assert stored_attacks().get(model_id) == pytest.approx(fresh, abs=0.011), RENEW


def test_compare_has_every_curve_without_the_download():
    for choice in library.shipped(CIFAR10):
        assert len(measures.curve(choice, ATTACK)) == len(adversarial.FOR_PHOTOS.charted)
        assert measures.curve(choice, "shift")


def choice_of(run):
    return library.Choice(run.id, run.dataset, Style(run.name, "red"), run, "best")


def test_compare_measures_a_run_and_keeps_no_weights_in_the_cache(workspace):
    choice = choice_of(finish(workspace, start(workspace, brief(BUILT_IN["xor"], repeats=1))))
    assert measures.evaluation_of(choice) == evaluate(choice.model)
    assert measures.curve(choice, ATTACK) == accuracy_under_attack(choice.model)
    wide = choice_of(finish(workspace, start(workspace, tiny("numpy-mlp", width=256, epochs=1))))
    assert caching.size_of(wide) < caching.size_of(wide.model) / 50


def test_a_large_network_is_sampled_but_for_its_test_figures(workspace, monkeypatch):
    choice = choice_of(finish(workspace, start(workspace, tiny("numpy-mlp", epochs=1))))
    monkeypatch.setattr(measures, "LARGE", 1000)
    images, labels = examples(MNIST)
    assert measures.is_sampled(choice)
    assert measures.evaluation_of(choice).accuracy == choice.model.accuracy(images, labels)
    few = measures.SAMPLE_FOR_CURVES
    assert measures.curve(choice, "shift")[0] == choice.model.accuracy(images[:few], labels[:few])


@pytest.mark.parametrize(("up", "gate"), [(True, False), (False, False), (True, True)])
def test_a_pushed_answer_goes_as_far_as_a_search_of_the_whole_reach(up, gate):
    model = trained(brief(BUILT_IN["wave-curve"], "numpy-mlp", members=2, gate=gate, repeats=1))
    x = np.array([[0.5]], np.float32)
    result = attack(model, x, adversarial.Push(np.zeros(1), up), 0.3)[0]
    answers = model.predict(x + 0.3 * model.input_std * np.linspace(-1, 1, 201)[:, None])
    assert model.predict(result)[0] == pytest.approx(max(answers) if up else min(answers), abs=1e-3)


def test_the_gradient_goes_through_a_gate():
    model = trained(brief(BUILT_IN["xor"], "numpy-mlp", members=3, gate=True, activation="tanh"))
    x = examples(model.dataset).inputs[:5].astype(np.float64)
    model.network(p := Pass(model.weights), model.standardise(x))
    ours = adversarial.input_gradient(model, p, np.tile([1.0, 0.0], (5, 1)))
    rises = [
        model.unchecked_logits(x + h) - model.unchecked_logits(x - h) for h in 1e-5 * np.eye(2)
    ]
    np.testing.assert_allclose(ours, np.array(rises)[..., 0].T / 2e-5, atol=1e-6)
