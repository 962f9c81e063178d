"""The panel beside the diagram: how the newest numbers, or those that were clicked, come about."""

from collections.abc import Iterable

from mlp_core.analysis.worked_step import NUDGE, Parameter, WorkedStep
from mlp_core.data.sources.clouds import CLASS_NAMES
from mlp_core.ui.playground import by_hand_lines as lines
from mlp_core.ui.playground.by_hand_lines import Line, number, parameter_name, unit_name
from mlp_core.ui.playground.by_hand_state import Stage, Unit
from mlp_core.ui.widgets.markup import Html, tag

AGREEMENT = 1e-4  # a central difference is off by about NUDGE², unless it spans a corner


def working(step: WorkedStep, stage: Stage, picked: Parameter | Unit | None) -> Html:
    if isinstance(picked, Parameter) and stage.has_delta(picked.layer):
        return tag("div", *_of_weight(step, stage, picked))
    if isinstance(picked, Unit) and stage.has_output(picked.layer):
        return tag("div", *_of_unit(step, stage, picked))
    if stage.presses == 0:
        parts = _introduction(step)
    elif stage.presses <= step.last:
        parts = _forward(step, stage.presses)
    else:
        parts = _backward(step, max(1, 2 * step.last + 1 - stage.presses))
    if isinstance(picked, Parameter):
        name = parameter_name(step, picked)
        parts.append(_say(f"The gradient of the {name} shows once Backward has come to it."))
    return tag("div", *parts)


def _introduction(step: WorkedStep) -> list[Html]:
    return [
        tag("h2", "One point, one step"),
        _say(
            f"The network is given the ringed point, which is {CLASS_NAMES[step.label]}. Each "
            "edge carries a weight, and above each unit is its bias."
        ),
        _say(tag("b", "Forward"), " works out the answer and its loss L, a layer at each press."),
        _say(tag("b", "Backward"), " finds how L changes with each unit's sum and each weight."),
        _say(tag("b", "Update"), " moves every weight a little, the way that lowers L."),
        _say(
            "Every line can be checked with a calculator. It has more decimals where it needs them."
        ),
    ]


def _forward(step: WorkedStep, layer: int) -> list[Html]:
    units = range(step.architecture.sizes[layer])
    blocks = [_block(lines.forward_lines(step, layer, u), unit_name(step, layer, u)) for u in units]
    total = "Each unit sums weight × input, and adds its bias: that is z. "
    if layer < step.last:
        bend = f"Then {step.activation.title} bends z into the activation a, which it hands on."
        if step.architecture.activation == "none":
            bend = "With no activation, it hands z on as it is."
        return [tag("h2", f"Forward: hidden layer {layer}"), _say(total, bend), *blocks]
    return [
        tag("h2", "Forward: the answer and its loss"),
        _say(total, "Softmax turns the two sums into probabilities p."),
        *blocks,
        _say(
            f"The point is {CLASS_NAMES[step.label]}. The loss, called cross-entropy, is −ln of "
            "that class's p: 0 for a sure and right answer, and more for a worse one."
        ),
        _block([lines.loss_line(step)], "loss"),
    ]


def _backward(step: WorkedStep, layer: int) -> list[Html]:
    units = range(step.architecture.sizes[layer])
    blocks = [
        _block(lines.backward_lines(step, layer, u), unit_name(step, layer, u)) for u in units
    ]
    title = f"Backward: hidden layer {layer}"
    how = (
        "The next layer's δs come back along the edges, each times its weight. Their sum, times "
        "the activation's slope, is this unit's δ."
    )
    if layer == step.last:
        title = "Backward: the output"
        how = (
            "A unit's δ is ∂L/∂z: how fast the loss grows with its sum. At the output that is p "
            "minus the target, which is 1 for the point's class and 0 for the other."
        )
    hint = _say("A weight's gradient is δ × its input. ", tag("b", "Click one"), " to see why.")
    return [tag("h2", title), _say(how), *blocks, hint]


def _of_unit(step: WorkedStep, stage: Stage, unit: Unit) -> list[Html]:
    parts = [tag("h2", f"Unit {unit_name(step, *unit)}")]
    parts += [
        _say("Forward: its sum, and what it hands on."),
        _block(lines.forward_lines(step, *unit)),
    ]
    if stage.has_delta(unit.layer):
        parts += [
            _say("Backward: its δ, which is ∂L/∂z."),
            _block(lines.backward_lines(step, *unit)),
        ]
    return parts


def _of_weight(step: WorkedStep, stage: Stage, parameter: Parameter) -> list[Html]:
    layer, unit, source = parameter
    given = "1" if source is None else unit_name(step, layer - 1, source)
    if source is not None:
        given = f"a of {given}" if layer > 1 else f"the input {given}"
    rule = f"∂L/∂w = ∂L/∂z × ∂z/∂w = δ of {unit_name(step, layer, unit)} × {given}"
    up, down = step.nudged(parameter)
    agrees = abs((up - down) / (2 * NUDGE) - step.value(parameter, step.gradients)) < AGREEMENT
    verdict = "They agree." if agrees else "They differ, since the loss bends within the nudge."
    parts = [
        tag("h2", f"The {parameter_name(step, parameter)}"),
        _say(tag("b", "Chain rule. "), rule),
        _block([*lines.backward_lines(step, layer, unit), lines.gradient_line(step, parameter)]),
        _say(tag("b", "Check. "), f"Measure L at w + {NUDGE} and at w − {NUDGE}. {verdict}"),
        _block([lines.check_line(step, parameter)]),
    ]
    if not stage.updated:
        return parts
    before, after = step.loss(), step.loss(step.updated)
    change = "falls" if after < before else "rises: the step was too long"
    if number(before) == number(after):
        change = "hardly moves"
    losses = tag("b", f"{number(before)} → {number(after)}", data_value="losses")
    return [
        *parts,
        _say(tag("b", "Update. "), "w − rate × gradient"),
        _block([lines.update_line(step, parameter)]),
        _say(f"With every weight moved, this point's loss {change}, ", losses, "."),
        _say("One point's step can raise the mean loss. Over many steps, it comes down."),
    ]


def _say(*words: object) -> Html:
    return tag("p", *words)


def _block(worked: Iterable[Line], title: str = "") -> Html:
    rows = []
    for name, arithmetic, result in worked:
        steps = f" = {arithmetic}" * (arithmetic != result)
        rows.append(tag("div.line", name, steps, " ", tag("b", f"= {result}")))
    return tag("div.block", *[tag("i", title)] * bool(title), tag("div", *rows))
