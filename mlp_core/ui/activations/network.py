"""The network lit by the input, with one unit selected and some perhaps silenced."""

import re
from functools import partial

import numpy as np
import streamlit as st

from mlp_core.analysis.layers import LayerValues, Unit, most_helpful, trace
from mlp_core.models.model import Model
from mlp_core.models.tasks import softmax
from mlp_core.numbers import percent
from mlp_core.ui.activations.diagram import diagram
from mlp_core.ui.activations.unit import show_weights_and_examples, worked_sum
from mlp_core.ui.inputs import Input, label_text
from mlp_core.ui.inputs.current import follow_input, given_input, offer_source, received, stand_in
from mlp_core.ui.inputs.number import choose_symbol
from mlp_core.ui.inputs.pen import Parts
from mlp_core.ui.inputs.relay import slot
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.errors import attempt, explained, show_refusal
from mlp_core.ui.widgets.layout import narrow_and_wide
from mlp_core.ui.widgets.markup import Html, tag

HELPFUL_AT_ONCE = 10
FACE = 60  # pixels
HINT = tag("div.lab-muted", "Each dot is a unit: orange if positive, blue if negative. Click one.")


def network(choice: Choice) -> None:
    model = choice.model
    dataset, sizes = model.dataset, model.architecture.sizes
    layer = address.get_int("layer", 1, len(sizes) - 1, 1)
    selected = layer, address.get_int("unit", 1, sizes[layer], 1) - 1
    silenced = _silenced(model)
    left, right = narrow_and_wide()
    with left, st.container(gap="xsmall"):
        offer = offer_source(dataset)
        slot("received", choose_symbol)
    follow_input(dataset, offer, partial(_parts, model, selected, silenced))
    with right, st.container(key="network-and-unit", horizontal=True):
        with st.container(key="network", gap="xsmall"):
            slot("silenced")
            slot("network", _pick)
        with st.container(key="unit", gap="xsmall"):
            slot("working")
            _silencing(model, selected, silenced)
            with explained():
                show_weights_and_examples(choice, selected)


def _parts(model: Model, selected: Unit, silenced: frozenset[Unit], own: Input | None) -> Parts:
    dataset = model.dataset
    chosen = own or stand_in(dataset)
    layers = trace(model, chosen.values[None], silenced=silenced)
    return {
        "received": received(chosen, dataset, FACE, choosing=True),
        "network": diagram(model, layers, selected, silenced),
        "working": worked_sum(model, layers, selected, selected in silenced),
        "silenced": _effect(model, chosen, layers, len(silenced)) if silenced else HINT,
    }


def _pick(value: str) -> None:
    layer, unit = value.split("-")
    address.put(layer=layer, unit=int(unit) + 1)


def _silenced(model: Model) -> frozenset[Unit]:
    """The hidden units that the address names, as in 2-17: layer 2, unit 17."""
    widths = dict(enumerate(model.architecture.sizes[1:-1], start=1))
    names = (
        re.fullmatch(r"(\d\d?)-(\d{1,4})", name) for name in address.get_list("silenced") or ()
    )
    units = ((int(name[1]), int(name[2]) - 1) for name in names if name)
    return frozenset((i, unit) for i, unit in units if 0 <= unit < widths.get(i, 0))


def _silencing(model: Model, selected: Unit, silenced: frozenset[Unit]) -> None:
    sizes = model.architecture.sizes
    hidden = selected[0] < len(sizes) - 1

    def silence(units: frozenset[Unit]) -> None:
        address.put(silenced=[f"{i}-{unit + 1}" for i, unit in sorted(units)] or None)

    def silence_helpful() -> None:
        chosen = given_input(model.dataset) or stand_in(model.dataset)
        ranked = most_helpful(model, chosen.values, selected[0], sizes[selected[0]])
        silence(silenced | set([unit for unit in ranked if unit not in silenced][:HELPFUL_AT_ONCE]))

    with st.container(key="silencing", horizontal=True, gap="xsmall"):
        if hidden:
            label = "Restore this unit" if selected in silenced else "Silence this unit"
            st.button(label, "silence", on_click=silence, args=(silenced ^ {selected},))
            label = f"Silence the {HELPFUL_AT_ONCE} most helpful"
            st.button(
                label,
                controls.repeatable("helpful"),
                on_click=attempt,
                args=("silence", silence_helpful),
            )
        if silenced:
            st.button("Restore all", on_click=silence, args=(frozenset(),))
    show_refusal("silence")


def _effect(model: Model, chosen: Input, layers: list[LayerValues], count: int) -> Html:
    def answer(outputs: np.ndarray) -> str:
        said = label_text(model.dataset, model.task.answers(outputs))
        return (
            f"{said} at {percent(softmax(outputs.astype(float)).max())}"
            if model.dataset.classes
            else said
        )

    before, after = model.unchecked_logits(chosen.values[None])[0], layers[-1].output[0]
    words = f"With {count} silenced, the answer is {answer(after)}."
    return tag("div.lab-note", f"{words} With all units it is {answer(before)}.", role="status")
