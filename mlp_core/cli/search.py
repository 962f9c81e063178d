"""mlp-lab search"""

import sys
from argparse import Namespace

from mlp_core import api
from mlp_core.cli.output import print_json, print_table
from mlp_core.cli.recipes import pairs
from mlp_core.errors import LabError
from mlp_core.experiments.search import results
from mlp_core.experiments.search.plan import begin, describe, split_list
from mlp_core.numbers import roughly
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.run import Run
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.setting import as_text

SETTINGS = ("dataset", "model", "preset", "set", "vary", "seeds")


def run(args: Namespace) -> int:
    workspace = Workspace(Store())
    if not args.resume:
        runs = _start(workspace, args)
    elif given := [name for name in SETTINGS if getattr(args, name) is not None]:
        raise LabError(f"A search resumes with its own settings. Leave out --{given[0]}.")
    elif not (runs := workspace.entry(args.resume))[0].search:
        raise LabError("That is a single run. Resume it with mlp-lab train --resume.")
    search_id = runs[0].entry
    try:
        runs = api.finish_search(workspace, search_id, progress=sys.stderr.isatty())
    except KeyboardInterrupt:
        print(f"Interrupted. To go on: mlp-lab search --resume {search_id}", file=sys.stderr)
        raise
    return _report(workspace.store, runs, args.json)


def _start(workspace: Workspace, args: Namespace) -> list[Run]:
    if not (args.dataset and args.vary):
        raise LabError("Give --dataset and --vary, or --resume SEARCH.")
    lists = pairs("--vary", args.vary, "width=32,64")
    if len(lists) < len(args.vary):
        raise LabError("A setting is given twice. List all its values in one --vary.")
    values = {name: split_list(text) for name, text in lists.items()}
    dataset, settings = OwnData(workspace).find(args.dataset), pairs("--set", args.set, "depth=3")
    seeds, preset = 1 if args.seeds is None else args.seeds, args.preset or "default"
    plan = api.plan(dataset, values, seeds, args.model, preset, settings)
    runs = begin(workspace, plan)
    about = roughly(plan.estimate().seconds)
    print(f"Search {runs[0].entry}: {len(runs)} runs, about {about}", file=sys.stderr)
    return runs


def _report(store: Store, runs: list[Run], as_json: bool) -> int:
    ranked = results.combinations(runs)
    winner = results.winner(ranked)
    tested = winner and results.score_on_test_set(store, winner)
    if as_json:
        for cell in ranked:
            mean, sd = cell.validation or (None, None)
            print_json(
                {
                    "settings": cell.settings,
                    "runs": [run.id for run in cell.runs],
                    "val_accuracy": mean,
                    "val_accuracy_sd": sd,
                    "test_accuracy": tested.mean if tested and cell is winner else None,
                    "status": cell.state,
                    "message": cell.problem
                    or next((r.message for r in cell.runs if r.message), ""),
                }
            )
    else:
        print_table([(*ranked[0].settings, "validation", "best run"), *map(_row, ranked)])
        if winner:
            print(f"\nWinner: {describe(winner.settings)}. Test accuracy: {tested}.")
            print(*filter(None, (results.verdict(ranked), results.WHY_ONE_TEST)), sep="\n")
    if not winner:
        faults = (run.message for run in runs if run.status == "failed" and not run.diverged)
        ended = results.state_of(runs) == "finished"
        cause = "Every combination diverged." if ended else "The search has not finished."
        print(f"mlp-lab: {cause} {next(faults, '')}".strip(), file=sys.stderr)
    return 0 if winner else 1


def _row(cell: results.Combination) -> tuple[str, ...]:
    outcome = str(cell.validation or cell.state), cell.best_run.id if cell.runs else cell.problem
    return *map(as_text, cell.settings.values()), *outcome
