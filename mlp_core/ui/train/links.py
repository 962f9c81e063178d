"""A recipe as the query of a link, and back."""

from collections.abc import Container, Mapping
from contextlib import suppress
from typing import Any

from mlp_core.data.description import Dataset, Inputs
from mlp_core.errors import LabError
from mlp_core.models.architecture import NETWORKS
from mlp_core.setting import as_text
from mlp_core.training.devices import available_devices
from mlp_core.training.presets import AUTO, DEFAULT_NETWORK, PRESETS, Preset, make_recipe
from mlp_core.training.recipe import SETTINGS, Recipe

OFFERED = {name: setting for name, setting in SETTINGS.items() if setting.group}


def link_to(recipe: Recipe, preset: Preset | None = None) -> dict[str, str]:
    """Query parameters for a recipe: a preset, by default the nearest, and what differs from it."""
    preset = preset or min(PRESETS, key=lambda candidate: len(changes(recipe, candidate)))
    return {"model": network_for(recipe, preset), "preset": preset} | changes(recipe, preset)


def recipe_from_link(
    dataset: Dataset, query: Mapping[str, str]
) -> tuple[Recipe, Preset, list[str]]:
    """The recipe that a link asks for, its preset, and the settings that made no sense."""
    known: dict[str, Container[str]] = {"model": (AUTO, *NETWORKS), "preset": PRESETS}
    ignored = [name for name, valid in known.items() if name in query and query[name] not in valid]
    # One thread: beside a server and a browser, two would spend their time waiting for each other.
    given: dict[str, Any] = {"preset": "default", "threads": 1}
    given |= {name: query[name] for name in known if name in query and name not in ignored}
    given |= {"model": None} if given.get("model") == AUTO else {}
    for name in OFFERED.keys() & query.keys():
        trial: dict[str, Any] = given | {name: query[name]}
        with suppress(LabError):
            if make_recipe(dataset, **trial).device in devices():
                given = trial
                continue
        ignored.append(name)
    return make_recipe(dataset, **given), given["preset"], sorted(ignored)


def has_auto(dataset: Dataset, preset: Preset, inputs: Inputs = "pixels") -> bool:
    """Whether the network that suits the data is none of the four."""
    suited = make_recipe(dataset, None, preset, inputs=inputs)
    return suited != make_recipe(dataset, suited.architecture.model, preset, inputs=inputs)


def network_for(recipe: Recipe, preset: Preset) -> str:
    """The choice under Network that leaves the fewest settings to change."""
    model = recipe.architecture.model
    if model != DEFAULT_NETWORK:
        return model
    return min(model, AUTO, key=lambda network: len(changes(recipe, preset, network)))


def changes(recipe: Recipe, preset: Preset, network: str | None = None) -> dict[str, str]:
    is_auto = (network or network_for(recipe, preset)) == AUTO
    model = None if is_auto else recipe.architecture.model
    usual = make_recipe(recipe.dataset, model, preset, inputs=recipe.inputs).settings
    if recipe.inputs == "features" or make_recipe(recipe.dataset, model, preset).inputs != "pixels":
        usual["inputs"] = None  # said outright, since the default depends on what is downloaded
    changed = {name: value for name, value in recipe.settings.items() if value != usual[name]}
    implied = ("depth", "width") if recipe.architecture.widths else ()
    return {n: as_text(value) for n, value in changed.items() if n in OFFERED and n not in implied}


def devices() -> tuple[str, ...]:
    return ("auto", *available_devices())
