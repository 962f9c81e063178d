"""One unit, close up: its sum for the input, its weights and what excites it."""

import numpy as np
import streamlit as st

from mlp_core.analysis.layers import Block, Unit
from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.model import Model
from mlp_core.plots.activations import incoming_weights
from mlp_core.ui.activations.lit import DETAILS
from mlp_core.ui.inputs import gallery, look_of, thumbnail
from mlp_core.ui.kit.inspection import pool, pool_trace
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.markup import Html, tag

PICTURES_SHOWN, ROWS_SHOWN = 6, 2


def working(model: Model, layers: list[Block], lens: Unit, silenced: bool) -> Html:
    """From the unit's inputs to its output, as a sum that adds up as printed."""
    i, unit = lens
    built, layer, last = model.architecture, layers[i - 1], i == len(layers)
    products = model.weights[f"linear{i}.weight"][unit] * layer.input[0]
    ups, downs = products[products > 0], products[products < 0]
    up, down, bias = (
        round(float(n), 2) for n in (ups.sum(), downs.sum(), model.weights[f"linear{i}.bias"][unit])
    )
    steps = {
        f"{len(ups):,} positive products add up to": up,
        f"{len(downs):,} negative products add up to": down,
        "Its bias, a learned constant": bias,
        "Sum": up + down + bias,
    }
    if i in built.norm_layers:
        steps["After BatchNorm"] = layer.y[0, unit]
    if last and i in built.active_layers:
        steps[f"After {ACTIVATIONS[built.activation].title}"] = layer.output[0, unit]
    if silenced:
        steps["Output, as it is silenced"] = 0
    elif last:
        steps["Score, which softmax makes a probability"] = layer.output[0, unit]
    else:
        steps[f"Output, after {ACTIVATIONS[built.activation].title}"] = layer.output[0, unit]
    name = (
        f"The output for {model.dataset.classes[unit]}" if last else f"Layer {i}, unit {unit + 1}"
    )
    inputs = (
        f"output of layer {i - 1}" if i > 1 else "pixel" if model.dataset.is_pictures else "input"
    )
    rows = (tag("tr", tag("th", step), tag("td", f"{n:+z.2f}")) for step, n in steps.items())
    words = tag("p", tag("b", f"{name}."), f" It multiplies each {inputs} by a weight.")
    return tag("div.lab-working", words, tag("table", *rows), id=DETAILS)


def show_character(model: Model, lens: Unit) -> None:
    """What does not depend on the input."""
    (i, unit), dataset = lens, model.dataset
    weights = model.weights[f"linear{i}.weight"][unit]
    if i > 1:
        title = "Its weights: it listens most to the tallest"
        chart(incoming_weights(weights, i), "incoming", title)
    else:
        st.html(look_of(dataset).weights(dataset, weights))
    inputs, values = pool(dataset).inputs, pool_trace(model)[i - 1]
    top = np.argsort(-values.y[:, unit])[: ROWS_SHOWN if dataset.noun == "row" else PICTURES_SHOWN]
    cells = (thumbnail(dataset, inputs[row], f"{values.output[row, unit]:.2f}") for row in top)
    among = f": the top {len(top)} of {len(inputs):,} test {dataset.noun}s"
    heading = tag("p", tag("b", "What excites it"), among)
    st.html(tag("div.lab-exciting", heading, gallery(dataset, cells)))
