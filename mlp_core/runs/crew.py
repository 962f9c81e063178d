"""Train a search without the app, on all cores."""

import time
from collections.abc import Iterator
from contextlib import suppress

from mlp_core.errors import LabError
from mlp_core.runs.queue import worker_count
from mlp_core.runs.run import ACTIVE, Run
from mlp_core.runs.supervisor import start_worker
from mlp_core.runs.workspace import Workspace

QUICKEST, SLOWEST = 0.1, 1.0  # seconds between looks, which take time from the workers
LATENESS = 0.02  # as a share of the time so far


def train_search(workspace: Workspace, search_id: str) -> Iterator[list[Run]]:
    """Yields its runs as they stand, until none trains. Left early, the search can be resumed."""
    workspace.resume(search_id)
    waiting = sum(run.status == "queued" for run in workspace.entry(search_id))
    places = range(min(waiting, worker_count()))
    workers = [start_worker(f"--only={search_id}", *["--cpu-only"] * (n > 0)) for n in places]
    began = time.monotonic()
    try:
        while True:
            yield (runs := workspace.entry(search_id))
            statuses = {run.status for run in runs}
            all_gone = all(worker.poll() is not None for worker in workers)
            if statuses.isdisjoint(ACTIVE) or (all_gone and "running" not in statuses):
                return
            time.sleep(min(max(LATENESS * (time.monotonic() - began), QUICKEST), SLOWEST))
    finally:
        for worker in workers:
            worker.communicate()  # closes its standard input, at which it ends
        with suppress(LabError):
            workspace.pause(search_id)  # or the app's workers would take up what is left
