"""The rows of the Runs table: one for each run, and one for a whole search."""

from collections import defaultdict
from collections.abc import Sequence

from mlp_core.experiments.search import results
from mlp_core.models.architecture import IN_THE_NAME
from mlp_core.numbers import duration
from mlp_core.runs.run import ACTIVE, Run
from mlp_core.setting import as_text
from mlp_core.training.recipe import SETTINGS
from mlp_core.ui.kit.names import run_style, search_style
from mlp_core.ui.kit.run_parts import badge, progress_of
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.widgets.markup import named, tag
from mlp_core.ui.widgets.sheet import Cell, Row, link

FIRST = ("learning_rate", "optimiser", "activation", "epochs", "batch_size")  # then any other
MOST_DIFFERING = 5  # columns
BLANK = Cell("–")

Facts = dict[str, Cell]  # by heading


def by_entry(runs: Sequence[Run]) -> dict[str, list[Run]]:
    entries = defaultdict(list)
    for run in runs:
        entries[run.entry].append(run)
    return dict(entries)


def table_rows(runs: Sequence[Run], unfolded: str | None, opened: str | None) -> list[Row]:
    lines = {}
    for entry_id, members in by_entry(runs).items():
        lines[entry_id] = members
        if entry_id == unfolded and members[0].search:
            lines |= {run.id: [run] for run in reversed(members)}
    facts = {row_id: _facts(members) for row_id, members in lines.items()}
    headings, is_mixed = differing(list(facts.values())), len({run.metric for run in runs}) > 1
    rows = []
    for row_id, members in lines.items():
        cells = _scores(row_id, members, is_mixed) | {h: facts[row_id][h] for h in headings}
        style = run_style(members[0]) if row_id == members[0].id else search_style(members)
        rows.append(Row(row_id, cells, style.name, marked=row_id == opened))
    return rows


def explanation(runs: Sequence[Run]) -> str:
    metrics = dict.fromkeys(run.metric for run in runs)
    what = "Scores are those" if len(metrics) > 1 else f"Scores are the {runs[0].metric.title}"
    guess = " or ".join(dict.fromkeys(metric.baseline for metric in metrics))
    live = ", or the latest while it trains" * any(run.status in ACTIVE for run in runs)
    return (
        f"{what} of each run's best epoch on validation{live}; its last may be worse. "
        f"The baseline is the test score of a guess: {guess}."
    )


def differing(rows: Sequence[Facts]) -> list[str]:
    """The headings under which rows differ. Of many, those that tell more rows apart come first."""
    varying = [h for h in rows[0] if len({row[h] for row in rows} - {BLANK}) > 1]
    telling, kinds = list[str](), 1
    for heading in varying:
        if (count := len({tuple(row[h] for h in (*telling, heading)) for row in rows})) > kinds:
            telling, kinds = [*telling, heading], count
    kept = list(dict.fromkeys(telling + varying))[:MOST_DIFFERING]
    return [heading for heading in varying if heading in kept]


def _scores(row_id: str, members: list[Run], with_metric: bool) -> dict[str, Cell]:
    run, seconds = members[0], sum(run.seconds for run in members)
    if row_id == run.id:
        style, state = run_style(run), run.state
        validation, test = run.best.val_score, run.best.test_score
        is_live = run.status in ACTIVE and run.watched_score is not None
        validation = run.watched_score if is_live else validation
    else:
        style, state = search_style(members), results.state_of(members)
        validation, test = _of_search(members)
    name = link(row_id, "↳ " * (row_id != run.entry), named(style), title=style.name)
    scores = {"Validation": validation, "Test": test, "Baseline": run.baseline()}
    return {
        "Run": Cell(name, run.number),
        "Status": Cell(badge(state, progress_of(members)), state),
        **{heading: Cell(run.metric.show(score, 2), score) for heading, score in scores.items()},
        **({"Metric": Cell(run.metric.title, run.metric.title)} if with_metric else {}),
        "Time": Cell(duration(seconds), seconds) if run.recipe else BLANK,
    }


def _of_search(members: list[Run]) -> tuple[float | None, float | None]:
    """The leader's mean on validation and, once it has won, on the test set."""
    ranked = results.combinations(members)
    winner, leading = results.winner(ranked), ranked[0].validation
    tested = winner and results.score_on_test_set(workspace().store, winner)
    return leading.mean if leading else None, tested.mean if tested else None


def _facts(members: list[Run]) -> Facts:
    each = [_facts_of(run) for run in members]
    cells = {heading: {facts[heading] for facts in each} for heading in each[0]}
    return {
        heading: own.pop() if len(own) == 1 else Cell(tag("i", f"{len(own)} values"))
        for heading, own in cells.items()
    }


def _facts_of(run: Run) -> Facts:
    recipe, title = run.recipe, run.dataset.title
    facts = {
        "Data set": Cell(title, title),
        "Network": Cell(run.network, run.network) if recipe else BLANK,
    }
    values = recipe.settings if recipe else {}
    for name in dict.fromkeys([*FIRST, *SETTINGS]):
        if name not in IN_THE_NAME:
            counts = recipe and recipe.applies(name) and values[name] != ""
            facts[SETTINGS[name].label] = (
                Cell(as_text(values[name]), values[name]) if counts else BLANK
            )
    if run.rate_changes:
        rates = " → ".join(map(as_text, run.rates))
        facts[SETTINGS["learning_rate"].label] = Cell(rates, run.rates[-1])
    return facts
