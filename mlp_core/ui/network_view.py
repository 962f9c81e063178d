"""The network drawn layer by layer, lit by the input, with one unit under the lens."""

import numpy as np
import streamlit as st

from mlp_core.analysis.layers import Layer, Unit, most_helpful, trace
from mlp_core.models.model import Model
from mlp_core.models.numpy_mlp import softmax
from mlp_core.plots.activations import incoming_weights
from mlp_core.plots.base import NEGATIVE, POSITIVE
from mlp_core.ui.components import chart, clickable
from mlp_core.ui.errors import explained
from mlp_core.ui.inputs import Input, choose_source, example, read_input, received
from mlp_core.ui.inspection import pool, pool_trace
from mlp_core.ui.layout import narrow_and_wide
from mlp_core.ui.library import Choice
from mlp_core.ui.markup import Html, note, tag, text
from mlp_core.ui.pictures import gallery, picture, signed_pixels, thumbnail

HELPFUL_AT_ONCE = 10


@st.fragment  # a stroke reruns only this
@explained()
def network(choice: Choice) -> None:
    model, state = choice.model, st.session_state
    dataset = model.architecture.dataset
    if state.get("lens-model") != choice.id:
        state.update({"lens-model": choice.id, "lens": (1, 0), "silenced": frozenset()})
    left, right = narrow_and_wide()
    with left:
        with choose_source(dataset)[1]:
            own = read_input(dataset, "activations")
        stand_in = Input(example(dataset, 0).image, None, "a test image, until you give your own")
        chosen = own or stand_in
        st.html(received(chosen, dataset))
    with right:
        layers = trace(model, chosen.image[None], silenced=state["silenced"])
        text(
            "Each dot is a unit: orange for a positive output, blue for a negative one. Click one "
            "to look closer.",
            muted=True,
        )
        clickable(_lit(model, layers, state["lens"], state["silenced"]), "network", _pick)
        _silencing(model, chosen, layers)
        _lens(model, layers, state["lens"])


def _pick(value: str) -> None:
    layer, unit = value.split("-")
    st.session_state["lens"] = int(layer), int(unit)


def _lit(model: Model, layers: list[Layer], lens: Unit, silenced: frozenset[Unit]) -> Html:
    rows = []
    for i, layer in enumerate(layers, start=1):
        last = i == len(layers)
        values = softmax(layer.output[0]) if last else layer.output[0]
        reach = max(1.0, float(np.abs(values).max()))
        units = []
        for unit, value in enumerate(values.tolist()):
            face = (
                [tag("b", model.dataset.classes[unit]), f"{value:.0%}"]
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


def _silencing(model: Model, chosen: Input, layers: list[Layer]) -> None:
    state = st.session_state
    lens, silenced = state["lens"], state["silenced"]
    hidden = lens[0] < len(layers)

    def silence(units: frozenset[Unit]) -> None:
        state["silenced"] = units

    def silence_helpful() -> None:
        ranked = most_helpful(model, chosen.image, lens[0], model.architecture.width)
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
                model.probabilities(chosen.image[None])[0],
                softmax(layers[-1].output[0]),
            )
            note(
                f"With {len(silenced)} silenced, the answer is {classes[after.argmax()]} at "
                f"{after.max():.1%}. With all units it is {classes[before.argmax()]} at "
                f"{before.max():.1%}."
            )


def _lens(model: Model, layers: list[Layer], lens: Unit) -> None:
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
    text(
        tag("b", f"{name}. "),
        f"Its inputs times their weights give {terms[terms > 0].sum():+.2f} and "
        f"{terms[terms < 0].sum():+.2f}, and its bias is {bias:+.2f}. The sum is "
        f"{layer.x[0, unit]:.2f}{normed}. ",
        "It is silenced, so it puts out 0."
        if lens in st.session_state["silenced"]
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
            st.html(_weight_image(weights.reshape(model.dataset.shape)))
        images = pool(model.architecture.dataset).images
        values = pool_trace(model)[i - 1]
        top = np.argsort(-values.y[:, unit])[:12]
        cells = (thumbnail(images[row], f"{values.output[row, unit]:.2f}") for row in top)
        st.html(
            tag(
                "div",
                tag("p", tag("b", "What excites it most"), f", of {len(images):,} test images"),
                gallery(cells, 3.8),
            )
        )


def _weight_image(weights: np.ndarray) -> Html:
    if weights.ndim == 2:
        pixels, key = (
            signed_pixels(weights),
            "Ink on orange raises the sum, and ink on blue lowers it.",
        )
    else:
        pixels = (127.5 + 45 * weights / (weights.std() + 1e-30)).clip(0, 255)
        key = "A picture with these colours in these places raises the sum. Grey is a weight of 0."
    words = tag("div", tag("b", "Its weights"), tag("br"), tag("span.lab-muted", key))
    return tag("div.lab-row", picture(pixels, "The unit's weights as an image", 160), words)
