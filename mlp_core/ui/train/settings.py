"""The Train page's settings."""

from collections.abc import Collection
from functools import partial
from typing import Any

import streamlit as st

from mlp_core.data.description import Dataset
from mlp_core.models.architecture import IN_THE_NAME, NETWORKS
from mlp_core.setting import GROUPS
from mlp_core.training.presets import AUTO, DESCRIPTIONS, PRESETS, Preset
from mlp_core.training.recipe import Recipe
from mlp_core.ui.train.links import OFFERED, changes, devices, has_auto, recipe_from_link
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.markup import warn

TYPED = [name for name, setting in OFFERED.items() if setting.kind is str]


def choose_starting_point(dataset: Dataset) -> tuple[Recipe, Preset]:
    """Network and preset. Changing one of them resets the other settings."""
    names = ("model", "preset", *OFFERED)
    asked = {name: text for name in names if (text := address.get(name)) is not None}
    recipe, preset, ignored = recipe_from_link(dataset, asked)
    ignored = [name for name in ignored if name not in TYPED]
    address.put(**dict.fromkeys(ignored))
    with st.container(horizontal=True, wrap=False):
        model = recipe.architecture.model  # with none in the address, the one that suits the data
        networks = [*[AUTO] * has_auto(dataset, preset, recipe.inputs), *NETWORKS]
        chosen = model if address.get("model") in NETWORKS or AUTO not in networks else AUTO
        controls.dropdown(
            "Network", "model", networks, chosen, write=partial(_reset, recipe, "model")
        )
        controls.select(
            "Preset", "preset", PRESETS, "default", write=partial(_reset, recipe, "preset")
        )
    if recipe.applies("inputs"):
        how = {"write": partial(_reset, recipe, "inputs"), "help": OFFERED["inputs"].help}
        labels = {"features": "Features", "pixels": "Pixels"}
        controls.segments("Inputs", "inputs", labels, recipe.inputs, width="stretch", **how)
    going_on = f"Goes on from the weights of the shipped {recipe.architecture.name}."
    st.caption(going_on if recipe.start_from else DESCRIPTIONS[preset])
    with st.container():
        if ignored:
            warn(f"An invalid value for {', '.join(ignored)} was left out.")
    return recipe, preset


def mistyped(dataset: Dataset) -> list[str]:
    """What is wrong with the text boxes. A wrong text stays in its box, and Start waits for it."""
    typed = {name: text for name in TYPED if (text := address.get(name))}
    return [
        f"“{OFFERED[name].label}” cannot be “{typed[name]}”. {OFFERED[name].help}"
        for name in recipe_from_link(dataset, typed)[2]
    ]


def show_settings(recipe: Recipe, varied: Collection[str] = ()) -> None:
    values, shown = recipe.settings, [name for name in OFFERED if _is_shown(recipe, name)]
    overruled = {*varied, *("depth", "width") * bool(values["widths"])}
    for title in GROUPS:
        with st.expander(title):
            fields = st.grid(2, min_column_width=105)
            for name in (name for name in shown if OFFERED[name].group == title):
                value = values[name]
                is_wide = isinstance(value, bool) or name == "loss"  # half a column would cut it
                with st.container() if is_wide else fields:
                    _control(name, value, name in overruled)
    st.caption("These settings are in the page's address. Copy it to share them.")


def run_name(recipe: Recipe, preset: Preset) -> str:
    changed = [
        f"{n}={value}"
        for n, value in changes(recipe, preset).items()
        if n not in (*IN_THE_NAME, "inputs")
    ]
    return " ".join([recipe.name, *[preset] * (preset != "default" or not changed), *changed])


def _is_shown(recipe: Recipe, name: str) -> bool:
    """One that does not apply stays while it is set or switched on, so that it can be undone."""
    has_choice = name != "device" or len(devices()) > 2
    is_set = address.get(name) is not None or recipe.settings[name] is True
    is_above = name == "inputs" and recipe.applies(name)
    return not is_above and (is_set or (has_choice and recipe.applies(name)))


def _reset(recipe: Recipe, name: str, value: str) -> None:
    kept = {"inputs": recipe.inputs} if recipe.applies("inputs") else {}
    address.put(**dict.fromkeys(OFFERED) | kept | {name: value})


def _control(name: str, value: Any, disabled: bool) -> None:
    label, help, _, span, options, kind, _ = OFFERED[name]
    how: dict[str, Any] = {"help": help, "disabled": disabled}
    if isinstance(value, bool):
        st.toggle(label, value, **controls.bind(name, value) | how)
    elif kind is str:
        value = address.get(name) or value
        st.text_input(label, value, **controls.bind(name, value) | how)
    elif span is None:
        controls.dropdown(label, name, devices() if name == "device" else options, value, **how)
    else:
        low, high, step = span
        style = "%g" if isinstance(step, float) else "%d"
        st.number_input(label, low, high, value, step, style, **controls.bind(name, value) | how)
