"""What a search has found so far. It is ranked on validation, and only its winner is tested."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from msgspec.structs import replace

from mlp_core.caching import remembered
from mlp_core.data.datasets import is_available
from mlp_core.experiments.search.measures import measured
from mlp_core.experiments.search.plan import Settings, describe, grid
from mlp_core.models.model import Metrics
from mlp_core.models.tasks import Metric
from mlp_core.runs.registry import run_model
from mlp_core.runs.run import ACTIVE, RESUMABLE, Run
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.setting import as_text
from mlp_core.training.scoring import with_test_scores

HANDICAPS = ("label_noise", "train_size")  # they make the task harder, so the easiest value wins
WHY_FOLDS = (
    "The set is small, so each seed trains five times, validated on another fifth each time "
    "(cross-validation). "
)
WHY_ONE_TEST = (
    "Only the winner is tested. Choosing among many test scores would pick the luckiest, and the "
    "test set would no longer say how the network does on new examples."
)


class Spread(NamedTuple):
    mean: float
    sd: float | None  # the sample standard deviation over the seeds, which one seed lacks

    def show(self, metric: Metric) -> str:
        deviation = "" if self.sd is None else f" ± {_difference(self.sd, metric)}"
        return metric.show(self.mean, 2) + deviation


class Combination(NamedTuple):
    settings: Settings  # the varied ones
    runs: list[Run]  # one for each seed and fold
    problem: str = ""  # why it cannot be trained

    @property
    def ranked_runs(self) -> list[Run]:
        """Those that finished with these settings.

        None if any seed diverged: the mean of the lucky ones would flatter it.
        """
        finished = [run for run in self._unsteered if run.status == "finished"]
        return [] if self.state == "diverged" else finished

    @property
    def validation(self) -> Spread | None:
        """By the search's metric, with each run at its best epoch."""
        return self.over_seeds(lambda run: run.best.val_score)

    @property
    def baseline(self) -> float | None:
        """What guessing scores on validation."""
        found = self.over_seeds(lambda run: run.baseline("validation"))
        return found.mean if found else self.runs[0].baseline("validation")

    @property
    def first_folds(self) -> list[Run]:
        """Of the ranked runs, those on the data set's own splits: one for each seed."""
        return [run for run in self.ranked_runs if run.fold == 1]

    def measure(self, store: Store, name: str) -> Spread | None:
        return self.over_seeds(lambda run: measured(store, run, name))

    def over_seeds(self, read: Callable[[Run], float | None]) -> Spread | None:
        """A seed's value is the mean over its folds. All combinations meet the same easy and hard
        folds, so how those differ says nothing about the order."""
        by_seed = defaultdict(list)
        for run in self.ranked_runs:
            by_seed[run.recipe and run.recipe.seed].append(read(run))
        return spread(folds.mean for folds in map(spread, by_seed.values()) if folds)

    @property
    def state(self) -> str:
        if not (runs := self._unsteered):
            return "rate changed" if self.runs else "impossible" if self.problem else "deleted"
        return "diverged" if any(run.diverged for run in runs) else state_of(runs)

    @property
    def best_run(self) -> Run:
        return max(self.first_folds or self.ranked_runs or self.runs, key=standing)

    @property
    def _unsteered(self) -> list[Run]:
        return [run for run in self.runs if not run.rate_changes]


def standing(run: Run) -> float:
    """What runs are ordered by. R² can be below 0, and no score is lower still."""
    return -math.inf if run.best.val_score is None else run.best.val_score


def spread(values: Iterable[float | None]) -> Spread | None:
    known = [value for value in values if value is not None]
    return Spread(fmean(known), stdev(known) if len(known) > 1 else None) if known else None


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
        problems = [] if mine else basis.changed(settings | {"fold": 1}).problems()
        cells.append(Combination(settings, mine, " ".join(problems)))
    return sorted(cells, key=lambda c: (-(c.validation or (-math.inf,))[0], not c.runs))


def winner(ranked: Sequence[Combination]) -> Combination | None:
    """There is none while a run can still change the order."""
    runs = [run for cell in ranked for run in cell.runs]
    return ranked[0] if state_of(runs) == "finished" and ranked[0].validation else None


def tested(store: Store, chosen: Combination) -> list[Metrics]:
    """For the winner: those of each seed. None if the data set is no longer here."""
    runs = (run for run in chosen.first_folds if is_available(run.dataset))
    return [_tested(store.folder, run.id) for run in runs]


def score_on_test_set(store: Store, chosen: Combination) -> Spread | None:
    return spread(metrics.test_score for metrics in tested(store, chosen))


def with_winners_tested(workspace: Workspace, runs: Sequence[Run]) -> list[Run]:
    """The runs, of which those that won their search now have their test scores."""
    found: dict[str, Metrics] = {}
    for search_id in {run.entry for run in runs if run.search}:
        if chosen := winner(combinations(workspace.entry(search_id))):
            ids = (run.id for run in chosen.first_folds)
            found |= zip(ids, tested(workspace.store, chosen), strict=False)
    return [
        replace(run, checkpoints=run.checkpoints | {"best": found[run.id]})
        if run.id in found
        else run
        for run in runs
    ]


def findings(store: Store, ranked: Sequence[Combination]) -> tuple[str, str]:
    """Of a search that has a `winner`: a headline, and what stands behind it."""
    if unequal := _handicaps(ranked):
        headline = f"No winner: the task itself changes with {' and '.join(unequal)}."
        return headline, _like_with_like(ranked, unequal) or "Compare the points of the chart."
    headline = f"Winner: {describe(ranked[0].settings)}."
    return headline, f"{outcome(store, ranked[0])} {verdict(ranked)}".strip()


def how_it_is_ranked(ranked: Sequence[Combination]) -> str:
    run = ranked[0].best_run
    assert run.search is not None
    seeds, metric = run.search.seeds, run.metric
    over = f": mean ± standard deviation of {seeds} seeds" * (seeds > 1)
    return (
        f"Scores are at the best epoch{over}. {WHY_FOLDS * (run.search.folds > 1)}The baseline, "
        f"{metric.baseline}, scores {metric.show(ranked[0].baseline, 2)}. "
        + WHY_ONE_TEST
        * (not _handicaps(ranked))
    ).strip()


def ranked_on(run: Run) -> str:
    return (
        "in five-fold cross-validation" if run.search and run.search.folds > 1 else "on validation"
    )


def outcome(store: Store, chosen: Combination) -> str:
    """The winner's scores, each beside its baseline."""
    run = chosen.best_run
    scores = {
        ranked_on(run): chosen.validation,
        "on the test set": score_on_test_set(store, chosen),
    }
    said = [
        f"{score.show(run.metric)} {where} (baseline {run.metric.show(guessed, 2)})"
        for (where, score), guessed in zip(
            scores.items(), (chosen.baseline, run.baseline()), strict=True
        )
        if score
    ]
    return f"Its {run.metric.title} is {' and '.join(said)}."


def too_close(ranked: Sequence[Combination]) -> list[Combination]:
    """The runners-up that trail the leader by no more than the seeds of the two differ."""
    scored = [(cell, score) for cell in ranked if (score := cell.validation)]
    return [
        cell
        for cell, score in scored[1:]
        if scored[0][1].mean - score.mean <= pooled(scored[0][1], score)
    ]


def verdict(ranked: Sequence[Combination]) -> str:
    """How far the order can be trusted."""
    scores = [score for cell in ranked if (score := cell.validation)]
    if len(scores) < 2:
        return ""
    if unequal := _handicaps(ranked):
        caveat = f"But {'/'.join(unequal)} changes the task itself."
        return f"{caveat} {_like_with_like(ranked, unequal)}".strip()
    metric = ranked[0].best_run.metric
    lead = f"It leads by {_difference(scores[0].mean - scores[1].mean, metric)}"
    lead += " points" * metric.is_share
    if scores[0].sd is None:
        return f"{lead}. With one seed, nothing says how much of that is luck."
    seeds = f"the seeds differ (± {_difference(pooled(scores[0], scores[1]), metric)})"
    close = too_close(ranked)
    if ranked[1] not in close:
        return f"{lead}, which is more than {seeds}."
    rivals = describe(ranked[1].settings) + f" and {len(close) - 1} more" * (len(close) > 1)
    return f"{lead}, no more than {seeds}, so {rivals} may be as good."


def _handicaps(ranked: Sequence[Combination]) -> list[str]:
    return [n for n in HANDICAPS if len({cell.settings.get(n) for cell in ranked}) > 1]


def _like_with_like(ranked: Sequence[Combination], names: list[str]) -> str:
    """Where the combinations had different tasks: the best at each."""
    tasks, leaders, varied = defaultdict(list), defaultdict(list), "/".join(names)
    for cell in (cell for cell in ranked if cell.validation):
        tasks[tuple(cell.settings[name] for name in names)].append(cell)
    for task, cells in sorted(tasks.items()):
        rest = {name: value for name, value in cells[0].settings.items() if name not in names}
        if len(cells) > 1:
            found = (
                "none leads beyond the seeds' spread"
                if too_close(cells)
                else f"{describe(rest)} leads"
            )
            leaders[found].append("/".join(map(as_text, task)))
    said = "; ".join(f"{found} at {varied}={', '.join(at)}" for found, at in leaders.items())
    return said and f"Like with like, {said}."


def _difference(value: float, metric: Metric) -> str:
    """That of two shares is in percentage points."""
    return f"{100 * value:.2f}" if metric.is_share else metric.show(value, 2)


def pooled(first: Spread, second: Spread) -> float:
    """How much the seeds of the two differ. A lead that is no larger may be luck."""
    return math.sqrt(((first.sd or 0) ** 2 + (second.sd or 0) ** 2) / 2)


@remembered
def _tested(folder: Path, run_id: str) -> Metrics:
    """Of a finished run, whose weights no longer change."""
    store = Store(folder)
    return with_test_scores(run_model(store, store.get(run_id)))
