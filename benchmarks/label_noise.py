"""Measure a convex network against its twin under label noise, for the Results page.

Each sweep is stored as a search in MLP_LAB_HOME, and goes on from there if it was cut off.
"""

from argparse import ArgumentParser
from itertools import product

import msgspec

from mlp_core.experiments.label_noise import Trial, file_name, over_seeds, sweeps, trial_of
from mlp_core.experiments.search.plan import Plan, begin
from mlp_core.paths import ASSETS, write_atomically
from mlp_core.runs.crew import train_search
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace

METRICS = ("train_accuracy", "last_test_accuracy", "best_test_accuracy")


def sweep(workspace: Workspace, plan: Plan) -> list[Trial]:
    first = plan.runs()[0][1]
    earlier = [run for run in workspace.runs() if run.search and run.recipe == first]
    search_id = (earlier or begin(workspace, plan))[0].entry
    for _ in train_search(workspace, search_id):
        pass
    runs = workspace.entry(search_id)
    assert {run.status for run in runs} == {"finished"}, [run.message for run in runs]
    return [trial_of(workspace.store, run) for run in runs]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--wide", action="store_true", help="three layers of 800, with BatchNorm")
    wide = parser.parse_args().wide
    plans = sweeps(wide)
    measured, shares = [sweep(Workspace(Store()), p) for p in plans], plans[0].varied["label_noise"]
    everything = [trial for trials in measured for trial in trials]
    write_atomically(ASSETS / "results" / file_name(wide), msgspec.json.encode(everything))
    print("mean % for convex / free, at p =", *shares)
    for trials, metric in product(measured, METRICS):
        pairs = ([{"convex": c, "label_noise": p} for c in (True, False)] for p in shares)
        cells = (
            " / ".join(f"{100 * over_seeds(trials, metric, each).mean:.1f}" for each in pair)
            for pair in pairs
        )
        print(trials[0].recipe["dataset"], metric, *cells, sep=" | ")


if __name__ == "__main__":
    main()
