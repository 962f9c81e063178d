"""Keep part of a page up to date while runs train."""

import time
from collections.abc import Callable, Sequence

import streamlit as st

from mlp_core.runs import queue
from mlp_core.runs.run import ACTIVE, Run
from mlp_core.runs.store import NoSuchRun
from mlp_core.runs.supervisor import ensure_workers
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.widgets.errors import explained

FAST, SLOW, SLOWEST, IN_A_HALL = 0.25, 1.5, 4.0, 10.0  # seconds
FEW, MANY, HALL = 4, 12, 60  # runs under way on the whole server
WELL_BEGUN = 0.5  # seconds trained; a new pace reruns the page, which must not delay first points


def follow(entry_ids: Sequence[str], view: Callable[[list[Run]], None]) -> None:
    """Call `view` with the latest state of runs or searches, for as long as they can change."""

    def latest() -> list[Run]:
        return [run for entry_id in entry_ids for run in workspace().entry(entry_id)]

    follow_all(latest, view)


def follow_all(
    latest: Callable[[], list[Run]], view: Callable[[list[Run]], None], quickest: float = FAST
) -> None:
    pace = _pace(latest(), quickest)

    @st.fragment(run_every=pace)
    @explained()
    def refresh() -> None:
        try:
            runs = latest()
        except NoSuchRun:
            st.rerun()  # deleted in another tab: the whole page knows what to say
        view(runs)
        if pace:
            waited = (time.time() - run.queued_at for run in runs if run.status == "queued")
            ensure_workers(queue.worker_count() if max(waited, default=0) > SLOW else 1)
        if _pace(runs, quickest) != pace:
            st.rerun()  # only a full rerun can change a fragment's timer

    refresh()


def steer(action: Callable[[str], None], run_id: str) -> None:
    """Carry out a control, so that the same rerun shows its result."""
    step = workspace().get(run_id).step
    action(run_id)
    wait_for_news(run_id, step)


def wait_for_news(run_id: str, step: int) -> None:
    """Give the worker a moment to halt the run, or to train it beyond `step`."""
    deadline = time.monotonic() + FAST + 0.1
    while time.monotonic() < deadline:
        run = workspace().get(run_id)
        if run.status not in ACTIVE or (run.step > step and not (run.request or run.pause_at)):
            return
        time.sleep(0.02)


def _pace(runs: list[Run], quickest: float) -> float | None:
    """The fuller the server, the more seldom a page asks, or watching would starve the training."""
    mine = [run for run in runs if run.status in ACTIVE]
    if not mine:
        return SLOW if any(run.status == "paused" for run in runs) else None
    crowd = queue.length(workspace().store)
    if crowd <= FEW or any(run.pause_at or run.request for run in mine):
        return quickest
    if crowd > HALL:
        return IN_A_HALL
    return SLOWEST if crowd > MANY and any(run.seconds > WELL_BEGUN for run in mine) else SLOW
