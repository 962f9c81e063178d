"""mlp-lab search"""

import sys
from argparse import Namespace

from mlp_core import api
from mlp_core.cli.output import print_json, print_table
from mlp_core.cli.recipes import pairs
from mlp_core.errors import LabError
from mlp_core.experiments.search import results
from mlp_core.experiments.search.plan import begin, split_list
from mlp_core.experiments.search.tables import records
from mlp_core.models.tasks import Metric
from mlp_core.numbers import counted, roughly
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
    seeds = 1 if args.seeds is None else args.seeds
    plan = api.plan(dataset, values, seeds, args.model, args.preset or "default", settings)
    runs = begin(workspace, plan)
    about = roughly(plan.estimate().seconds)
    print(f"Search {runs[0].entry}: {counted(len(runs), 'run')}, about {about}", file=sys.stderr)
    return runs


def _report(store: Store, runs: list[Run], as_json: bool) -> int:
    ranked = results.combinations(runs)
    winner = results.winner(ranked)
    if as_json:
        for record in records(store, runs):
            print_json(record)
    else:
        metric = runs[0].metric
        head = *ranked[0].settings, f"validation {metric.title}", "best run"
        print_table([head, *(_row(cell, metric) for cell in ranked)])
        if winner:
            print("\n" + " ".join(results.findings(store, ranked)))
            print(results.how_it_is_ranked(ranked))
    if not winner:
        faults = (run.message for run in runs if run.status == "failed" and not run.diverged)
        ended = results.state_of(runs) == "finished"
        cause = "Every combination diverged." if ended else "The search has not finished."
        print(f"mlp-lab: {cause} {next(faults, '')}".strip(), file=sys.stderr)
    return 0 if winner else 1


def _row(cell: results.Combination, metric: Metric) -> tuple[str, ...]:
    score = cell.validation.show(metric) if cell.validation else cell.state
    run = cell.best_run.id if cell.runs else cell.problem
    return *map(as_text, cell.settings.values()), score, run
