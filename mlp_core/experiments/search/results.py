"""What a search has found so far. It is ranked on validation, and only its winner is tested."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from mlp_core.caching import remembered
from mlp_core.data.datasets import is_available, load_split
from mlp_core.data.sources.tables.writing import escaped
from mlp_core.experiments.search.plan import Settings, describe, grid
from mlp_core.numbers import percent
from mlp_core.runs.registry import run_model
from mlp_core.runs.run import ACTIVE, RESUMABLE, Run
from mlp_core.runs.store import Store
from mlp_core.setting import as_text
from mlp_core.training.recipe import SETTINGS

WHY_ONE_TEST = (
    "Only the winner is tested. Choosing among many test scores would pick the luckiest, and the "
    "test set would no longer say how the network does on new examples."
)


class Spread(NamedTuple):
    mean: float
    sd: float | None  # the sample standard deviation over the seeds, which one seed lacks

    def __str__(self) -> str:
        return percent(self.mean, 2) + ("" if self.sd is None else f" ± {100 * self.sd:.2f}")


class Combination(NamedTuple):
    settings: Settings  # the varied ones
    runs: list[Run]  # one for each seed
    problem: str = ""  # why it cannot be trained

    @property
    def scores(self) -> list[float]:
        """Of the runs that have finished, each at its best epoch."""
        finished = (run.best.val_accuracy for run in self.runs if run.status == "finished")
        return [score for score in finished if score is not None]

    @property
    def validation(self) -> Spread | None:
        """None if any seed diverged: the mean of the lucky ones would flatter it."""
        return None if self.state == "diverged" else spread(self.scores)

    @property
    def state(self) -> str:
        if not self.runs:
            return "impossible" if self.problem else "deleted"
        return "diverged" if any(run.diverged for run in self.runs) else state_of(self.runs)

    @property
    def best_run(self) -> Run:
        return max(self.runs, key=lambda run: run.best.val_accuracy or 0)


def spread(values: Sequence[float]) -> Spread | None:
    return Spread(fmean(values), stdev(values) if len(values) > 1 else None) if values else None


def state_of(runs: Sequence[Run]) -> str:
    """One word for several runs. That one diverged is a result, and leaves nothing to do."""
    states = {run.state for run in runs}
    first = next((state for state in (*ACTIVE[::-1], *RESUMABLE) if state in states), "finished")
    return "stopped" if first == "paused" else first


def combinations(runs: Sequence[Run]) -> list[Combination]:
    """Every cell of one search's grid, the best first."""
    group, basis = runs[0].search, runs[0].recipe
    assert group is not None and basis is not None
    found = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.number):
        settings = run.recipe.settings if run.recipe else {}
        found[tuple(settings[name] for name in group.varied)].append(run)
    cells = []
    for settings in grid(group.varied):
        mine = found[tuple(settings.values())]
        problems = [] if mine else basis.changed(settings).problems()
        cells.append(Combination(settings, mine, " ".join(problems)))
    return sorted(cells, key=lambda c: (-(c.validation or (-1,))[0], not c.runs))


def winner(ranked: Sequence[Combination]) -> Combination | None:
    """There is none while a run can still change the order."""
    runs = [run for cell in ranked for run in cell.runs]
    return ranked[0] if state_of(runs) == "finished" and ranked[0].validation else None


def score_on_test_set(store: Store, chosen: Combination) -> Spread | None:
    """For the winner. None if the data set is no longer here."""
    runs = [run for run in chosen.runs if is_available(run.dataset)]
    return spread([_test_accuracy(store.folder, run.id) for run in runs])


def too_close(ranked: Sequence[Combination]) -> list[Combination]:
    """The runners-up that trail the leader by no more than the seeds of the two differ."""
    scored = [(cell, score) for cell in ranked if (score := cell.validation)]
    return [
        cell
        for cell, score in scored[1:]
        if scored[0][1].mean - score.mean <= _pooled(scored[0][1], score)
    ]


def verdict(ranked: Sequence[Combination]) -> str:
    """How far the order can be trusted."""
    scores = [score for cell in ranked if (score := cell.validation)]
    if len(scores) < 2:
        return ""
    lead = f"It leads by {100 * (scores[0].mean - scores[1].mean):.2f} points"
    if scores[0].sd is None:
        return f"{lead}. With one seed, nothing says how much of that is luck."
    seeds = f"the seeds differ (± {100 * _pooled(scores[0], scores[1]):.2f})"
    close = too_close(ranked)
    if ranked[1] not in close:
        return f"{lead}, which is more than {seeds}."
    rivals = describe(ranked[1].settings) + f" and {len(close) - 1} more" * (len(close) > 1)
    return f"{lead}, no more than {seeds}, so {rivals} may be as good."


def runs_csv(runs: Sequence[Run]) -> bytes:
    """A row for each run, with all its settings. The byte-order mark is for Excel."""
    file = io.StringIO()
    writer = csv.writer(file)
    facts = ["run", "name", "dataset", "model", "status", "val_accuracy", "test_accuracy"]
    writer.writerow([*facts, "best_step", "train_seconds", *SETTINGS])
    for run in runs:
        words = escaped(run.name), escaped(run.dataset.name), run.model, run.state
        scores = run.best.val_accuracy, run.best.test_accuracy, run.best.step, round(run.seconds, 3)
        settings = [as_text(run.recipe.settings[name]) for name in SETTINGS] if run.recipe else []
        writer.writerow([run.id, *words, *scores, *(settings or [""] * len(SETTINGS))])
    return file.getvalue().encode("utf-8-sig")


def _pooled(first: Spread, second: Spread) -> float:
    return math.sqrt(((first.sd or 0) ** 2 + (second.sd or 0) ** 2) / 2)


@remembered
def _test_accuracy(folder: Path, run_id: str) -> float:
    """Of a finished run, whose weights no longer change."""
    store = Store(folder)
    run = store.get(run_id)
    return run_model(store, run).accuracy(*load_split(run.dataset, "test"))
