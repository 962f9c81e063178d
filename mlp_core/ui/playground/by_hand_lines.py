"""The working of a step, as lines of arithmetic that a reader can check with a calculator.

Each result is the network's own number, to three decimals. The numbers that lead to it get as many
decimals as it takes for the line to come out right.
"""

import math
import re
from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple

from mlp_core.analysis.worked_step import NUDGE, Parameter, WorkedStep
from mlp_core.data.sources.clouds import CLASS_NAMES
from mlp_core.models.activations import ActivationName
from mlp_core.plots.base import Values

DECIMALS, MOST_DECIMALS = 3, 10
CLEARLY_ROUNDS = 0.499 * 10**-DECIMALS  # a final 5 would leave the reader in doubt
SMALL_PROBABILITY = 0.001  # below this, the loss is better written from the sums

# How a and its slope are written, for z above 0 and for the rest. {0} is z or a.
FUNCTIONS: dict[ActivationName, tuple[str, str]] = {
    "tanh": ("tanh({0})", "tanh({0})"),
    "relu": ("max(0, {0})", "max(0, {0})"),
    "elu": ("{0}", "exp({0}) − 1"),
    "sigmoid": ("1 / (1 + exp(−{0}))", "1 / (1 + exp(−{0}))"),
    "none": ("{0}", "{0}"),
}
SLOPES: dict[ActivationName, tuple[str, str]] = {
    "tanh": ("1 − {0}²", "1 − {0}²"),
    "relu": ("1", "0"),
    "elu": ("1", "{0} + 1"),
    "sigmoid": ("{0} × (1 − {0})", "{0} × (1 − {0})"),
    "none": ("1", "1"),
}
# A negative number needs none at the start, or as a function's argument.
_NEEDLESS_BRACKETS = re.compile(r"(^|\(|, )\((−[\d.]+)\)(?!²)")


class Line(NamedTuple):
    name: str
    arithmetic: str
    result: str


def number(value: float, decimals: int = DECIMALS) -> str:
    """Rounded as at school, where a final 5 goes up, and without zeros at the end."""
    exact = Decimal(f"{value:.{decimals + 6}f}")  # in binary, 0.0025 can come out as 0.00249…9
    text = f"{exact.quantize(Decimal(10) ** -decimals, ROUND_HALF_UP):f}".rstrip("0").rstrip(".")
    return "0" if text == "-0" else text.replace("-", "−")


def unit_name(step: WorkedStep, layer: int, unit: int) -> str:
    if layer in (0, step.last):
        return CLASS_NAMES[unit] if layer else "xy"[unit]
    return f"h{sum(step.architecture.sizes[1:layer]) + unit + 1}"


def parameter_name(step: WorkedStep, parameter: Parameter) -> str:
    layer, unit, source = parameter
    if source is None:
        return f"bias of {unit_name(step, layer, unit)}"
    return f"weight from {unit_name(step, layer - 1, source)} to {unit_name(step, layer, unit)}"


def forward_lines(step: WorkedStep, layer: int, unit: int) -> list[Line]:
    """The unit's sum, and its activation or probability."""
    *weights, bias = (step.value(p) for p in step.parameters(layer, unit))
    z, output = step.sums(layer), step.outputs(layer)[unit]
    total = _weighted("z", weights, list(step.outputs(layer - 1)), z[unit], bias)
    if layer == step.last:
        form = f"exp({{{unit}}}) / (exp({{0}}) + exp({{1}}))"
        return [total, _line("p", form, lambda *z: _share(z, unit), z, output)]
    form = FUNCTIONS[step.architecture.activation][bool(z[unit] <= 0)]
    return [total, _line("a", form, step.activation.function, [z[unit]], output)]


def loss_line(step: WorkedStep) -> Line:
    p, label = step.outputs(step.last)[step.label], step.label
    if p > SMALL_PROBABILITY:
        return _line("L", "−ln({0})", lambda p: -math.log(p), [p], step.loss())
    form = f"ln(exp({{0}}) + exp({{1}})) − {{{label}}}"
    return _line(
        "L", form, lambda *z: -math.log(_share(z, label)), step.sums(step.last), step.loss()
    )


def backward_lines(step: WorkedStep, layer: int, unit: int) -> list[Line]:
    """How the unit gets its δ."""
    delta, output = step.deltas(layer)[unit], step.outputs(layer)[unit]
    if layer == step.last:
        target = float(unit == step.label)
        return [_line("δ", "{0} − {1}", lambda p, t: p - t, [output, target], delta)]
    later = list(step.deltas(layer + 1))
    weights = [step.value(Parameter(layer + 1, to, unit)) for to in range(len(later))]
    back, slope = step.returns(layer)[unit], step.slopes(layer)[unit]
    form = SLOPES[step.architecture.activation][bool(step.sums(layer)[unit] <= 0)]
    return [
        _weighted("∂L/∂a", weights, later, back),
        _line("slope", form, lambda a: step.activation.slope(None, a), [output], slope),
        _product("δ", [back, slope], delta),
    ]


def gradient_line(step: WorkedStep, parameter: Parameter) -> Line:
    """The chain rule's last link. A bias is a weight whose input is 1."""
    layer, unit, source = parameter
    given = 1 if source is None else step.outputs(layer - 1)[source]
    return _product(
        "∂L/∂w", [step.deltas(layer)[unit], given], step.value(parameter, step.gradients)
    )


def check_line(step: WorkedStep, parameter: Parameter) -> Line:
    up, down = step.nudged(parameter)

    def slope(up: float, down: float) -> float:
        return (up - down) / (2 * NUDGE)

    return _line("slope", f"({{0}} − {{1}}) / {2 * NUDGE}", slope, [up, down], slope(up, down))


def update_line(step: WorkedStep, parameter: Parameter) -> Line:
    values = [step.value(parameter), step.rate, step.value(parameter, step.gradients)]
    new = step.value(parameter, step.updated)
    return _line("new w", "{0} − {1} × {2}", lambda w, rate, g: w - rate * g, values, new)


def _weighted(
    name: str, weights: list[float], inputs: list[float], result: float, *bias: float
) -> Line:
    count = len(weights)
    terms = [f"{{{i}}} × {{{count + i}}}" for i in range(count)] + [f"{{{2 * count}}}"] * len(bias)

    def total(*values: float) -> float:
        return sum(values[i] * values[count + i] for i in range(count)) + sum(values[2 * count :])

    return _line(name, " + ".join(terms), total, [*weights, *inputs, *bias], result)


def _product(name: str, factors: list[float], result: float) -> Line:
    return _line(name, "{0} × {1}", lambda a, b: a * b, factors, result)


def _share(z: Sequence[float], unit: int) -> float:
    return math.exp(z[unit]) / sum(map(math.exp, z))


def _read(text: str) -> float:
    return float(text.replace("−", "-"))


def _line(name: str, form: str, formula: Callable[..., Any], values: Values, result: float) -> Line:
    """`form` is the text of `formula`, with a numbered place for each value."""
    for decimals in range(DECIMALS, MOST_DECIMALS + 1):
        texts = [number(value, decimals) for value in values]
        if abs(formula(*map(_read, texts)) - _read(number(result))) < CLEARLY_ROUNDS:
            break
    written = form.format(*(f"({text})" if text[0] == "−" else text for text in texts))
    return Line(name, _NEEDLESS_BRACKETS.sub(r"\1\2", written), number(result))
