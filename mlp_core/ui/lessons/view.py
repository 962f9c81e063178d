"""One lesson: its question, its runs on one live chart, and its reading."""

from itertools import groupby

import streamlit as st

from mlp_core.data.datasets import is_available
from mlp_core.experiments.lessons import Lesson, figures_of
from mlp_core.plots.training import Curve, overlay_figure
from mlp_core.runs.run import ACTIVE, Run
from mlp_core.training.recipe import Recipe
from mlp_core.ui.kit.cifar_offer import offer_download
from mlp_core.ui.kit.components import chart
from mlp_core.ui.kit.differences import differences
from mlp_core.ui.kit.errors import attempt, show_refusal
from mlp_core.ui.kit.live import follow
from mlp_core.ui.kit.markup import note, tag, text, warn
from mlp_core.ui.kit.run_parts import EPOCH_DOTS, curve_of, status_line
from mlp_core.ui.kit.visitor import workspace


def show_lesson(lesson: Lesson) -> None:
    recipes = [(run.name, lesson.recipe(key)) for key, run in lesson.runs.items()]
    dataset = recipes[0][1].dataset
    st.html(
        tag(
            "div",
            tag("h2", lesson.title, style="margin:0;padding:.3rem 0 .5rem"),
            tag("p.lab-text", lesson.question),
        )
    )
    offer_download(dataset, "This lesson needs all of it.")
    runs = _latest(recipes)
    busy = any(run.status in ACTIVE for run in runs)
    st.button(
        "Run it again" if runs else "Run the experiment",
        f"run-{lesson.title}",
        type="primary",
        icon=":material/play_arrow:",
        disabled=busy or not is_available(dataset),
        on_click=attempt,
        args=("lesson", workspace().start, recipes, lesson.title),
    )
    show_refusal("lesson")
    if runs:
        follow([run.id for run in runs], lambda latest: _progress(lesson, latest))
    else:
        text("Make a guess first: which of these will do best, and by how much?", muted=True)
    differences(recipes)


def _latest(recipes: list[tuple[str, Recipe]]) -> list[Run]:
    """The runs of the latest click from which none has been deleted.

    They are known by their recipes, so that an edited lesson does not read its old runs.
    """
    clicks = groupby((run for run in workspace().runs() if run.lesson), lambda run: run.created)
    wanted = [recipe for _, recipe in recipes]
    for _, click in clicks:
        runs = list(click)[::-1]
        if [run.recipe for run in runs] == wanted:
            return runs
    return []


def _progress(lesson: Lesson, runs: list[Run]) -> None:
    curves = [curve_of(run) for run in runs]
    with st.grid(len(runs), min_column_width=200):
        for run in runs:
            st.html(status_line(run, with_dataset=False))
    with st.grid(len(lesson.charts), min_column_width=340):
        for quantity in lesson.charts:
            figure = overlay_figure(curves, quantity, log=True, training=lesson.draws_training)
            if quantity == "accuracy" and lesson.lowest_accuracy:
                figure["layout"]["yaxis"]["range"] = [lesson.lowest_accuracy, 1.004]
            figure["layout"]["height"] = 320
            chart(figure, f"lesson-{quantity}")
    with st.container():
        for run in runs:
            if run.message:
                warn(f"{run.name}: {run.message}")
        if all(run.status == "finished" for run in runs):
            _reading(lesson, runs, curves)
        elif not any(run.status in ACTIVE for run in runs):
            warn("Not every run reached its end, so there is no reading.")
        text(EPOCH_DOTS, muted=True)


def _reading(lesson: Lesson, runs: list[Run], curves: list[Curve]) -> None:
    if any(run.rate_changes for run in runs):
        return warn("A learning rate was changed by hand, so the lesson's reading does not apply.")
    figures: dict[str, float] = {}
    for key, curve in zip(lesson.runs, curves, strict=True):
        figures |= figures_of(key, curve.history)
    note(tag("b", "What happened. "), lesson.read(figures))
    if unmet := lesson.unmet(figures):
        warn(f"These runs did not go as the lesson expects ({'; '.join(unmet)}).")
    return None
