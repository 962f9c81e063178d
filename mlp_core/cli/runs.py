"""mlp-lab runs"""

import sys
from argparse import Namespace

from mlp_core.cli.output import print_runs
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace


def run(args: Namespace) -> int:
    workspace = Workspace(Store())
    print_runs(workspace.runs()[::-1], args.json)
    for run_id in workspace.unreadable():
        print(f"mlp-lab: run {run_id} is left out: its entry is damaged.", file=sys.stderr)
    return 0
