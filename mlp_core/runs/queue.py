"""Whose turn it is, and how many workers take turns. A search counts as one run."""

import os
from collections import Counter

import psutil

from mlp_core.runs.run import Run
from mlp_core.runs.store import ENTRY, Store

MAX_WORKERS = 6  # each holds its own PyTorch, of about 350 MB

_IS_ACTIVE = "status IN ('queued', 'running')"
# Of a search's runs, the first that waits and the first that trains stand for all.
ONE_EACH = f"rowid IN (SELECT min(rowid) FROM runs WHERE {_IS_ACTIVE} GROUP BY status, {ENTRY})"


def worker_count() -> int:
    """One for each core. Two threads of one core would only slow each other's products."""
    if (asked := os.environ.get("MLP_LAB_WORKERS", "")).isdecimal():  # where memory is short
        return min(MAX_WORKERS, max(int(asked), 1))
    allowed = getattr(psutil.Process(), "cpu_affinity", None)  # macOS has none
    cores = psutil.cpu_count(logical=False) or 1
    return min(MAX_WORKERS, max(cores, 2), len(allowed()) if allowed else cores)


def active(store: Store) -> list[Run]:
    """Oldest first, which settles the line where a coarse clock gives two runs one time."""
    return store.select(ONE_EACH)[::-1]


def length(store: Store) -> int:
    """How many runs and searches wait or train."""
    with store.reading() as tx:
        return tx.count(_IS_ACTIVE)


def waiting_line(active_runs: list[Run]) -> list[Run]:
    """The queued runs in the order they will start: everyone's first before anyone's second."""
    runs = sorted(active_runs, key=lambda run: (run.status == "queued", run.queued_at))
    earlier: Counter[str] = Counter()
    turn = {}
    for run in runs:
        turn[run.id] = earlier[run.owner]
        earlier[run.owner] += 1
    return sorted((run for run in runs if run.status == "queued"), key=lambda run: turn[run.id])
