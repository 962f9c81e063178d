"""A lesson's runs as they train, and its reading once they end."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from mlp_core.analysis.curve import ALONG
from mlp_core.data.datasets import load_split
from mlp_core.data.description import REACH, Dataset
from mlp_core.data.kinds.points import encode
from mlp_core.errors import LabError
from mlp_core.experiments.lessons.claims import Results, results_of
from mlp_core.experiments.lessons.lesson import Lesson
from mlp_core.numbers import part_of
from mlp_core.plots.lessons import lesson_figure
from mlp_core.runs.registry import run_model
from mlp_core.runs.run import ACTIVE, Run
from mlp_core.training.recipe import Recipe
from mlp_core.ui.kit.regions import plane_picture, region_pixels
from mlp_core.ui.kit.run_parts import EPOCH_DOTS, curve_of, status_line
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.markup import Html, tag, text, warn

POINTS_SHOWN = 300
REGIONS = "The squares show {} validation points, over the class that each place is given."
CURVES = "The squares show {} validation points, and each network's answer along x."


def show_points(recipes: Sequence[tuple[str, Recipe]]) -> None:
    """Before the runs: what each of them has to sort."""
    cells = (tag("div", tag("b", name), _plane(recipe.dataset, name)) for name, recipe in recipes)
    st.html(tag("div.lab-lesson-runs.before", *cells))


def final_results(lesson: Lesson, runs: list[Run]) -> dict[str, float]:
    """There are none until every run has finished."""
    results: dict[str, float] = {}
    if all(run.status == "finished" for run in runs):
        for key, run in zip(lesson.runs, runs, strict=True):
            results |= results_of(key, workspace().store.history(run.id), run.metric_name)
    return results


def show_progress(lesson: Lesson, runs: list[Run], guess: str | None) -> None:
    curves, on_points = [curve_of(run) for run in runs], bool(runs[0].dataset.cloud)
    results = final_results(lesson, runs)
    cells = (
        tag("div", status_line(run, with_dataset=False), *[_regions(run)] if on_points else [])
        for run in runs
    )
    with st.container(gap="xsmall"):
        names, charts = (
            st.columns([len(runs), 2 * len(lesson.charts)])
            if on_points
            else (st.container(), st.container())
        )
        names.html(tag("div.lab-lesson-runs", *cells))
        with charts, st.grid(len(lesson.charts), min_column_width=280):
            for measure in lesson.charts:
                chart(lesson_figure(lesson, curves, measure, results), f"lesson-{measure}")
        with st.container(gap="xsmall"):
            if results:
                _reading(lesson, runs, results, guess)
            elif not any(run.status in ACTIVE for run in runs):
                warn("Not every run reached its end, so there is no reading.")
            for run in runs:
                if run.message:
                    warn(f"{run.name}: {run.message}")
            total = runs[0].dataset.sizes[1]
            squares = REGIONS if runs[0].dataset.classes else CURVES
            regions = squares.format(part_of(min(POINTS_SHOWN, total), total))
            text(f"{regions} " * on_points, EPOCH_DOTS, muted=True)


def _reading(lesson: Lesson, runs: list[Run], results: Results, guess: str | None) -> None:
    if any(run.rate_changes for run in runs):
        warn("A learning rate was changed by hand, so the lesson's reading does not apply.")
        return
    if unmet := lesson.unmet(results):
        warn("These runs went another way than the reading takes for granted. ", " ".join(unmet))
    words = tag("b", f"What happened. {lesson.verdict(guess, results)} "), lesson.read(results)
    st.html(tag("div.lab-note.lab-reading", *words, role="status"))


def _regions(run: Run) -> Html:
    """Those of the last checkpoint, which a run writes at the end of every epoch."""
    try:
        model = run_model(workspace().store, run, "last")
    except LabError:  # it has none yet
        return _plane(run.dataset, run.name)
    if not run.dataset.classes:
        line = np.column_stack([ALONG, model.predict(ALONG[:, None])])
        return _plane(run.dataset, f"The curve of {run.name}", line=line)
    pixels = region_pixels(lambda places: model.predict_proba(encode(run.dataset, places)), REACH)
    return _plane(run.dataset, f"The decision regions of {run.name}", pixels=pixels)


def _plane(dataset: Dataset, alt: str, **answers: np.ndarray) -> Html:
    points = load_split(dataset, "validation").take(slice(POINTS_SHOWN))
    return plane_picture(points, alt, **answers)
