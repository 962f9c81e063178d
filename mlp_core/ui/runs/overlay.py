"""The ticked runs on one chart."""

import re
from collections import Counter, defaultdict
from statistics import fmean

import streamlit as st
from msgspec.structs import replace

from mlp_core.experiments.search.results import standing
from mlp_core.plots.base import RUN_COLOURS, Style
from mlp_core.plots.training import Curve, overlay_figure
from mlp_core.runs.quantities import Quantity
from mlp_core.runs.run import Run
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
    by_seed = seeds_together(runs)
    with toolbar.container(horizontal=True, vertical_alignment="center", width="content"):
        titles = {run.metric.title for run in runs}
        shown = {"loss": "loss"}
        shown["accuracy"] = titles.pop() if len(titles) == 1 else "score"
        show = controls.segments("Show", "show", shown, "loss", label_visibility="collapsed")
        training = controls.toggle("Training curves too", "training")
        log = show == "loss" and controls.toggle("Log scale", "log", True)
        averaged = len(by_seed) < len(runs) and controls.toggle("Average over seeds", "mean", True)
    every = by_seed if averaged else [[run] for run in runs]
    bundles = every if len(every) <= MOST_LINES else sorted(every, key=_score)[::-1][:MOST_LINES]
    styles = [_style(bundle, place) for place, bundle in enumerate(bundles)]
    hint = f"These are the {MOST_LINES} best of {len(every)}. " * (len(every) > MOST_LINES)
    hint += (
        f"{EPOCH_DOTS} {'A band is one standard deviation. ' * averaged}Click a name to hide it."
    )

    def curves(_: list[Run]) -> None:
        charts: defaultdict[str, list[list[Curve]]] = defaultdict(list)  # one for each metric
        for bundle, style in zip(bundles, styles, strict=True):
            own = [curve_of(run)._replace(style=style) for run in bundle]
            charts[bundle[0].metric_name].append(own)
        with st.grid(len(charts), min_column_width=340):
            for place, lines in enumerate(charts.values()):
                quantity: Quantity = "loss" if show == "loss" else lines[0][0].recipe.metric
                chart(overlay_figure(lines, quantity, log, training), f"overlay{place or ''}")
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


def seeds_together(runs: list[Run]) -> list[list[Run]]:
    """Finished runs that differ in their seed alone form a bundle. Any other run is its own."""
    bundles, repeats = defaultdict(list), Counter[object]()
    for run in runs:
        assert run.recipe is not None
        is_whole = run.status == "finished" and not run.rate_changes
        repeats[run.recipe] += is_whole  # a seed that was run twice is still one seed
        key = (replace(run.recipe, seed=0), repeats[run.recipe]) if is_whole else run.id
        bundles[key].append(run)
    return [sorted(bundle, key=lambda run: run.number) for bundle in bundles.values()]


def _score(bundle: list[Run]) -> float:
    return fmean(map(standing, bundle))


def _style(bundle: list[Run], place: int) -> Style:
    if len(bundle) == 1:
        return run_style(bundle[0])
    name = re.sub(r" seed=\d+$", "", bundle[0].name)
    return Style(f"{name}, {len(bundle)} seeds", RUN_COLOURS[place % len(RUN_COLOURS)])
