"""Keep part of a page up to date while runs train."""

from collections.abc import Callable, Sequence

import streamlit as st

from mlp_core.runs import queue
from mlp_core.runs.run import Run
from mlp_core.runs.supervisor import ensure_worker
from mlp_core.ui.errors import explained
from mlp_core.ui.visitor import workspace

FAST, SLOW = 0.25, 1.5  # seconds


def follow(run_ids: Sequence[str], view: Callable[[list[Run]], None]) -> None:
    """Call `view` with the runs' latest state, again and again for as long as they can change."""

    def latest() -> list[Run]:
        return [workspace().get(run_id) for run_id in run_ids]

    pace = _pace(latest())

    @st.fragment(run_every=pace)
    @explained()
    def refresh() -> None:
        runs = latest()
        view(runs)
        if pace:
            ensure_worker()
        if _pace(runs) != pace:
            st.rerun()  # only a full rerun can change a fragment's timer

    refresh()


def _pace(runs: list[Run]) -> float | None:
    """Those far back in the queue ask seldom, which leaves the server to those who draw."""
    statuses = {run.status for run in runs}
    if "running" in statuses:
        return FAST
    if queued := [run for run in runs if run.status == "queued"]:
        next_up = [run.id for run in queue.waiting_line(workspace().store)[: queue.SLOTS]]
        return FAST if any(run.id in next_up or run.pause_at for run in queued) else SLOW
    return SLOW if "paused" in statuses else None
