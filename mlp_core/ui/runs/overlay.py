"""The ticked runs on one chart."""

import re
from collections import defaultdict
from statistics import fmean
from typing import get_args

from msgspec.structs import replace

from mlp_core.plots.base import RUN_COLOURS, Style
from mlp_core.plots.training import Curve, overlay_figure
from mlp_core.runs.run import Quantity, Run
from mlp_core.ui.adapter import Container
from mlp_core.ui.kit.differences import differences
from mlp_core.ui.kit.live import FAST, follow_all
from mlp_core.ui.kit.names import run_style
from mlp_core.ui.kit.run_parts import EPOCH_DOTS, curve_of
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.markup import named, text

MOST_LINES = 8


def overlay(runs: list[Run], toolbar: Container) -> None:
    if not runs:
        return
    by_seed = _differing_in_seed_alone(runs)
    with toolbar.container(horizontal=True, vertical_alignment="center", width="content"):
        shown = get_args(Quantity)
        quantity: Quantity = controls.segments(
            "Show", "show", shown, "loss", label_visibility="collapsed"
        )
        training = controls.toggle("Training curves too", "training")
        log = controls.toggle("Log scale", "log", True, disabled=quantity != "loss")
        averaged = len(by_seed) < len(runs) and controls.toggle("Average over seeds", "mean", True)
    every = by_seed if averaged else [[run] for run in runs]
    bundles = every if len(every) <= MOST_LINES else sorted(every, key=_score)[::-1][:MOST_LINES]
    styles = [_style(bundle, place) for place, bundle in enumerate(bundles)]
    hint = f"These are the {MOST_LINES} best of {len(every)}. " * (len(every) > MOST_LINES)
    hint += (
        f"{EPOCH_DOTS} {'A band is one standard deviation. ' * averaged}Click a name to hide it."
    )

    def curves(_: list[Run]) -> None:
        lines = [_curves(bundle, style) for bundle, style in zip(bundles, styles, strict=True)]
        chart(overlay_figure(lines, quantity, log, training), "overlay")
        text(hint, muted=True)

    drawn = [run for bundle in bundles for run in bundle]
    entries = {run.entry for run in drawn}
    follow_all(
        lambda: [run for entry in entries for run in workspace().entry(entry)],
        curves,
        FAST if len(drawn) <= MOST_LINES else 4 * FAST,
    )
    firsts = [bundle[0] for bundle in bundles]
    recipes = [(named(s), run.recipe) for s, run in zip(styles, firsts, strict=True) if run.recipe]
    differences(recipes, firsts)


def _differing_in_seed_alone(runs: list[Run]) -> list[list[Run]]:
    bundles = defaultdict(list)
    for run in runs:
        assert run.recipe is not None
        bundles[replace(run.recipe, seed=0), tuple(run.rate_changes)].append(run)
    return [sorted(bundle, key=lambda run: run.number) for bundle in bundles.values()]


def _score(bundle: list[Run]) -> float:
    return fmean(run.best.val_accuracy or 0 for run in bundle)


def _style(bundle: list[Run], place: int) -> Style:
    if len(bundle) == 1:
        return run_style(bundle[0])
    name = re.sub(r" seed=\d+$", "", bundle[0].name)
    return Style(f"{name}, {len(bundle)} seeds", RUN_COLOURS[place % len(RUN_COLOURS)])


def _curves(bundle: list[Run], style: Style) -> list[Curve]:
    """A seed that has yet to begin would leave the others nothing in common with it."""
    curves = [curve_of(run)._replace(style=style) for run in bundle]
    return [curve for curve in curves if curve.history.points] or curves[:1]
