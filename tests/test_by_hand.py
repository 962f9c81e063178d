"""One step, by hand: the numbers are autograd's, and the printed lines add up."""

import html
import math
import re
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as some

from mlp_core.analysis.worked_step import (
    NUDGE,
    POINTS,
    Parameter,
    round_points,
    round_weights,
    small_network,
)
from mlp_core.data.sources.clouds import SHAPES, parse_cloud
from mlp_core.models.architecture import parse_widths
from mlp_core.ui.playground import by_hand_state as state
from mlp_core.ui.playground.by_hand_diagram import diagram
from mlp_core.ui.playground.by_hand_lines import FUNCTIONS, number
from mlp_core.ui.playground.by_hand_state import Stage, Unit
from mlp_core.ui.playground.by_hand_working import working
from tests import oracle

NETWORKS = list(product(state.LAYERS, FUNCTIONS))
CALCULATOR = {"tanh": math.tanh, "exp": math.exp, "ln": math.log, "max": max}


def some_step(layers, activation, seed):
    """Any points and rates, up to five steps in."""
    rng, network = np.random.default_rng(seed), small_network(parse_widths(layers), activation)
    points = round_points(parse_cloud({"shape": str(rng.choice(list(SHAPES)))}))
    steps = [(rng.integers(POINTS), rng.choice(state.RATES)) for _ in range(1 + seed % 5)]
    return state.after(network, round_weights(network, seed or None), points, steps)


def everything_in(step):
    sizes = step.architecture.sizes
    units = [Unit(layer, unit) for layer in range(1, len(sizes)) for unit in range(sizes[layer])]
    return units, [parameter for unit in units for parameter in step.parameters(*unit)]


def printed_lines(markup):
    lines = re.findall(r'<div class="line">(.*?)</div>', markup)
    return [html.unescape(re.sub("<.*?>", "", line)).split(" = ") for line in lines]


def calculate(text):
    python = text.replace("−", "-").replace("×", "*").replace("²", "**2")
    return eval(python, {"__builtins__": {}}, CALCULATOR)


def assert_adds_up(line):
    """As a reader would check it: a final 5 rounds up."""
    _, arithmetic, result = line
    value = calculate(arithmetic)
    by_hand = math.copysign(math.floor(abs(value) * 1000 + 0.5 + 1e-9) / 1000, value)
    assert by_hand == calculate(result), line


def by_autograd(step):
    weights = {name: torch.tensor(w, requires_grad=True) for name, w in step.weights.items()}
    bend = oracle.ACTIVATIONS[step.architecture.activation]()
    x, sums = torch.tensor(step.point), []
    for layer in range(1, step.last + 1):
        sums.append(weights[f"linear{layer}.weight"] @ x + weights[f"linear{layer}.bias"])
        sums[-1].retain_grad()
        x = bend(sums[-1])
    loss = torch.nn.functional.cross_entropy(sums[-1], torch.tensor(step.label))
    loss.backward()
    return loss.item(), sums, weights


@pytest.mark.parametrize(("layers", "activation"), NETWORKS)
def test_every_number_is_the_one_that_pytorch_gets(layers, activation):
    for seed in range(10):
        step = some_step(layers, activation, seed)
        loss, sums, weights = by_autograd(step)
        assert step.loss() == pytest.approx(loss, abs=1e-12)
        for layer, z in enumerate(sums, start=1):
            np.testing.assert_allclose(step.sums(layer), z.detach(), atol=1e-12)
            np.testing.assert_allclose(step.deltas(layer), z.grad, atol=1e-12)
        torch.optim.SGD(weights.values(), lr=step.rate).step()
        for name, weight in weights.items():
            np.testing.assert_allclose(step.gradients[name], weight.grad, atol=1e-12)
            np.testing.assert_allclose(step.updated[name], weight.detach(), atol=1e-12)


@pytest.mark.parametrize(("layers", "activation"), NETWORKS)
def test_every_printed_line_adds_up(layers, activation):
    checked = 0
    for seed in range(15):
        step = some_step(layers, activation, seed)
        if step.has_blown_up:
            continue
        end, (units, parameters) = Stage(2 * step.last + 1, step.last), everything_in(step)
        panels = [working(step, Stage(presses, step.last), None) for presses in range(end.presses)]
        panels += [working(step, end, picked) for picked in (*units, *parameters)]
        for line in {tuple(line) for line in printed_lines("".join(panels)) if len(line) == 3}:
            assert_adds_up(line)
            checked += 1
    assert checked > 300


def test_the_diagram_fills_layer_by_layer_with_the_numbers_of_the_working():
    step = some_step("3-2", "tanh", 5)
    known = []
    for presses in range(7):
        stage = Stage(presses, step.last)
        cells = dict(re.findall(r'data-value="(.*?)">(.*?)<', diagram(step, stage, None)))
        new = {name: text for name, text in cells.items() if text != "?" and name not in known}
        worked = [
            line[-1] for line in printed_lines(working(step, stage, None)) if line[0] in "zapδ"
        ]
        assert list(new.values()) == worked
        known += new
        assert len(known) == [0, 6, 10, 14, 16, 18, 21][presses]


@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "none"])
def test_the_finite_difference_agrees_where_the_loss_is_smooth(activation):
    for seed in range(0, 30, 5):
        step = some_step("2-2", activation, seed)
        for parameter in everything_in(step)[1]:
            up, down = step.nudged(parameter)
            assert (up - down) / (2 * NUDGE) == pytest.approx(
                step.value(parameter, step.gradients), abs=1e-5
            )
            assert "They agree" in working(step, Stage(7, 3), parameter)


def test_at_a_corner_the_check_says_that_it_differs():
    network = small_network([2], "relu")
    weights = round_weights(network, 1) | {"linear1.weight": np.zeros((2, 2))}
    weights["linear1.bias"] = np.zeros(2)
    step = state.after(network, weights, round_points(parse_cloud({"shape": "xor"})), [(0, 0.5)])
    assert "They differ" in working(step, Stage(5, 2), Parameter(1, 0))


def test_the_next_step_starts_from_the_update_and_steps_learn():
    network, points = small_network([3], "tanh"), round_points(parse_cloud({"shape": "blobs"}))
    steps = [(point, 0.5) for point in range(POINTS)]
    first, second, last = (
        state.after(network, round_weights(network, 1), points, steps[:count])
        for count in (1, 2, POINTS)
    )
    for name, weight in second.weights.items():
        np.testing.assert_array_equal(weight, first.updated[name])
    assert last.loss(points=points) < first.loss(points=points) / 5
    assert state.parse_steps(state.steps_text(steps)) == steps


def test_steps_that_blow_up_stop_before_anything_overflows():
    network, points = small_network([3, 2], "none"), round_points(parse_cloud({"shape": "xor"}))
    steps = [(point % POINTS, 3.0) for point in range(state.MOST_STEPS)]
    with np.errstate(over="raise", invalid="raise"):
        assert state.after(network, round_weights(network, 1), points, steps).has_blown_up


@pytest.mark.parametrize("shape", SHAPES)
def test_the_points_are_round_distinct_and_in_view(shape):
    inputs, labels = round_points(parse_cloud({"shape": shape}))
    assert labels.tolist() == [0, 1] * (POINTS // 2)
    assert len({(*point, label) for point, label in zip(inputs, labels, strict=True)}) == POINTS
    assert np.array_equal(inputs, inputs.round(1))
    assert 0 < np.abs(inputs).min() < np.abs(inputs).max() < 2


@given(some.text("0123456789_.,-weightunitbias", max_size=20))
def test_any_address_gives_steps_and_a_pick_that_exist(text):
    step = some_step("2", "tanh", 1)
    assert all(point < POINTS and rate in state.RATES for point, rate in state.parse_steps(text))
    units, parameters = everything_in(step)
    assert state.parse_pick(step, text) in (None, *units, *parameters)


def test_numbers_are_rounded_as_at_school():
    values = 0.0625, -0.0625, -0.0001, 10.0, 0.5
    assert [number(value) for value in values] == ["0.063", "−0.063", "0", "10", "0.5"]
