"""Keep part of a page up to date while runs train."""

import time
from collections.abc import Callable, Sequence

import streamlit as st

from mlp_core.runs import queue
from mlp_core.runs.run import ACTIVE, Run
from mlp_core.runs.store import NoSuchRun
from mlp_core.runs.supervisor import ensure_worker
from mlp_core.ui.kit.errors import explained
from mlp_core.ui.kit.visitor import workspace

FAST, SLOW = 0.25, 1.5  # seconds


def follow(run_ids: Sequence[str], view: Callable[[list[Run]], None]) -> None:
    """Call `view` with the runs' latest state, again and again for as long as they can change."""

    def latest() -> list[Run]:
        return [workspace().get(run_id) for run_id in run_ids]

    pace = _pace(latest())

    @st.fragment(run_every=pace)
    @explained()
    def refresh() -> None:
        try:
            runs = latest()
        except NoSuchRun:
            st.rerun()  # deleted in another tab: the whole page knows what to say
        view(runs)
        if pace:
            ensure_worker()
        if _pace(runs) != pace:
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


def _pace(runs: list[Run]) -> float | None:
    """Those far back in the queue ask seldom, which leaves the server to those who draw."""
    statuses = {run.status for run in runs}
    if "running" in statuses:
        return FAST
    if queued := [run for run in runs if run.status == "queued"]:
        next_up = [run.id for run in queue.waiting_line(workspace().store)[: queue.SLOTS]]
        return FAST if any(run.id in next_up or run.pause_at for run in queued) else SLOW
    return SLOW if "paused" in statuses else None
