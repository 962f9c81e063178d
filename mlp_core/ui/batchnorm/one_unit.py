"""One unit followed through BatchNorm or LayerNorm, with the formulas filled in."""

import numpy as np
import streamlit as st

from mlp_core.analysis.layers import LayerValues, Unit, activation_of, norm_of, trace
from mlp_core.analysis.normalisation import worked_sums
from mlp_core.caching import remembered
from mlp_core.models.architecture import Architecture
from mlp_core.models.layers.batchnorm import EPSILON
from mlp_core.models.layers.residual import Residual
from mlp_core.numbers import counted
from mlp_core.plots import batchnorm as plots
from mlp_core.ui.inputs import Input
from mlp_core.ui.kit.inspection import affordable, choose_layer, sample
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.layout import toolbar
from mlp_core.ui.widgets.markup import heading, note, text

LONGEST_SUM = 18  # the characters of three numbers that fit a column at full size


def one_unit(choice: Choice, chosen: Input) -> None:
    model = choice.model
    with toolbar():
        i, unit = choose_unit(model.architecture)
        count = affordable(len(sample(model.dataset).labels), model)
        text(
            f"One unit, step by step. The sums and the dashed lines are for your input. The "
            f"histograms are of {counted(count, f'test {model.dataset.noun}')}."
        )
    own, many = trace(model, chosen.values[None])[i - 1], _block(choice, i, count)
    norm, activation = norm_of(block := model.blocks[i - 1]), activation_of(block)
    assert norm and activation
    gammas, betas, *running = norm.own(model.weights)
    if running:
        mu, variance = (each[unit] for each in running)
        centring = "Less the running mean μ, over the running deviation: centred near 0."
    else:
        mu, variance = own.x.mean(), own.x.var()
        centring = "Less the mean μ of this layer's sums for this input, over their deviation."
    given = own.x[0, unit], mu, variance, gammas[unit], betas[unit]
    sums = worked_sums(activation, *map(float, given))
    x, mean, var, gamma, beta, x_hat, y, out = (
        np.format_float_positional(n, trim="-") for n in sums
    )
    f = rf"\operatorname{{{activation.title}}}"
    stages = (
        (
            "x",
            "The weighted sum, at whatever centre and spread the weights give it.",
            rf"x &= w \cdot \text{{input}} + b \\ &= \mathbf{{{x}}}",
        ),
        (
            "x̂",
            centring,
            rf"\hat x &= \frac{{x - \mu}}{{\sqrt{{\sigma^2 + \epsilon}}}} \\"
            rf"&= \frac{{{x} - ({mean})}}{{\sqrt{{{var} + {EPSILON:.5f}}}}}"
            rf"= \mathbf{{{x_hat}}}",
        ),
        (
            "γx̂ + β",
            "The same shape, at the spread γ and the centre β that the unit learned.",
            rf"y &= \gamma \hat x + \beta \\ &= {gamma} \cdot ({x_hat}) + ({beta}) \\"
            rf"&= \mathbf{{{y}}}",
        ),
        (
            f"after {activation.title}",
            "The activation bends it. The skip then adds the layer's input."
            if isinstance(block, Residual)
            else "The activation bends it. Values piled up at an end pass on little gradient.",
            rf"a &= {f}(y) \\ &= {f}({y}) \\ &= \mathbf{{{out}}}",
        ),
    )
    size = r"\footnotesize" * (max(len(x + mean + x_hat), len(gamma + x_hat + beta)) > LONGEST_SUM)
    with st.grid(4, min_column_width=250):
        for step, (title, look_for, formula) in enumerate(stages, start=1):
            figure = plots.stage(
                many[step][:, unit], float(own[step][0, unit]), title, choice.style.colour
            )
            with st.container(gap="xsmall"):
                show_formula(step, title, look_for, formula, size)
                chart(figure, f"stage-{step}")


def choose_unit(architecture: Architecture) -> Unit:
    layer = choose_layer(architecture.depth)
    span = 1, architecture.sizes[layer], 1
    return layer, controls.number("Unit", "unit", span, 1, width=140) - 1


def show_formula(step: int, title: str, look_for: str, formula: str, size: str = "") -> None:
    st.html(heading(f"{step}. {title}", look_for, "margin:0"))
    with st.container(key=f"formula-{step}"):
        st.latex(rf"{size}\begin{{aligned}}{formula}\end{{aligned}}")


def only_one_unit() -> None:
    """What the other tabs say of LayerNorm."""
    note(
        "This view has no meaning for LayerNorm, which takes the mean and the variance over each "
        "example's own units. It keeps no running statistics that could be folded into the "
        "weights, and no answer depends on the batch. One unit shows how it works."
    )


@remembered
def _block(choice: Choice, layer: int, count: int) -> LayerValues:
    model = choice.model
    return trace(model, sample(model.dataset).inputs[:count])[layer - 1]
