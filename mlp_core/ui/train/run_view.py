"""One run, live: its progress, its controls and its charts."""

import streamlit as st

from mlp_core.data.datasets import is_available, label_statistics
from mlp_core.data.description import Dataset
from mlp_core.errors import LabError
from mlp_core.models.tasks import Regression, Score
from mlp_core.numbers import amount, counted, duration
from mlp_core.plots.comparison import predicted_against_true
from mlp_core.plots.labelled import label_title
from mlp_core.plots.training import Curve, loss_figure, rate_figure, score_figure
from mlp_core.runs.registry import run_model
from mlp_core.runs.run import ACTIVE, RESUMABLE, Run
from mlp_core.training.recipe import MAX_LEARNING_RATE, MIN_LEARNING_RATE
from mlp_core.training.reports import SHOWN_IMAGES, WATCHED_IMAGES, Point, watched_count
from mlp_core.ui.inputs import gallery, thumbnail
from mlp_core.ui.kit.live import follow, steer
from mlp_core.ui.kit.run_parts import curve_of, show_results, status_line
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.train.last_step import show_last_step
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.errors import attempt, show_refusal
from mlp_core.ui.widgets.layout import field_and_button
from mlp_core.ui.widgets.markup import Html, heading, note, tag, tiles, warn
from mlp_core.ui.widgets.pictures import verdict

SCORE_TITLES = {
    "accuracy": "Accuracy: how often it is right",
    "balanced_accuracy": "Balanced accuracy: every class counts alike",
    "r2": "R²: the share of the variance that it explains",
}
AMOUNTS_SHOWN = 500


def show_open_run(dataset: Dataset) -> None:
    """The run in the address. If that names none, the data set's newest goes into it."""
    runs = [run for run in workspace().runs() if run.recipe]
    trained = [run.id for run in runs if not run.search and run.dataset.name == dataset.name]
    if trained and address.get("run") is None:
        address.put(run=trained[0])
    if (asked := address.get("run")) and asked in (run.id for run in runs):
        return follow([asked], lambda runs: show_run(runs[0]))
    if asked:
        note("The run that was open here was deleted, or belongs to another browser.")
    if trained:
        st.button("Open my newest run", on_click=lambda: address.put(run=None))
        return None
    return note(
        "No run yet. Training shows the network a batch of examples, measures how wrong its "
        "answers are (the loss), and nudges every weight to make the loss smaller. That is one "
        "step; a pass through all the examples is an epoch. Press Start, and its curves grow here."
    )


def show_run(run: Run) -> None:
    curve = curve_of(run)
    points = curve.history.points
    is_tested = run.best.test_score is not None and run.status not in ACTIVE
    has_results = is_tested or run.status == "finished"
    if has_results:
        st.html(status_line(run, more=f": epoch {_epochs(run)}, after {duration(run.seconds)}"))
    else:
        st.html(tag("div", status_line(run), _figures(run, curve)))
    if run.search and st.button("Back to its search", icon=":material/arrow_back:"):
        address.put(search=True, group=run.entry)
        st.rerun()
    _controls(run)
    show_refusal("run")
    with st.container():  # always there, so that the charts below keep their place
        if run.status == "interrupted":
            step = run.checkpoints["last"].step if "last" in run.checkpoints else 0
            warn(f"Training was cut off. Resume goes on from step {step:,}, as if unbroken.")
        elif run.message:
            warn(run.message)
        if has_results:
            show_results(run)
    show_last_step(run)
    log = address.get("log") != "false"
    has_examples = points and is_available(run.dataset)
    with st.grid(2, min_column_width=340):
        chart(
            loss_figure(curve, log),
            "loss",
            "Loss: how wrong it is (thin lines: not smoothed)",
            "Validation rising while training falls means overfitting."
            if curve.recipe.augmentation == "none"
            else "Both should fall. Augmentation makes training's images harder.",
        )
        chart(
            score_figure(curve),
            "accuracy",
            SCORE_TITLES[run.metric_name],
            f"Validation {run.dataset.noun}s are never trained on."
            + f" Line: up to {WATCHED_IMAGES:,} of them. Dots: all."
            * (run.dataset.sizes[1] > watched_count(curve.recipe.trained_architecture)),
        )
        if has_examples and not run.dataset.classes:
            with st.container():
                _amounts(run, curve)
        chart(rate_figure(curve), "rate", "Learning rate", "The size of each step.")
        if has_examples and run.dataset.classes:
            st.html(_guesses(run, points[-1]))
    controls.toggle("Loss on a log scale", "log", True)


def _epochs(run: Run) -> str:
    assert run.recipe is not None
    return f"{round(run.step / run.recipe.steps_per_epoch, 1):g} of {run.recipe.epochs}"


def _figures(run: Run, curve: Curve) -> Html:
    """Each with a smaller one beside it."""
    recipe, points, metric = curve.recipe, curve.history.points, run.metric
    speed = 0.0
    if len(points) > 1:
        first, last = points[max(0, len(points) - 15)], points[-1]
        speed = (last.step - first.step) / max(last.seconds - first.seconds, 1e-6)
    pace = f"{speed * recipe.batch_size:,.0f} {run.dataset.noun}s/s" * bool(speed)
    figures = {"Epoch": (_epochs(run), f"step {run.step:,}")}
    if run.status in ACTIVE:
        left = duration((recipe.total_steps - run.step) / speed) if speed else "–"
        figures["Time left"] = left, pace
    else:
        figures["Training time"] = duration(run.seconds), pace
    score = (points[-1].validation or points[-1].watched) if points and not run.diverged else None
    shown = metric.show(score.value if score else None, 2), metric.show(run.baseline("validation"))
    figures[f"Validation {metric.title}"] = shown[0], f"baseline {shown[1]}"
    if not run.dataset.classes and is_available(run.dataset):
        figures["Validation RMSE"] = _errors(run, score)
    return tiles(
        {name: tag("span", big, " ", tag("small", small)) for name, (big, small) in figures.items()}
    )


def _errors(run: Run, score: Score | None) -> tuple[str, str]:
    """Its RMSE, and that of predicting the mean. Training's loss is in the labels' deviations."""
    task, unit = Regression(label_statistics(run.dataset)[1]), run.dataset.label_unit
    guessed = task.baseline(*(run.split(p).labels for p in ("train", "validation")))
    own = amount(task.rmse(score), unit) if score else "–"
    return own, f"baseline {amount(task.rmse(guessed), unit)}"


def _controls(run: Run) -> None:
    runs = workspace()
    steerable = run.status in (*ACTIVE, "paused", "interrupted")
    stepping = run.status == "paused" or (run.status in ACTIVE and run.pause_at is not None)
    buttons = (
        ("Pause", "pause", runs.pause, run.status in ACTIVE and not stepping),
        ("Step", "skip_next", runs.single_step, stepping),
        ("Resume", "play_arrow", runs.resume, run.status in RESUMABLE or stepping),
        ("Stop", "stop", runs.stop, steerable),
    )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        if run.status == "finished":
            return
        for label, icon, action, enabled in buttons:
            st.button(
                label,
                controls.repeatable(f"{label}-{run.id}"),  # for the run that was on the screen
                icon=f":material/{icon}:",
                disabled=not enabled,
                on_click=attempt,
                args=("run", steer, action, run.id),
            )
        if not run.search:  # it is ranked under its settings
            _rate_form(run)


def _rate_form(run: Run) -> None:
    key = f"rate-{run.id}-{run.peak_rate}"  # a rate set in another tab makes it a new box

    def submitted() -> None:
        attempt("run", workspace().set_learning_rate, run.id, st.session_state[key])

    with field_and_button(f"rate-form-{run.id}", "content"):
        span = MIN_LEARNING_RATE, MAX_LEARNING_RATE
        st.number_input(
            "Change the learning rate", *span, run.peak_rate, 0.001, "%g", key, width=180
        )
        st.form_submit_button("Set", on_click=submitted)


def _guesses(run: Run, point: Point) -> Html:
    classes = run.dataset.classes
    images, labels = run.split("validation").take(slice(SHOWN_IMAGES))
    cells = (
        thumbnail(run.dataset, image, verdict(classes[int(guess)], guess == label))
        for image, label, guess in zip(images, labels, point.guesses, strict=True)
    )
    hint = f"Validation {run.dataset.noun}s, with its answer at this moment."
    head = heading("What it says now", hint, "margin-bottom:.6rem")
    return tag("div.lab-guesses", head, gallery(run.dataset, cells))


def _amounts(run: Run, curve: Curve) -> None:
    """Those of the last checkpoint, which a run writes at the end of every epoch."""
    try:
        model, dataset = run_model(workspace().store, run, "last"), run.dataset
    except LabError:  # it has none yet
        return
    inputs, labels = run.split("validation").take(slice(AMOUNTS_SHOWN))
    chart(
        predicted_against_true(curve.style, model.predict(inputs), labels, label_title(dataset)),
        "amounts",
        f"Predicted against true, at step {model.card.metrics.step:,}",
        f"{counted(len(labels), f'validation {dataset.noun}')}. On the diagonal, it is right.",
    )
