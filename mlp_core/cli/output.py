"""Printing for people and for programs."""

import json
from collections.abc import Sequence

from mlp_core.runs.run import Run


def print_json(record: dict[str, object]) -> None:
    print(json.dumps(record))


def printable(name: str) -> str:
    """A file's name may hold what would steer a terminal."""
    return name if name.isprintable() else ascii(name)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(w) for cell, w in zip(row, widths, strict=True)).rstrip())


def print_runs(runs: Sequence[Run], as_json: bool) -> None:
    if as_json:
        for run in runs:
            print_json(_record(run))
        return
    head = "run", "model", "status", "seconds", "metric", "validation", "test", "baseline", "name"
    rows: list[Sequence[str]] = [head]
    for run in runs:
        scores = run.best.val_score, run.best.test_score, run.baseline()
        facts = run.id, f"{run.dataset.name}/{run.network}", run.state, f"{run.seconds:.1f}"
        rows.append((*facts, run.metric.title, *(run.metric.show(s, 2) for s in scores), run.name))
    print_table(rows)


def _record(run: Run) -> dict[str, object]:
    last = run.checkpoints.get("last", run.best)
    return {
        "run": run.id,
        "name": run.name,
        "model": f"{run.dataset.name}/{run.model}",
        "status": run.status,
        "device": run.device,
        "step": run.step,
        "train_seconds": run.seconds,
        "val_accuracy": run.best.val_accuracy,
        "test_accuracy": run.best.test_accuracy,
        "last_val_accuracy": last.val_accuracy,
        "last_test_accuracy": last.test_accuracy,
        "metric": run.metric_name,
        "val_score": run.best.val_score,
        "test_score": run.best.test_score,
        "baseline_score": run.baseline(),
        "test_rmse": run.best.test_rmse,
        "message": run.message,
    }
