"""mlp-lab train"""

import sys
from argparse import Namespace
from typing import Any

from mlp_core import api
from mlp_core.cli.output import print_runs
from mlp_core.cli.recipes import pairs
from mlp_core.errors import LabError
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.run import Run
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.training.presets import Preset

SETTINGS = ("dataset", "model", "preset", "epochs", "seed", "device", "set", "name")


def run(args: Namespace) -> int:
    workspace = Workspace(Store())
    if not args.resume:
        started = _start(workspace, args)
    elif given := [name for name in SETTINGS if getattr(args, name) is not None]:
        raise LabError(f"A run resumes with its own settings. Leave out --{given[0]}.")
    else:
        started = workspace.get(args.resume)
    if started.status == "finished":
        print_runs([started], args.json)
        return 0

    print(f"Training run {started.id}", file=sys.stderr)
    try:
        ended = api.train(workspace, started)
    except KeyboardInterrupt:
        print(f"Interrupted. To go on: mlp-lab train --resume {started.id}", file=sys.stderr)
        raise
    if ended.message:
        print(f"mlp-lab: {ended.message}", file=sys.stderr)
    print_runs([ended], args.json)
    return 1 if ended.status == "failed" else 0


def _start(workspace: Workspace, args: Namespace) -> Run:
    if not args.dataset:
        raise LabError("Give --dataset, or --resume RUN.")
    changes = {
        n: getattr(args, n) for n in ("epochs", "seed", "device") if getattr(args, n) is not None
    }
    settings: dict[str, Any] = changes | pairs("--set", args.set, "depth=3")
    dataset = OwnData(workspace).find(args.dataset)
    preset: Preset = args.preset or "default"
    recipe = api.recipe_for(dataset, args.model, preset, settings)
    name = args.name or f"{recipe.name} {preset}"
    return api.start(workspace, recipe, name, status="paused")
