"""mlp-lab train"""

import sys
from argparse import Namespace

from tqdm import tqdm

from mlp_core.cli.output import print_runs
from mlp_core.cli.recipes import recipe_from
from mlp_core.errors import LabError
from mlp_core.runs.job import Job
from mlp_core.runs.run import RESUMABLE, Run
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace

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

    job = Job(workspace.store, started.id, expected=(*RESUMABLE, "queued"))
    print(f"Training run {started.id}", file=sys.stderr)
    total = started.recipe.total_steps if started.recipe else 0
    try:
        with tqdm(total=total, initial=started.step, unit="step", leave=False) as bar:
            while job.advance():
                if (score := job.run.best.val_score) is not None:
                    bar.set_postfix_str(
                        f"best validation {started.metric.show(score, 2)}", refresh=False
                    )
                bar.update(job.run.step - bar.n)
    except KeyboardInterrupt:
        job.release()
        print(f"Interrupted. To go on: mlp-lab train --resume {started.id}", file=sys.stderr)
        raise
    if job.run.message:
        print(f"mlp-lab: {job.run.message}", file=sys.stderr)
    print_runs([job.run], args.json)
    return 1 if job.run.status == "failed" else 0


def _start(workspace: Workspace, args: Namespace) -> Run:
    if not args.dataset:
        raise LabError("Give --dataset, or --resume RUN.")
    changes = {
        n: getattr(args, n) for n in ("epochs", "seed", "device") if getattr(args, n) is not None
    }
    recipe = recipe_from(workspace, args, **changes)
    name = args.name or f"{recipe.architecture.model} {args.preset or 'default'}"
    # Paused, not queued, so that the app's worker leaves it to this process.
    return workspace.start([(name, recipe)], status="paused")[0]
