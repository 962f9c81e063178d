"""The recipe that a command's options ask for."""

from argparse import Namespace

from mlp_core.errors import LabError
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.workspace import Workspace
from mlp_core.training.presets import make_recipe
from mlp_core.training.recipe import Recipe


def recipe_from(workspace: Workspace, args: Namespace, **changes: object) -> Recipe:
    """`--set` goes before `changes`."""
    dataset = OwnData(workspace).find(args.dataset)
    settings = changes | pairs("--set", args.set, "depth=3")
    return make_recipe(dataset, args.model, args.preset or "default", **settings)


def pairs(option: str, given: list[str] | None, example: str) -> dict[str, str]:
    found = {}
    for pair in given or ():
        key, equals, value = pair.partition("=")
        if not equals or key in ("dataset", "model", "preset"):
            raise LabError(
                f"{option} takes a setting and its value, such as {example}, not {pair}."
            )
        found[key] = value
    return found
