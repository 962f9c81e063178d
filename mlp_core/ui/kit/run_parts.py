"""What the Train, Runs and Lessons pages all show of a run."""

from collections.abc import Sequence

import streamlit as st

from mlp_core.experiments.search.results import with_winners_tested
from mlp_core.experiments.search.tables import runs_csv
from mlp_core.numbers import amount
from mlp_core.plots.training import Curve
from mlp_core.runs.run import ACTIVE, Run
from mlp_core.ui.kit.datasets import id_of
from mlp_core.ui.kit.names import run_style
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.layout import download_button
from mlp_core.ui.widgets.markup import Html, named, table, tag

NO_RUNS = "No runs yet. Start one on the Train page, or open a lesson."
EPOCH_DOTS = "Each dot is an epoch's end, measured on the whole validation set."


def curve_of(run: Run) -> Curve:
    assert run.recipe is not None
    return Curve(run_style(run), run.recipe, workspace().store.history(run.id), run.id)


def status_line(run: Run, with_dataset: bool = True, more: str = "") -> Html:
    """The run's name, its state and a progress bar."""
    style, status = run_style(run), run.state
    if run.request and run.status in ACTIVE:
        status = {"pause": "pausing", "stop": "stopping"}[run.request]
    elif run.status == "running" and run.extracted is not None:
        status = f"computing features: {run.extracted:.0%}"
    elif run.status == "queued" and (place := workspace().place_in_queue(run.id)):
        status = f"queued: place {place}"
    where = f" on {run.dataset.title}" + f", {str(run.device).upper()}" * bool(run.device)
    dataset = tag("span.lab-muted", where * with_dataset, more, " ")
    state = tag("span.lab-status", status, data_status=run.status, data_step=run.step)
    done = run.extracted or run.progress
    bar = tag("div.lab-progress", style=f"--colour:{style.colour};--p:{done:.2%}")
    return tag("div.lab-text", tag("b", named(style)), dataset, state, bar)


def badge(words: str, progress: float = 0.0, hint: str = "") -> Html:
    """A state, filled as far as the training has come."""
    fill = f"--p:{progress:.0%}" if 0 < progress < 1 else None
    return tag("span.lab-status", words, data_status=words, style=fill, title=hint or None)


def progress_of(runs: Sequence[Run]) -> float:
    return sum(run.diverged or run.progress for run in runs) / max(len(runs), 1)


def table_button(runs: Sequence[Run]) -> None:
    own = workspace()  # the download is made on a thread that knows no visitor
    download_button(
        "Table (CSV)",
        lambda: runs_csv(own.store, with_winners_tested(own, runs)),
        "runs.csv",
        mime="text/csv",
        disabled=not runs,
    )


def show_results(run: Run) -> None:
    """Its checkpoints' scores, over the baseline's."""
    best, metric, unit = run.best, run.metric, run.dataset.label_unit
    names = {"best": "Best on validation", "last": "Last" + ", before it diverged" * run.diverged}
    lines = [
        (f"{names[which]}: step {m.step:,}", m.val_score, m.test_score, m.test_rmse)
        for which, m in sorted(run.checkpoints.items())
        if which == "best" or m.step != best.step or "best" not in run.checkpoints
    ]
    guessed = run.baseline("validation"), run.baseline(), best.baseline_rmse
    lines.append((f"Baseline: {metric.baseline}", *guessed))
    head = ["Checkpoint", f"Validation {metric.title}", f"Test {metric.title}", "Test RMSE"]
    rows = [
        [
            name,
            metric.show(val, 2),
            metric.show(test, 2),
            "–" if rmse is None else amount(rmse, unit),
        ]
        for name, val, test, rmse in lines
    ]
    width = 3 if best.test_rmse is None else 4
    label = "Draw for it" if run.dataset.kind == "ink" else "Try it"
    with st.container(horizontal=True, vertical_alignment="center"):
        table(head[:width], (row[:width] for row in rows))
        if st.button(label, f"try-{run.id}", icon=":material/draw:"):
            filmed = address.get("input") == "Camera" and address.get("dataset") == run.dataset.name
            dataset, source = id_of(run.dataset, exact=False), "Camera" if filmed else None
            address.go("predict", dataset=dataset, also=run.id, input=source)
