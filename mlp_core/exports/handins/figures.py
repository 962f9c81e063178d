"""The plots of a hand-in."""

from collections.abc import Sequence

import numpy as np

from mlp_core.experiments.search.plan import describe, grid
from mlp_core.experiments.search.results import Combination
from mlp_core.exports.handins.svg import Cell, Line, Panel, heat_map, line_chart
from mlp_core.numbers import percent
from mlp_core.plots.base import MODEL_COLOURS, RUN_COLOURS
from mlp_core.runs.run import History, Quantity, Run
from mlp_core.runs.store import Store
from mlp_core.setting import as_text
from mlp_core.training.recipe import SETTINGS

COLOURS = (*RUN_COLOURS, MODEL_COLOURS["ioc-nn"], MODEL_COLOURS["numpy-mlp"])
FEW_EPOCHS = 3  # fewer make no curve, so the live points are drawn too
MOST_POINTS, MOST_PANELS = 200, 8

Entry = tuple[str, Sequence[Run]]  # a name, and the runs that its curve averages


def curves(store: Store, entries: Sequence[Entry]) -> dict[str, str]:
    """By file name. The entries come best first, and the first shows its training too."""
    shown: list[tuple[str, list[tuple[Run, History]]]] = []
    for name, runs in entries:
        histories = [(run, past) for run in runs if (past := store.history(run.id)).points]
        shown += [(name, histories)] * bool(histories)
        if len(shown) == len(COLOURS):
            break
    if not shown:
        return {}
    remark = f", the best {len(shown)} of {len(entries)}" * (len(shown) < len(entries))
    remark += ", mean over seeds" * any(len(histories) > 1 for _, histories in shown)
    files = {}
    quantities: tuple[Quantity, ...] = "accuracy", "loss"
    for quantity in quantities:
        lines = [
            Line(name, colour, *_mean_curve(histories, quantity, training=False))
            for (name, histories), colour in zip(shown, COLOURS, strict=False)
        ]
        x, y = _mean_curve(shown[0][1], quantity, training=True)
        lines.insert(1, Line("the same, on its training batches", COLOURS[0], x, y, dashed=True))
        title = f"Validation {quantity}{remark}"
        files[f"{quantity}.svg"] = line_chart(title, lines, "epoch", quantity, quantity != "loss")
    return files


def over_settings(ranked: Sequence[Combination], varied: dict[str, list[object]]) -> str:
    """A line for one setting. For more, heat maps over the two that have the most values."""
    cells = {describe(cell.settings): cell for cell in ranked}
    names = sorted(varied, key=lambda name: -len(varied[name]))
    axes = [(SETTINGS[name].label, list(map(as_text, varied[name]))) for name in names]

    def cell_at(settings: dict[str, object]) -> Combination:
        return cells[describe(ranked[0].settings | settings)]

    if len(names) == 1 or len(varied[names[1]]) == 1:
        scores = [cell_at({names[0]: value}).validation for value in varied[names[0]]]
        y, sd = np.array([(s.mean, s.sd or 0) if s else (np.nan, 0) for s in scores]).T
        name = "mean over the seeds, ± one standard deviation" if sd.any() else "at the best epoch"
        line = Line(name, COLOURS[0], np.arange(len(y)), y, sd)
        return line_chart("Validation accuracy", [line], axes[0][0], "accuracy", True, axes[0][1])

    x_name, y_name, *others = names
    slices = list(grid({name: varied[name] for name in others}))
    title = "Validation accuracy. Darker is better, and the best has a frame"
    if len(slices) > MOST_PANELS:
        slices = [{name: ranked[0].settings[name] for name in others}]
        title += ". The rest is as in the best"
    panels = [
        Panel(
            describe(rest),
            [
                [_cell(cell_at(rest | {x_name: x, y_name: y}), ranked) for x in varied[x_name]]
                for y in varied[y_name]
            ],
        )
        for rest in slices
    ]
    return heat_map(title, panels, axes[0], axes[1])


def _cell(cell: Combination, ranked: Sequence[Combination]) -> Cell:
    """Shaded by rank, or one poor cell would make all the others look alike."""
    if not (score := cell.validation):
        return Cell(("left out" if cell.state == "deleted" else cell.state, ""))
    means = sorted({other.validation.mean for other in ranked if other.validation})
    words = percent(score.mean, 2), "" if score.sd is None else f"± {100 * score.sd:.2f}"
    return Cell(words, means.index(score.mean) / max(1, len(means) - 1), cell is ranked[0])


def _mean_curve(
    histories: Sequence[tuple[Run, History]], quantity: Quantity, training: bool
) -> tuple[np.ndarray, np.ndarray]:
    each = [_curve(run, history, quantity, training) for run, history in histories]
    x = min((x for x, _ in each), key=lambda x: x[-1])  # as far as all of them came
    x = x[np.unique(np.linspace(0, len(x) - 1, MOST_POINTS).round().astype(int))]
    return x, np.mean([np.interp(x, *curve) for curve in each], axis=0)


def _curve(
    run: Run, history: History, quantity: Quantity, training: bool
) -> tuple[np.ndarray, np.ndarray]:
    assert run.recipe is not None  # it has a history
    rows = [(epoch.step, epoch.train, epoch.validation) for epoch in history.epochs()]
    if len(rows) < FEW_EPOCHS:
        rows = [(p.step, p.train, p.validation or p.watched) for p in history.points]
    values = [getattr(train if training else checked, quantity) for _, train, checked in rows]
    return np.array([row[0] for row in rows]) / run.recipe.steps_per_epoch, np.array(values)
