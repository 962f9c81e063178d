"""BatchNorm folded into the weights: one unit's sums, the network without it, and its answers."""

from functools import partial

import numpy as np
import streamlit as st

from mlp_core.analysis.folding import fold
from mlp_core.analysis.layers import trace, weights_of
from mlp_core.caching import remembered
from mlp_core.data.datasets import is_available, load_split
from mlp_core.exports import FORMATS, export_model
from mlp_core.models.layers.batchnorm import EPSILON, BatchNorm
from mlp_core.models.model import Model
from mlp_core.models.tasks import METRICS
from mlp_core.numbers import counted, rounded_for
from mlp_core.ui.batchnorm.one_unit import choose_unit, show_formula
from mlp_core.ui.inputs import Input
from mlp_core.ui.kit.inspection import affordable, sample
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.names import slug
from mlp_core.ui.widgets.layout import download_button, toolbar
from mlp_core.ui.widgets.markup import table, tag, text, tiles


def folding(choice: Choice, chosen: Input) -> None:
    model, folded = choice.model, _folded(choice)
    with toolbar():
        layer, unit = choose_unit(model.architecture)
        text(
            "After training, BatchNorm only scales and shifts each sum by fixed numbers. The "
            "weights and the bias can do that themselves.",
            " The unit is the first member's." * (model.architecture.members > 1),
        )
        with st.popover("Download it folded", icon=":material/download:"):
            for kind in FORMATS:
                name = f"{slug(choice.style.name)}-folded.{kind}"
                content = partial(export_model, folded, kind)
                download_button(f".{kind}", content, name, width="stretch")
    with st.grid(3, min_column_width=300):
        steps = _steps(model.member(), folded.member(), layer, unit, chosen)
        for number, step in enumerate(steps, start=1):
            with st.container(gap="xsmall"):
                show_formula(number, *step)
    scores, difference, words = _agreement(choice)
    with st.grid(2, min_column_width=340, gap="medium"):
        rows = (
            [title, _layers(each), f"{each.architecture.parameter_count:,}", score]
            for (title, score), each in zip(scores.items(), (model, folded), strict=True)
        )
        metric = METRICS[model.task.metric].title
        table(["Network", "Layers", "Parameters", metric[0].upper() + metric[1:]], rows)
        st.html(tag("div", tiles(difference), tag("span.lab-muted", words)))


@remembered
def _folded(choice: Choice) -> Model:
    return fold(choice.model)


def _layers(model: Model) -> str:
    net = model.architecture
    each = f"{net.depth + 1} linear" + f" + {net.depth} BatchNorm" * net.batchnorm
    return f"{net.members} × ({each})" + " + gate" * net.has_gate if net.members > 1 else each


def _steps(
    model: Model, folded: Model, layer: int, unit: int, chosen: Input
) -> list[tuple[str, str, str]]:
    """Titles, words and formulas. The numbers are rounded so that the sums work by hand."""
    (norm,) = model.blocks[layer - 1].all(BatchNorm)
    gamma, beta, mean, var = (float(each[unit]) for each in norm.own(model.weights))
    w, b = (each[unit] for each in weights_of(model, layer))
    place, scale = np.abs(w).argmax(), gamma / (var + EPSILON) ** 0.5
    gamma, var = rounded_for(lambda gamma, var: gamma / (var + EPSILON) ** 0.5, gamma, var)
    s, b, mean, beta = rounded_for(lambda s, b, m, beta: s * (b - m) + beta, scale, b, mean, beta)
    s_of_w, w_i = rounded_for(lambda s, w: s * w, scale, w[place])
    new_w, new_b = (each[unit] for each in weights_of(folded, layer))
    before, after = (trace(m, chosen.values[None])[layer - 1].y[0, unit] for m in (model, folded))
    n = partial(np.format_float_positional, trim="-")
    return [
        (
            "The scale",
            "What BatchNorm multiplies this unit's sum by.",
            rf"s &= \frac{{\gamma}}{{\sqrt{{\sigma^2 + \epsilon}}}} \\"
            rf"&= \frac{{{n(gamma)}}}{{\sqrt{{{n(var)} + {EPSILON:.5f}}}}} = {_bold(scale)}",
        ),
        (
            "New weights and bias",
            "All its weights are scaled. This one is the largest.",
            rf"w' &= s\,w = {n(s_of_w)} \cdot ({n(w_i)}) = {_bold(new_w[place])} \\"
            rf"b' &= s\,(b - \mu) + \beta = {_bold(new_b)} \\"
            rf"&\footnotesize = {n(s)} \cdot ({n(b)} - ({n(mean)})) + ({n(beta)})",
        ),
        (
            "The same sum",
            "For your input, with BatchNorm and without.",
            rf"\operatorname{{BatchNorm}}(w \cdot \text{{input}} + b) &= {_bold(before)} \\"
            rf"w' \cdot \text{{input}} + b' &= {_bold(after)}",
        ),
    ]


def _bold(result: float) -> str:
    return rf"\mathbf{{{result:z.3f}}}"


@remembered
def _agreement(choice: Choice) -> tuple[dict[str, str], dict[str, str], str]:
    """Both networks' scores, how far their outputs differ, and a sentence on what was compared."""
    model, dataset = choice.model, choice.model.dataset
    part = "validation" if is_available(dataset) else "test"
    split = load_split(dataset, "validation") if part == "validation" else sample(dataset)
    inputs, labels = split.take(slice(affordable(len(split.labels), model, passes=2)))
    before, after = model.logits(inputs), _folded(choice).logits(inputs)
    task, gap = model.task, float(np.abs(after - before).max())
    scores = {
        title: METRICS[task.metric].show(task.score(outputs, labels).value, 2)
        for title, outputs in (("Trained", before), ("Folded", after))
    }
    digits = np.format_float_positional(gap, 1, fractional=False, trim="-")
    difference = {"Largest difference in an output": f"{digits} {dataset.label_unit or ''}"}
    if dataset.classes:
        changed = (task.answers(before) != task.answers(after)).sum()
        difference = {"Answers that changed": f"{changed:,} of {len(labels):,}"} | difference
    compared = counted(len(labels), f"{part} {dataset.noun}")
    words = f"On {compared}. The difference is the computer's rounding."
    return scores, difference, words
