"""One unit, close up: its sum for the input, its weights and what excites it."""

from functools import partial

import numpy as np
import streamlit as st

from mlp_core.analysis.layers import LayerValues, Unit, activation_of, norm_of, weights_of
from mlp_core.models.layers.residual import Residual
from mlp_core.models.model import Model
from mlp_core.numbers import counted
from mlp_core.plots.activations import incoming_weights
from mlp_core.ui.activations.diagram import DETAILS
from mlp_core.ui.inputs import gallery, label_text, look_of, thumbnail
from mlp_core.ui.kit.inspection import sample, sample_trace
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.markup import Html, tag

PICTURES_SHOWN, ROWS_SHOWN = 6, 2


def worked_sum(model: Model, layers: list[LayerValues], selected: Unit, silenced: bool) -> Html:
    """From the unit's inputs to its output, as a sum that adds up as printed."""
    i, unit = selected
    dataset, block, layer = model.dataset, model.blocks[i - 1], layers[i - 1]
    matrix, biases = weights_of(model, i)
    products, last = matrix[unit] * layer.input[0], i == len(layers)
    ups, downs = products[products > 0], products[products < 0]
    up, down, bias = (round(float(n), 2) for n in (ups.sum(), downs.sum(), biases[unit]))
    steps = {
        f"The sum of {counted(len(ups), 'positive product')}": up,
        f"The sum of {counted(len(downs), 'negative product')}": down,
        "Its bias, a learned constant": bias,
        "Sum": up + down + bias,
    }
    if norm := norm_of(block):
        steps[f"After {type(norm).__name__}"] = layer.y[0, unit]
    is_residual, output = isinstance(block, Residual), layer.output[0, unit]
    if activation := activation_of(block):
        after = "After" if last or is_residual or silenced else "Output, after"
        steps[f"{after} {activation.title}"] = layer.activated[0, unit]
    if is_residual:
        steps[f"Layer {i - 1}'s unit {unit + 1}, by the skip"] = layer.input[0, unit]
    if silenced:
        steps["Output, as it is silenced"] = 0
    elif is_residual:
        steps["Output: the two added"] = output
    elif last and dataset.classes:
        steps["Score, which softmax makes a probability"] = output
    shown = {step: f"{n:+z.2f}" for step, n in steps.items()}
    if last and not dataset.classes:
        shown["× the labels' deviation, + their mean"] = label_text(dataset, output)
    name = f"Layer {i}, unit {unit + 1}"
    if last:
        name = f"The output for {dataset.classes[unit]}" if dataset.classes else "The output"
    inputs = f"output of layer {i - 1}" if i > 1 else "pixel" if dataset.is_pictures else "input"
    rows = (tag("tr", tag("th", step), tag("td", n)) for step, n in shown.items())
    words = tag("p", tag("b", f"{name}."), f" It multiplies each {inputs} by a weight.")
    return tag("div.lab-working", words, tag("table", *rows), id=DETAILS)


def show_weights_and_examples(choice: Choice, selected: Unit) -> None:
    """What does not depend on the input."""
    (i, unit), model, dataset = selected, choice.model, choice.dataset
    weights = weights_of(model, i)[0][unit]
    if i > 1:
        title = "Its weights: it listens most to the tallest"
        chart(incoming_weights(weights, i), "incoming", title)
    else:
        st.html(look_of(dataset).weights(dataset, weights))
    inputs, values = sample(dataset).inputs, sample_trace(choice)[i - 1]
    # Ties on the activation's flat end are still apart before it. A skip changes the order.
    ranked = values.output if isinstance(model.blocks[i - 1], Residual) else values.y
    is_answer = i == len(model.blocks) and not dataset.classes
    caption = partial(label_text, dataset) if is_answer else "{:.2f}".format
    top = np.argsort(-ranked[:, unit])[: ROWS_SHOWN if dataset.noun == "row" else PICTURES_SHOWN]
    cells = (thumbnail(dataset, inputs[row], caption(values.output[row, unit])) for row in top)
    among = f": the top {len(top)} of {len(inputs):,} test {dataset.noun}s"
    heading = tag("p", tag("b", "What excites it"), among)
    st.html(tag("div.lab-exciting", heading, gallery(dataset, cells)))
