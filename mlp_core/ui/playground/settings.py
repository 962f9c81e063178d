"""The controls for how the network learns: three in sight, and the rest in a fold."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from mlp_core.experiments.film import MAX_MEMBERS
from mlp_core.models.activations import ACTIVATIONS
from mlp_core.training.recipe import SETTINGS, Recipe
from mlp_core.ui.playground import choices
from mlp_core.ui.playground.links import PREFIXES, RARE, SHARED, Setup, settings_of
from mlp_core.ui.playground.points import show_count
from mlp_core.ui.widgets import address, controls

IN_SIGHT = ("activation", "learning_rate", "optimiser")
SWITCHES = ("batchnorm", "layernorm", "residual", "convex", "gate")
FOLDED = (
    *("batch_size", "epochs", "schedule", "weight_decay", "l1", "dropout"),
    *("members", "init_scale", "seed"),
)
OFFERED: dict[str, Sequence[float]] = {  # a link can give any other value
    "learning_rate": (0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0),
    "batch_size": (1, 2, 4, 8, 16, 32, 64, 128, 256),
    "epochs": (1, 3, 10, 30, 100, 200, 400, 1000),
    "weight_decay": (0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0),
    "l1": (0.0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1),
    "dropout": (0.0, 0.1, 0.2, 0.3, 0.5, 0.7),
    "members": range(1, MAX_MEMBERS + 1),
    "init_scale": (0.0, 0.01, 0.1, 0.5, 1.0, 2.0, 5.0, 10.0),
}
MAX_BATCH = 4096
TITLES: dict[object, str] = {name: activation.title for name, activation in ACTIVATIONS.items()}


def show_settings(setup: Setup) -> None:
    recipe = setup.recipes[choices.side()]
    with st.container(key="learning", horizontal=True, vertical_alignment="bottom"):
        for name in IN_SIGHT:
            _control(name, recipe, width=128)
        fold = st.popover("More", icon=":material/tune:", key="playground-more", on_change="rerun")
        if fold.open:
            with fold, st.container(key="more-settings", width=430):
                with st.grid(2, min_column_width=125):
                    for name in SWITCHES:
                        _control(name, recipe)
                with st.grid(3, min_column_width=125):
                    for name in (*FOLDED, *(name for name in RARE if address.get(name))):
                        _control(name, recipe)
                    show_count(setup.cloud)
        st.space("stretch")
        with st.container(horizontal=True, vertical_alignment="center", width="content", key="two"):
            _second_network(setup)


def _second_network(setup: Setup) -> None:
    def compare(wanted: bool) -> None:
        """B starts as A with BatchNorm the other way or, where that cannot be, another seed."""
        first = setup.recipes[0]
        address.put(**dict.fromkeys((*choices.SECOND, "compare", "side", "frame")))
        if (
            wanted
            and first.architecture.depth
            and first.batch_size > 1
            and not first.architecture.layernorm
        ):
            address.put(compare=True, side="B", b_batchnorm=not first.architecture.batchnorm)
        elif wanted:
            address.put(compare=True, side="B", b_seed=first.seed ^ 1)

    hint = "Both learn the same points. B follows A, except in what you change while B is chosen."
    if controls.toggle("Two networks", "compare", write=compare, help=hint):
        sides = {"A": "Set A", "B": "Set B"}
        controls.segments("Network to set", "side", sides, "A", label_visibility="collapsed")


def _control(name: str, recipe: Recipe, **look: Any) -> None:
    setting, value = SETTINGS[name], settings_of(recipe)[name]
    cloud, is_single = recipe.dataset.cloud, recipe.architecture.members == 1
    if (name == "gate" and is_single) or (name == "members" and cloud and cloud.is_curve):
        return
    own = name if name in SHARED else PREFIXES[choices.side()] + name
    bound = {"write": choices.writer(own), "help": setting.help, **look}
    if name == "activation" and not recipe.architecture.depth:
        bound |= {"disabled": True, "help": "Only hidden layers have one. Add a layer with +."}
    if isinstance(value, bool):
        st.toggle(setting.label, value, **controls.bind(own, value, **bound))
    elif setting.options or name in OFFERED:
        controls.dropdown(setting.label, own, _options(name, value, recipe), value, **bound)
    else:
        assert setting.span is not None
        low, high, step = setting.span
        st.number_input(setting.label, low, high, value, step, **controls.bind(own, value, **bound))


def _options(name: str, value: Any, recipe: Recipe) -> dict[Any, str]:
    options = SETTINGS[name].options or sorted({*OFFERED[name], value})
    labels = {option: TITLES.get(option, address.as_text(option)) for option in options}
    if name == "batch_size":
        whole = recipe.train_size * recipe.repeats
        labels = {size: text for size, text in labels.items() if float(size) < whole}
        labels |= {whole: f"all {whole:,}"} if whole <= MAX_BATCH else {}
    return labels
