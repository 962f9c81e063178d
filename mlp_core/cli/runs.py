"""mlp-lab runs"""

from argparse import Namespace

from mlp_core.cli.output import print_runs
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace


def run(args: Namespace) -> int:
    print_runs(Workspace(Store()).runs()[::-1], args.json)
    return 0
