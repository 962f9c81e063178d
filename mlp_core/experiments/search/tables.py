"""Runs and searches as rows, for a spreadsheet or a program."""

import csv
import io
from collections.abc import Sequence
from operator import attrgetter

from mlp_core.data.sources.tables.writing import escaped
from mlp_core.experiments.search import results
from mlp_core.experiments.search.measures import MEASURES, measured
from mlp_core.runs.run import Run
from mlp_core.runs.store import Store
from mlp_core.setting import as_text
from mlp_core.training.recipe import SETTINGS


def records(store: Store, runs: Sequence[Run]) -> list[dict[str, object]]:
    """One for each combination of a search, the best first. Scores are means over the seeds."""
    ranked = results.combinations(runs)
    winner, rows = results.winner(ranked), []
    for cell in ranked:
        tests = results.tested(store, cell) if cell is winner else []
        own = [run.id for run in cell.runs if run.fold == 1]
        row: dict[str, object] = {"settings": cell.settings, "runs": own}
        for name in ("accuracy", "score"):
            validation = cell.over_seeds(attrgetter(f"best.val_{name}"))
            test = results.spread(getattr(each, f"test_{name}") for each in tests)
            row[f"val_{name}"], row[f"val_{name}_sd"] = validation or (None, None)
            row[f"test_{name}"] = test and test.mean
        message = cell.problem or next((run.message for run in cell.runs if run.message), "")
        row |= {"metric": runs[0].metric_name, "baseline_score": runs[0].baseline()}
        row["folds"] = runs[0].search and runs[0].search.folds
        rows.append(row | {"status": cell.state, "message": message})
    return rows


def runs_csv(store: Store, runs: Sequence[Run]) -> bytes:
    """A row for each run, with all its measures and settings. The byte-order mark is for Excel."""
    rows, file = [_row(store, run) for run in runs], io.StringIO()
    writer = csv.DictWriter(file, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue().encode("utf-8-sig")


def _row(store: Store, run: Run) -> dict[str, object]:
    """A run with several learning rates is filed under none of them."""
    given = run.recipe.settings if run.recipe else {}
    given["learning_rate"] = run.rates[0] if len(run.rates) == 1 else ""
    return {
        "run": run.id,
        "name": escaped(run.name),
        "dataset": escaped(run.dataset.name),
        "model": run.model,
        "status": run.state,
        "val_accuracy": run.best.val_accuracy,
        "test_accuracy": run.best.test_accuracy,
        "best_step": run.best.step,
        "train_seconds": round(run.seconds, 3),
        **{name: as_text(given.get(name, "")) for name in SETTINGS},
        "rate_changes": run.steering,
        "network": run.network,
        "metric": run.metric_name,
        "baseline_score": run.baseline(),
        "test_score": run.best.test_score,
        "test_rmse": run.best.test_rmse,
        **{name: measured(store, run, name) for name in MEASURES},
    }
