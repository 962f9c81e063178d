"""A process that trains queued runs: `python -m mlp_core.runs.worker`. Each core can have one."""

import logging
import math
import os
import sys
import threading
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import nullcontext, suppress

from mlp_core.data.sources.shipped import MNIST
from mlp_core.errors import LabError
from mlp_core.runs import queue
from mlp_core.runs.job import SLICE_SECONDS, Job
from mlp_core.runs.run import LOCAL, Run
from mlp_core.runs.stacks import device_for
from mlp_core.runs.store import Store, StoreError
from mlp_core.training.estimate import PROGRAM_MEGABYTES, estimate
from mlp_core.training.presets import make_recipe
from mlp_core.training.trainer import Trainer

IDLE_SECONDS = 0.03  # between looks at an empty queue
SLOTS, MEGABYTES = 16, 1500  # the jobs that one worker holds, and their estimated memory
FEW = 4  # so many jobs split one slice, which keeps the curves of a lesson moving together
LONG_TURN_SECONDS = 0.5  # the others do not wait for a turn that takes longer
THREADS = 3  # so two long turns can be under way


class Worker:
    """Shares its time evenly between owners, and an owner's between that owner's jobs."""

    def __init__(self, store: Store, only: str = "", cpu_only: bool = False) -> None:
        self.cpu_only = cpu_only  # one worker has the GPU, which then holds the examples once
        self.store, self.only = store, only  # the id of a search, to leave all other runs alone
        self.jobs: dict[Job, float] = {}  # each with the time that it has been charged
        self._turns: dict[Job, Future[tuple[bool, float]]] = {}
        self._threads = ThreadPoolExecutor(THREADS)

    def work(self) -> bool:
        """Take a run if one waits, and give one job a turn. Says whether any job is left."""
        with suppress(StoreError) if self.jobs else nullcontext():  # a job says so for itself
            self._take_one()
        if ready := [job for job in self.jobs if job not in self._turns]:
            job = min(reversed(ready), key=self.jobs.__getitem__)  # of equals, the newest
            is_watched = len(self.jobs) <= FEW and not job.run.search
            seconds = SLICE_SECONDS / (len(self.jobs) if is_watched else 1)
            self._turns[job] = self._threads.submit(_timed_turn, job, seconds)
            wait([self._turns[job]], LONG_TURN_SECONDS)
        else:
            wait(self._turns.values(), LONG_TURN_SECONDS / 5, "FIRST_COMPLETED")
        for job in [job for job, turn in self._turns.items() if turn.done()]:
            goes_on, seconds = self._turns.pop(job).result()
            self.jobs[job] += seconds * sum(j.run.owner == job.run.owner for j in self.jobs)
            if not goes_on:
                del self.jobs[job]
        return bool(self.jobs)

    def _take_one(self) -> None:
        """One a turn, so that a crowd spreads evenly over the workers."""
        for run in self._candidates():
            try:
                job = Job(self.store, run.id, expected=("queued",))
                self.jobs[job] = min(self.jobs.values(), default=0.0)
                return
            except StoreError as error:
                self.store.update(run.id, status="failed", message=str(error))
            except LabError:
                continue  # paused, deleted or taken by another worker since the line was read

    def _candidates(self) -> Iterator[Run]:
        """The runs that it may take now, in the order of the line."""
        active, holds_back = queue.active(self.store), False
        for run in queue.waiting_line(active):
            if self.only not in ("", run.entry) or (self.cpu_only and _wants_a_gpu(run)):
                continue
            if run.request == "stop" or run.pause_at is not None:
                yield run  # too brief to be worth a wait in line
            elif not holds_back and self._has_room_for(run, active):
                # An idle worker gets the first chance at a new run. Those behind it stay behind.
                holds_back = bool(self.jobs) and 0 <= time.time() - run.queued_at < 2 * IDLE_SECONDS
                if not holds_back:
                    yield run

    def _has_room_for(self, run: Run, active: list[Run]) -> bool:
        if run.search:
            going = any(r.entry == run.entry and r.status == "running" for r in active)
            in_company = run.owner != LOCAL and any(r.owner != run.owner for r in active)
            if going and (in_company or any(job.run.entry == run.entry for job in self.jobs)):
                return False  # a search has one job in each worker or, in a class, one in all
        if not self.jobs:
            return True
        held = [recorder.run for job in self.jobs for recorder in job.recorders]
        return len(self.jobs) < SLOTS and sum(map(_megabytes, [*held, run])) <= MEGABYTES


def _wants_a_gpu(run: Run) -> bool:
    try:
        return device_for(run) != "cpu"
    except LabError:  # it names one that is missing, and any worker can tell it so
        return False


def _megabytes(run: Run) -> float:
    """Without the program and the examples, which all jobs share."""
    assert run.recipe is not None
    examples = sum(run.dataset.sizes) * run.dataset.in_size / 1e6
    return estimate(run.recipe).megabytes - PROGRAM_MEGABYTES - examples


def _timed_turn(job: Job, seconds: float) -> tuple[bool, float]:
    started = time.perf_counter()
    return job.advance(seconds), time.perf_counter() - started


def exit_with_parent() -> None:
    """The parent holds the other end of standard input. However it dies, that end closes."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    parser = ArgumentParser()
    parser.add_argument("--only", default="", help="train this search alone")
    parser.add_argument("--idle", type=float, default=math.inf, help="end after so many seconds")
    parser.add_argument("--cpu-only", action="store_true", help="leave the GPU to another worker")
    args = parser.parse_args()
    threading.Thread(target=exit_with_parent, daemon=True).start()
    if not args.only:  # so that the first run starts at once. A GPU may be there and not work
        Trainer(make_recipe(MNIST, device="cpu")).advance(0)
    worker, last_trouble = Worker(Store(), args.only, args.cpu_only), ""
    busy_at = time.monotonic()
    while worker.jobs or time.monotonic() - busy_at < args.idle:
        try:
            if worker.work():
                busy_at = time.monotonic()
            else:
                time.sleep(IDLE_SECONDS)
        except LabError as error:
            if str(error) != last_trouble:
                logging.getLogger(__name__).warning(last_trouble := str(error))
            time.sleep(1)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
    os._exit(0)  # without waiting for a turn to end, or for standard input
