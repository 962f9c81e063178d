"""mlp-lab export"""

import sys
from argparse import Namespace

import msgspec

from mlp_core.analysis.evaluation import evaluate
from mlp_core.cli.saving import check_free, save
from mlp_core.errors import LabError
from mlp_core.experiments.search.results import combinations, winner
from mlp_core.exports import FORMATS, export_model, format_of, loading_code
from mlp_core.models.shipped import SHIPPED
from mlp_core.runs.metrics_csv import metrics_csv
from mlp_core.runs.registry import find_model
from mlp_core.runs.run import Checkpoint
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace


def run(args: Namespace) -> int:
    writers = {f".{kind}": _model for kind in FORMATS}
    writers |= {".py": _script, ".zip": _hand_in, ".csv": _metrics}
    write = next((w for end, w in writers.items() if args.file.name.lower().endswith(end)), None)
    if not write:
        *most, last = writers
        raise LabError(f"The file name must end in {', '.join(most)} or {last}.")
    if args.exercise and write is not _script:
        raise LabError("An exercise is a program, so its file name must end in .py.")
    check_free(args.file, args.force)
    workspace = Workspace(Store())
    if write is not _hand_in and args.id.isalnum():  # not a file, nor a shipped model
        args.id = _winning_run(workspace, args.id) or args.id
    write(args, workspace)
    return 0


def _winning_run(workspace: Workspace, entry_id: str) -> str | None:
    """A search stands for the best run of its winner."""
    if not (runs := [run for run in workspace.runs() if run.search and run.entry == entry_id]):
        return None
    if not (chosen := winner(combinations(runs))):
        raise LabError("This search has no winner. Give the id of one of its runs.")
    return chosen.best_run.id


def _model(args: Namespace, workspace: Workspace) -> None:
    model = find_model(args.id)
    if args.evaluate:
        evaluation = msgspec.json.decode(msgspec.json.encode(evaluate(model)))
        model = model.with_card(msgspec.structs.replace(model.card, evaluation=evaluation))
    save(args.file, export_model(model, format_of(args.file.name)))
    print(loading_code(model, args.file.name), end="")


def _metrics(args: Namespace, workspace: Workspace) -> None:
    run = workspace.get(args.id)
    save(args.file, metrics_csv(workspace.store.history(run.id), run.metric_name).encode())


def _script(args: Namespace, workspace: Workspace) -> None:
    from mlp_core.exports.script.course import course_of_model, course_of_run
    from mlp_core.exports.script.saving import script_files

    if workspace.store.has(run_id := args.id.removesuffix("/last")):
        which: Checkpoint = "best" if run_id == args.id else "last"
        course = course_of_run(workspace.store, workspace.get(run_id), which)
    else:
        model = find_model(args.id)
        course = course_of_model(model, workspace.own_copy(model.dataset), args.id in SHIPPED)
    course = course._replace(is_exercise=args.exercise)
    (_, program), (name, examples) = script_files(course, args.file.stem).items()
    check_free(data := args.file.with_name(name), args.force)
    save(data, examples)
    save(args.file, program)
    print(f"Wrote {args.file}, and its data in {data.name}. Run it with Python.", file=sys.stderr)


def _hand_in(args: Namespace, workspace: Workspace) -> None:
    from mlp_core.exports.handins.making import hand_in

    if args.id in SHIPPED:
        raise LabError("A hand-in holds your own work. Give the id of a run or a search.")
    found = (run for each in args.id.split(",") for run in workspace.entry(each))
    runs = list({run.id: run for run in found}.values())
    save(args.file, hand_in(workspace.store, runs))
