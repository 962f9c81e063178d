"""Inside one step of a paused run: its batch, and what it does to the first layer."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from mlp_core.analysis.replay import Replayed, replay
from mlp_core.data.datasets import is_available
from mlp_core.data.description import Dataset
from mlp_core.data.kinds.table import input_names
from mlp_core.numbers import counted
from mlp_core.plots.base import NEGATIVE, POSITIVE
from mlp_core.runs.checkpoints import Damaged, Saved, read_checkpoint
from mlp_core.runs.run import ACTIVE, Run
from mlp_core.training.recipe import Recipe
from mlp_core.ui.inputs import gallery, label_text, thumbnail
from mlp_core.ui.kit.regions import plane_picture
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.widgets.components import stylesheet
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.markup import Html, tag
from mlp_core.ui.widgets.pictures import picture, signed_pixels

UNITS, INPUTS, PICTURES, ROWS = 8, 5, 15, 2  # how many of each are shown
CELL_UNITS = 4
MOST_STEPS_BACK = 20  # quick presses of Step can pass several steps between two looks
TITLES = ("Weights", "Gradient", "Change")


@dataclass(frozen=True)
class _Seen:
    """What this visitor was last shown, and the checkpoint that the run then stood at."""

    run_id: str
    step: int
    rate: float
    saved: Saved | None
    html: Html
    was_taken: bool


def show_last_step(run: Run) -> None:
    """A run keeps only its latest weights, so a step is replayed from where it was last seen.

    Where it was not seen, as after Pause or a reload, the step to come is shown, and called that.
    """
    seen: _Seen | None = st.session_state.get("last-step")
    seen = seen if seen and seen.run_id == run.id else None
    with st.container(), explained():
        if run.status == "paused" and is_available(run.dataset):
            seen = _look(run, seen)
        elif not (run.status in ACTIVE and run.pause_at):  # during a step, the last picture stays
            seen = None
        st.session_state["last-step"] = seen
        if seen:
            stylesheet("last_step")
            st.html(seen.html)


def _look(run: Run, seen: _Seen | None) -> _Seen | None:
    assert run.recipe is not None
    if seen and seen.step == run.step and (seen.was_taken or seen.rate == run.peak_rate):
        return seen
    saved = None
    if run.step:
        try:
            saved = read_checkpoint(workspace().store.checkpoint_path(run.id, "last"), run.dataset)
        except (Damaged, OSError):
            return None  # the run says so itself when it goes on
        if saved.metrics.step != run.step or not saved.can_go_on(run.recipe):
            return seen  # it has moved on since it was read
    if seen and 0 < run.step - seen.step <= MOST_STEPS_BACK:
        shown = replay(run, seen.saved, run.step)
    elif run.step < run.recipe.total_steps:
        shown = replay(run, saved, run.step + 1)
    else:
        return None
    was_taken = shown.step == run.step
    html = step_pictures(run.recipe, shown, was_taken)
    return _Seen(run.id, run.step, run.peak_rate, saved, html, was_taken)


def step_pictures(recipe: Recipe, shown: Replayed, was_taken: bool) -> Html:
    dataset, units = recipe.dataset, len(shown.weights)
    title = f"Step {shown.step:,}" + (", just taken" if was_taken else " comes next: press Step")
    how = f"The change is −{shown.rate:.3g} × the gradient"
    if recipe.optimiser != "sgd":
        how = f"{recipe.optimiser} makes the change from this gradient and earlier ones"
    how += ", with weight decay" * bool(recipe.weight_decay) + "."
    arrays = dict(zip(TITLES, (shown.weights, shown.gradient, shown.change), strict=True))
    if dataset.is_pictures:
        layer = tag("div.pictures", *(_pictures(dataset, *item) for item in arrays.items()))
        part = f"{min(UNITS, units)} of its {counted(units, 'unit')}, a picture each"
    else:
        layer = tag("div.numbers", *(_numbers(dataset, *item) for item in arrays.items()))
        part = f"{min(CELL_UNITS, units)} of its {counted(units, 'unit')}, a column each"
        part += f", and {INPUTS} of its {dataset.in_size} inputs" * (dataset.in_size > INPUTS)
    members = recipe.architecture.members
    whose = f" of the first of {members} members" * (members > 1)
    key = f"The first layer{whose}: {part}. Orange is positive, and blue negative. {how}"
    return tag(
        "div.lab-step",
        tag("b", title),
        tag("div.parts", _batch(dataset, shown), tag("div", tag("p.lab-muted", key), layer)),
        data_shown=shown.step,
    )


def _batch(dataset: Dataset, shown: Replayed) -> Html:
    size = len(shown.batch.labels)
    words = f"The batch of {counted(size, dataset.noun)}"
    if dataset.cloud:
        return tag("div.batch", tag("p.lab-muted", f"{words}."), plane_picture(shown.batch, words))
    inputs, labels = shown.batch.take(slice(PICTURES if dataset.noun == "image" else ROWS))
    inputs = inputs.round().clip(0, 255) if dataset.is_pictures else inputs.round(4) + 0
    cells = (
        thumbnail(dataset, values, label_text(dataset, label))
        for values, label in zip(inputs, labels, strict=True)
    )
    words += f": the first {len(labels)}" * (len(labels) < size)
    return tag("div.batch", tag("p.lab-muted", f"{words}, with labels."), gallery(dataset, cells))


def _pictures(dataset: Dataset, title: str, array: np.ndarray) -> Html:
    """The pictures of one row share a scale. A photo's three colours are added up."""
    array = np.nan_to_num(array[:UNITS])
    maps = signed_pixels(array.reshape(len(array), *dataset.shape[:2], -1).sum(axis=3))
    size = tag("span.lab-muted", f"up to {np.abs(array).max():.2g}")
    cells = (
        picture(pixels, f"{title} of unit {unit}") for unit, pixels in enumerate(maps, start=1)
    )
    return tag("div", tag("div", tag("b", title), size), *cells)


def _numbers(dataset: Dataset, title: str, array: np.ndarray) -> Html:
    array = array[:CELL_UNITS, :INPUTS]
    reach = np.abs(array).max() or 1
    rows = []
    names = input_names(dataset) or [f"feature {n + 1}" for n in range(INPUTS)]
    for name, values in zip(names, array.T, strict=False):
        looks = (
            f"--colour:{POSITIVE if v > 0 else NEGATIVE};--p:{abs(v) / reach / 2:.0%}"
            for v in values
        )
        cells = (
            tag("td", f"{v + 0:.3g}", style=look) for v, look in zip(values, looks, strict=True)
        )
        rows.append(tag("tr", tag("th", name, title=name), *cells))
    return tag("table", tag("caption", title), *rows)
