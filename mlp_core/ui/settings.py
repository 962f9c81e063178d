"""The Train page's settings, which live in its URL."""

from collections.abc import Container, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, get_args

import streamlit as st

from mlp_core.data.catalog import DATASETS, DatasetName
from mlp_core.errors import LabError
from mlp_core.models.architecture import MAX_DEPTH, MAX_WIDTH, NETWORKS, Activation
from mlp_core.training.devices import available_devices
from mlp_core.training.presets import DESCRIPTIONS, PRESETS, Preset, make_recipe
from mlp_core.training.recipe import Augmentation, OptimiserName, Recipe, Schedule
from mlp_core.ui.library import choose_dataset
from mlp_core.ui.markup import warn


class Setting(NamedTuple):
    label: str
    help: str
    options: tuple[str, ...] = ()
    span: tuple[float, float, float] | None = None  # lowest, highest, step


GROUPS: dict[str, dict[str, Setting]] = {
    "Network": {
        "depth": Setting(
            "Hidden layers",
            "How many layers of units lie between the pixels and the ten outputs.",
            span=(0, MAX_DEPTH, 1),
        ),
        "width": Setting(
            "Units a layer",
            "Each unit takes a weighted sum of the layer before it.",
            span=(1, MAX_WIDTH, 8),
        ),
        "activation": Setting(
            "Activation",
            "The bend applied to each sum. Without one, any depth is no more than a single layer.",
            get_args(Activation),
        ),
        "init_scale": Setting(
            "Initial scale",
            "The size of the initial weights. At 1, a layer's sums start out about as large as "
            "its inputs.",
            span=(0.001, 100.0, 0.1),
        ),
        "batchnorm": Setting(
            "BatchNorm", "Rescales each unit's sum to mean 0 and variance 1 over the batch."
        ),
        "convex": Setting(
            "Convex",
            "Allows no negative weight after the first layer, which makes every score convex in "
            "the pixels.",
        ),
        "batchnorm_momentum": Setting(
            "BatchNorm momentum",
            "How far the running mean and variance move towards each batch's own.",
            span=(0.001, 1.0, 0.05),
        ),
    },
    "Learning": {
        "optimiser": Setting(
            "Optimiser",
            "sgd steps along the gradient. momentum averages recent gradients. adamw also scales "
            "each weight's step. muon evens out the directions in each layer's step.",
            get_args(OptimiserName),
        ),
        "learning_rate": Setting(
            "Learning rate",
            "The size of a step. Typical: 0.1 for sgd, 0.003 for adamw, 0.02 for muon.",
            span=(1e-6, 100.0, 0.001),
        ),
        "schedule": Setting(
            "Schedule",
            "How the rate changes. drop: a tenth for the last quarter. cosine: smoothly down to "
            "0. one-cycle: up, then down to 0.",
            get_args(Schedule),
        ),
        "batch_size": Setting(
            "Batch size", "The images that one step learns from.", span=(1, 4096, 32)
        ),
        "epochs": Setting("Epochs", "Passes through the training set.", span=(1, 1000, 1)),
        "weight_decay": Setting(
            "Weight decay",
            "Shrinks the weights a little at each step, against overfitting.",
            span=(0.0, 1.0, 0.01),
        ),
        "label_smoothing": Setting(
            "Label smoothing",
            "Spreads this share of each label over all classes, against overconfidence.",
            span=(0.0, 0.5, 0.05),
        ),
    },
    "Data and device": {
        "train_size": Setting(
            "Training images", "MNIST has 48,000 and CIFAR-10 has 45,000.", span=(10, 48_000, 1000)
        ),
        "augmentation": Setting(
            "Augmentation",
            "Random changes that keep the class. Digits are warped, and full adds synthetic "
            "handwriting. Photos are mirrored and shifted.",
            get_args(Augmentation),
        ),
        "label_noise": Setting(
            "Random labels",
            "The share of training labels that are drawn at random, from 0 to 1.",
            span=(0.0, 1.0, 0.1),
        ),
        "seed": Setting(
            "Seed", "Fixes the initial weights and the order of the images.", span=(0, 2**32 - 1, 1)
        ),
        "device": Setting(
            "Device", "auto takes a GPU if there is one. Only devices that are present are listed."
        ),
        "bfloat16": Setting(
            "16-bit sums",
            "Multiplies in bfloat16 on CPUs that have it, which is quicker. The weights stay in "
            "32 bits.",
        ),
    },
}
SETTINGS = {name: setting for group in GROUPS.values() for name, setting in group.items()}


def choose_starting_point() -> None:
    """Data set, network and preset. Changing one of them resets the other settings."""
    state = st.session_state
    asked = st.query_params.to_dict()
    if "train-basis" not in state or (asked and asked != state["train-query"]):
        _read_link(asked)
    dataset = choose_dataset()
    with st.container(horizontal=True, wrap=False):
        model = st.selectbox("Network", list(NETWORKS), key="train-model", persist_state="session")
        preset = st.selectbox("Preset", PRESETS, key="train-preset", persist_state="session")
    st.caption(DESCRIPTIONS[preset])
    if state["train-basis"] != (dataset, model, preset):
        _adopt(make_recipe(dataset, model, preset), preset)


def choose_recipe() -> tuple[str, Recipe]:
    """The remaining settings. Returns a name for the run, and its recipe."""
    state = st.session_state
    dataset, model, preset = state["train-basis"]
    values: dict[str, object] = {}
    for title, group in GROUPS.items():
        with st.expander(title):
            fields = st.grid(2, min_column_width=105)
            for name, setting in group.items():
                with st.container() if isinstance(state[f"set-{name}"], bool) else fields:
                    values[name] = _widget(name, setting)
    # One thread: beside a server and a browser, two would spend their time waiting for each other.
    recipe = make_recipe(dataset, model, preset, threads=1, **values)
    state["train-query"] = link_to(recipe, preset)
    if st.query_params.to_dict() != state["train-query"]:
        st.query_params.from_dict(state["train-query"])
    st.caption("These settings are in the page's address. Copy it to share them.")
    if ignored := state.pop("train-ignored", None):
        warn(f"The link has an invalid value for {', '.join(ignored)}, which was left out.")
    changes = [f"{name}={value}" for name, value in _changes(recipe, preset).items()]
    return " ".join([model, *(changes or [preset])]), recipe


def link_to(recipe: Recipe, preset: Preset | None = None) -> dict[str, str]:
    """Query parameters for a recipe: a preset, by default the nearest, and what differs from it."""
    preset = preset or min(PRESETS, key=lambda candidate: len(_changes(recipe, candidate)))
    basis = {"dataset": recipe.dataset, "model": recipe.model, "preset": preset}
    return basis | _changes(recipe, preset)


def repeat(recipe: Recipe) -> None:
    """Open the Train page with a run's settings."""
    st.session_state["train-query"] = None
    st.switch_page("pages/train.py", query_params=link_to(recipe))


def recipe_from_link(
    query: Mapping[str, str], dataset: DatasetName = "mnist"
) -> tuple[Recipe, Preset, list[str]]:
    """The recipe that a link asks for, its preset, and the settings that made no sense."""
    known: dict[str, Container[str]] = {"dataset": DATASETS, "model": NETWORKS, "preset": PRESETS}
    ignored = [name for name, valid in known.items() if name in query and query[name] not in valid]
    given: dict[str, Any] = {"dataset": dataset, "model": "bn-5", "preset": "default"}
    given |= {name: query[name] for name in known if name in query and name not in ignored}
    for name in SETTINGS.keys() & query.keys():
        trial: dict[str, Any] = given | {name: query[name]}
        with suppress(LabError):
            if make_recipe(**trial).device in _devices():
                given = trial
                continue
        ignored.append(name)
    return make_recipe(**given), given["preset"], sorted(ignored)


def show_value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _changes(recipe: Recipe, preset: Preset) -> dict[str, str]:
    usual = make_recipe(recipe.dataset, recipe.model, preset)
    changed = [name for name in SETTINGS if getattr(recipe, name) != getattr(usual, name)]
    return {name: show_value(getattr(recipe, name)) for name in changed}


def _read_link(query: dict[str, str]) -> None:
    state = st.session_state
    recipe, preset, state["train-ignored"] = recipe_from_link(query, state.get("dataset", "mnist"))
    state.update({"dataset": recipe.dataset, "train-model": recipe.model, "train-preset": preset})
    state["train-query"] = query
    _adopt(recipe, preset)


def _adopt(recipe: Recipe, preset: Preset) -> None:
    st.session_state["train-basis"] = recipe.dataset, recipe.model, preset
    st.session_state.update({f"set-{name}": getattr(recipe, name) for name in SETTINGS})


def _devices() -> tuple[str, ...]:
    return ("auto", *available_devices())


def _widget(name: str, setting: Setting) -> object:
    shared: dict[str, Any] = {
        "key": f"set-{name}",
        "help": setting.help,
        "persist_state": "session",
    }
    if setting.options or name == "device":
        return st.selectbox(setting.label, setting.options or _devices(), **shared)
    if setting.span is None:
        return st.toggle(setting.label, **shared)
    low, high, step = setting.span
    style = "%g" if isinstance(step, float) else "%d"
    return st.number_input(setting.label, low, high, step=step, format=style, **shared)
