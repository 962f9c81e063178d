"""A recipe as the query of a link, and back."""

from collections.abc import Container, Mapping
from contextlib import suppress
from typing import Any

from mlp_core.data.description import Dataset
from mlp_core.errors import LabError
from mlp_core.models.architecture import NETWORKS
from mlp_core.setting import as_text
from mlp_core.training.devices import available_devices
from mlp_core.training.presets import PRESETS, Preset, make_recipe
from mlp_core.training.recipe import SETTINGS, Recipe

OFFERED = {name: setting for name, setting in SETTINGS.items() if setting.group}


def link_to(recipe: Recipe, preset: Preset | None = None) -> dict[str, str]:
    """Query parameters for a recipe: a preset, by default the nearest, and what differs from it."""
    preset = preset or min(PRESETS, key=lambda candidate: len(changes(recipe, candidate)))
    basis = {"model": recipe.architecture.model, "preset": preset}
    return basis | changes(recipe, preset)


def recipe_from_link(
    dataset: Dataset, query: Mapping[str, str]
) -> tuple[Recipe, Preset, list[str]]:
    """The recipe that a link asks for, its preset, and the settings that made no sense."""
    known: dict[str, Container[str]] = {"model": NETWORKS, "preset": PRESETS}
    ignored = [name for name, valid in known.items() if name in query and query[name] not in valid]
    # One thread: beside a server and a browser, two would spend their time waiting for each other.
    given: dict[str, Any] = {"preset": "default", "threads": 1}
    given |= {name: query[name] for name in known if name in query and name not in ignored}
    for name in OFFERED.keys() & query.keys():
        trial: dict[str, Any] = given | {name: query[name]}
        with suppress(LabError):
            if make_recipe(dataset, **trial).device in devices():
                given = trial
                continue
        ignored.append(name)
    return make_recipe(dataset, **given), given["preset"], sorted(ignored)


def changes(recipe: Recipe, preset: Preset) -> dict[str, str]:
    usual = make_recipe(recipe.dataset, recipe.architecture.model, preset).settings
    changed = {name: value for name, value in recipe.settings.items() if value != usual[name]}
    implied = ("depth", "width") if recipe.architecture.widths else ()
    return {n: as_text(value) for n, value in changed.items() if n in OFFERED and n not in implied}


def devices() -> tuple[str, ...]:
    return ("auto", *available_devices())
