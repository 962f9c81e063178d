"""One unit followed through BatchNorm, with the formulas filled in."""

import numpy as np
import streamlit as st

from mlp_core.analysis.layers import Block, trace
from mlp_core.analysis.normalisation import worked_sums
from mlp_core.caching import remembered
from mlp_core.models.layers.batchnorm import EPSILON
from mlp_core.plots import batchnorm as plots
from mlp_core.ui.inputs import Input
from mlp_core.ui.kit.effort import ModelKey, affordable
from mlp_core.ui.kit.inspection import choose_layer, pool
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.layout import toolbar
from mlp_core.ui.widgets.markup import tag, text

LONGEST_SUM = 18  # the characters of three numbers that fit a column at full size


def one_unit(choice: Choice, chosen: Input) -> None:
    model = choice.model
    architecture = model.architecture
    with toolbar():
        i = choose_layer(architecture.depth)
        unit = controls.number("Unit", "unit", (1, architecture.sizes[i], 1), 1, width=140) - 1
        count = affordable(len(pool(model.dataset).labels), model)
        text(
            f"One unit, step by step. The sums and the dashed lines are for your input. The "
            f"histograms are of {count:,} test {model.dataset.noun}s."
        )
    own, many = trace(model, chosen.values[None])[i - 1], _block(ModelKey.of(choice), i, count)
    names = ("running_mean", "running_var", "gamma", "beta")
    learned = (float(model.weights[f"norm{i}.{name}"][unit]) for name in names)
    sums = worked_sums(architecture.activation, float(own.x[0, unit]), *learned)
    x, mean, var, gamma, beta, x_hat, y, out = (
        np.format_float_positional(n, trim="-") for n in sums
    )
    name = "id" if architecture.activation == "none" else architecture.activation
    f = rf"\operatorname{{{name}}}"
    stages = (
        (
            "x",
            "The weighted sum, at whatever centre and spread the weights give it.",
            rf"x &= w \cdot \text{{input}} + b \\ &= \mathbf{{{x}}}",
        ),
        (
            "x̂",
            "Less the running mean μ, over the running deviation: centred near 0.",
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
            f"after {architecture.activation}",
            "The activation bends it. Values piled up at an end pass on little gradient.",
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
                words = tag("b", f"{step}. {title}"), tag("span.lab-muted", look_for)
                st.html(tag("div.lab-chart-head.lab-step", *words))
                with st.container(key=f"formula-{step}"):
                    st.latex(rf"{size}\begin{{aligned}}{formula}\end{{aligned}}")
                chart(figure, f"stage-{step}")


@remembered
def _block(key: ModelKey, layer: int, count: int) -> Block:
    model = key.model
    return trace(model, pool(model.dataset).inputs[:count])[layer - 1]
