"""The process that trains the app's runs: `python -m mlp_core.runs.worker`."""

import logging
import os
import sys
import threading
import time
from contextlib import suppress

from mlp_core.data.sources.shipped import MNIST
from mlp_core.errors import LabError
from mlp_core.runs import queue
from mlp_core.runs.failures import explain
from mlp_core.runs.job import SLICE_SECONDS, Job
from mlp_core.runs.store import Store
from mlp_core.training.presets import make_recipe
from mlp_core.training.trainer import Trainer

IDLE_SECONDS = 0.03


def work(store: Store, jobs: list[Job]) -> list[Job]:
    """Fill the free slots, give every run one turn, and return those that go on.

    Runs take turns, so that all the curves of a lesson grow together.
    """
    for run in queue.waiting_line(store):
        brief = run.request == "stop" or run.pause_at is not None  # not worth a wait in line
        if len(jobs) < queue.SLOTS or brief:
            try:
                jobs = [*jobs, Job(store, run.id, expected=("queued",))]
            except LabError:
                continue  # paused, deleted or taken by another server since the line was read
            except OSError as error:
                store.update(run.id, status="failed", message=explain(error))
    return [job for job in jobs if job.advance(SLICE_SECONDS / len(jobs))]


def exit_with_server() -> None:
    """The server holds the other end of standard input. However it dies, that end closes."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    threading.Thread(target=exit_with_server, daemon=True).start()
    # So that the first run starts at once. On the CPU, since a GPU may be there and not work.
    Trainer(make_recipe(MNIST, "bn-5", device="cpu")).advance(0)
    store, jobs, last_trouble = Store(), list[Job](), ""
    while True:
        try:
            jobs = work(store, jobs)
        except LabError as error:
            if str(error) != last_trouble:
                logging.getLogger(__name__).warning(last_trouble := str(error))
            time.sleep(1)
        if not jobs:
            time.sleep(IDLE_SECONDS)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
