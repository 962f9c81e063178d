"""The network drawn layer by layer, lit by the input, with one unit under the lens."""

import numpy as np
import streamlit as st

from mlp_core.analysis.layers import Block, Unit, most_helpful, trace
from mlp_core.models.model import Model
from mlp_core.models.numpy_mlp import softmax
from mlp_core.numbers import percent, probability
from mlp_core.plots.activations import incoming_weights
from mlp_core.plots.base import NEGATIVE, POSITIVE
from mlp_core.ui.inputs import Input, gallery, look_of, thumbnail
from mlp_core.ui.inputs.current import choose_source, read_input, received
from mlp_core.ui.inputs.picking import example
from mlp_core.ui.kit import address
from mlp_core.ui.kit.components import chart, clickable
from mlp_core.ui.kit.errors import explained
from mlp_core.ui.kit.inspection import pool, pool_trace
from mlp_core.ui.kit.layout import narrow_and_wide
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.markup import Html, note, tag, text

HELPFUL_AT_ONCE = 10


@st.fragment  # a stroke reruns only this
@explained()
def network(choice: Choice) -> None:
    model = choice.model
    dataset, sizes = model.dataset, model.architecture.sizes
    layer = address.get_int("layer", 1, len(sizes) - 1, 1)
    lens = layer, address.get_int("unit", 1, sizes[layer], 1) - 1
    named = set(address.get_list("silenced") or ())
    hidden = ((i, unit) for i in range(1, len(sizes) - 1) for unit in range(sizes[i]))
    silenced = frozenset(unit for unit in hidden if _name(unit) in named)
    left, right = narrow_and_wide()
    with left:
        source, place = choose_source(dataset)
        with place:
            own = read_input(dataset, source)
        stand_in = f"a test {dataset.noun}, until you give your own"
        chosen = own or Input(example(dataset, 0).values, None, stand_in)
        st.html(received(chosen, dataset))
    with right:
        layers = trace(model, chosen.values[None], silenced=silenced)
        text(
            "Each dot is a unit: orange for a positive output, blue for a negative one. Click one "
            "to look closer.",
            muted=True,
        )
        clickable(_lit(model, layers, lens, silenced), "network", _pick)
        _silencing(model, chosen, layers, lens, silenced)
        _lens(model, layers, lens, lens in silenced)


def _pick(value: str) -> None:
    layer, unit = value.split("-")
    address.put(layer=layer, unit=int(unit) + 1)


def _name(unit: Unit) -> str:
    return f"{unit[0]}-{unit[1] + 1}"


def _lit(model: Model, layers: list[Block], lens: Unit, silenced: frozenset[Unit]) -> Html:
    rows = []
    for i, layer in enumerate(layers, start=1):
        last = i == len(layers)
        values = softmax(layer.output[0]) if last else layer.output[0]
        reach = max(1.0, float(np.abs(values).max()))
        units = []
        for unit, value in enumerate(values.tolist()):
            face = (
                [tag("b", model.dataset.classes[unit]), probability(value)]
                if last
                else ["×" * ((i, unit) in silenced)]
            )
            colour = POSITIVE if value > 0 else NEGATIVE
            units.append(
                tag(
                    "button",
                    *face,
                    title=f"unit {unit + 1}: {value:.2f}",
                    style=f"--colour:{colour};--p:{abs(value) / reach:.0%}",
                    data_pick=f"{i}-{unit}",
                    aria_pressed="true" if (i, unit) == lens else None,
                )
            )
        name = tag("b", "Output" if last else f"Layer {i}")
        rows += [
            tag("div.lab-arrow", "↓"),
            tag("div.lab-layer", name, tag("div.units.few" if last else "div.units", *units)),
        ]
    return tag("div", *rows[1:], data_answer=int(layers[-1].output.argmax()))


def _silencing(
    model: Model, chosen: Input, layers: list[Block], lens: Unit, silenced: frozenset[Unit]
) -> None:
    hidden = lens[0] < len(layers)

    def silence(units: frozenset[Unit]) -> None:
        address.put(silenced=list(map(_name, sorted(units))) or None)

    def silence_helpful() -> None:
        ranked = most_helpful(model, chosen.values, lens[0], model.architecture.width)
        silence(silenced | set([unit for unit in ranked if unit not in silenced][:HELPFUL_AT_ONCE]))

    with st.container(horizontal=True):
        label = "Restore this unit" if lens in silenced else "Silence this unit"
        st.button(label, on_click=silence, args=(silenced ^ {lens},), disabled=not hidden)
        st.button(
            f"Silence this layer's {HELPFUL_AT_ONCE} most helpful",
            on_click=silence_helpful,
            disabled=not hidden,
        )
        st.button("Restore all", on_click=silence, args=(frozenset(),), disabled=not silenced)
    with st.container():
        if silenced:
            classes = model.dataset.classes
            before, after = (
                model.probabilities(chosen.values[None])[0],
                softmax(layers[-1].output[0]),
            )
            note(
                f"With {len(silenced)} silenced, the answer is {classes[after.argmax()]} at "
                f"{percent(after.max())}. With all units it is {classes[before.argmax()]} at "
                f"{percent(before.max())}."
            )


def _lens(model: Model, layers: list[Block], lens: Unit, silenced: bool) -> None:
    i, unit = lens
    layer, weights = layers[i - 1], model.weights[f"linear{i}.weight"][unit]
    terms, bias = weights * layer.input[0], model.weights[f"linear{i}.bias"][unit]
    name = (
        f"The output for {model.dataset.classes[unit]}"
        if i == len(layers)
        else f"Layer {i}, unit {unit + 1}"
    )
    normed = (
        f", which BatchNorm makes {layer.y[0, unit]:.2f}"
        if i in model.architecture.norm_layers
        else ""
    )
    up, down, bias = (
        round(float(n), 2) for n in (terms[terms > 0].sum(), terms[terms < 0].sum(), bias)
    )
    text(
        tag("b", f"{name}. "),
        f"Each input is multiplied by its weight. The positive products add up to {up:+.2f}, the "
        f"negative ones to {down:+.2f}, and the bias is {bias:+.2f}. The sum is "
        f"{up + down + bias:z.2f}{normed}. ",
        "It is silenced, so it puts out 0."
        if silenced
        else f"It puts out {layer.output[0, unit]:.2f}.",
    )
    with st.grid(2, min_column_width=280):
        if i > 1:
            chart(
                incoming_weights(weights, i),
                "incoming",
                "Its weights",
                "Tall bars are the units it listens to.",
            )
        else:
            st.html(look_of(model.dataset).weights(model.dataset, weights))
        images = pool(model.dataset).inputs
        values = pool_trace(model)[i - 1]
        top = np.argsort(-values.y[:, unit])[:12]
        cells = (
            thumbnail(model.dataset, images[row], f"{values.output[row, unit]:.2f}") for row in top
        )
        st.html(
            tag(
                "div",
                tag(
                    "p",
                    tag("b", "What excites it most"),
                    f", of {len(images):,} test {model.dataset.noun}s",
                ),
                gallery(model.dataset, cells, 3.8),
            )
        )
