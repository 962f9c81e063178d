"""One run, live: its progress, its controls and its charts."""

import streamlit as st

from mlp_core.data.datasets import is_available, load_split
from mlp_core.numbers import duration, percent
from mlp_core.plots.training import Curve, accuracy_figure, loss_figure, rate_figure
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
from mlp_core.ui.widgets.markup import Html, note, tag, tiles, warn
from mlp_core.ui.widgets.pictures import verdict


def show_open_run() -> None:
    """The run in the address. If that names none, the newest goes into it."""
    runs = [run for run in workspace().runs() if run.recipe]
    trained = [run.id for run in runs if not run.search]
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
        is_tested = run.best.test_accuracy is not None and run.status not in ACTIVE
        if is_tested or run.status == "finished":
            show_results(run)
    show_last_step(run)
    log = address.get("log") != "false"
    with st.grid(2, min_column_width=340):
        chart(
            loss_figure(curve, log),
            "loss",
            "Loss: how wrong it is (thin lines: not smoothed)",
            "Validation rising while training falls means overfitting."
            if curve.recipe.augmentation == "none"
            else "Both should fall. Training looks worse because augmentation makes its "
            "images harder.",
        )
        chart(
            accuracy_figure(curve),
            "accuracy",
            "Accuracy: how often it is right",
            f"Validation {run.dataset.noun}s are never trained on."
            + f" Line: up to {WATCHED_IMAGES:,} of them. Dots: all."
            * (run.dataset.sizes[1] > watched_count(curve.recipe.trained_architecture)),
        )
        chart(rate_figure(curve), "rate", "Learning rate", "The size of each step.")
        st.html(_guesses(run, points[-1] if points else None))
    controls.toggle("Loss on a log scale", "log", True)


def _figures(run: Run, curve: Curve) -> Html:
    recipe, points = curve.recipe, curve.history.points
    figures = {"Epoch": f"{run.step / recipe.steps_per_epoch:.1f} of {recipe.epochs}"}
    figures["Step"] = f"{run.step:,}"
    speed = 0.0
    if len(points) > 1:
        first, last = points[max(0, len(points) - 15)], points[-1]
        speed = (last.step - first.step) / max(last.seconds - first.seconds, 1e-6)
    if run.status in ACTIVE:
        figures["Time left"] = duration((recipe.total_steps - run.step) / speed) if speed else "–"
    else:
        figures["Training time"] = duration(run.seconds)
    figures[f"{run.dataset.noun.capitalize()}s a second"] = (
        f"{speed * recipe.batch_size:,.0f}" if speed else "–"
    )
    saved = run.checkpoints.get("last")
    if saved and saved.val_accuracy is not None and run.status not in (*ACTIVE, "interrupted"):
        figures["Validation"] = percent(saved.val_accuracy)
    else:
        figures["Validation"] = percent(points[-1].watched.accuracy if points else None)
    return tiles(figures)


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


def _guesses(run: Run, point: Point | None) -> Html:
    if point is None or not is_available(run.dataset):
        return tag("div")
    classes = run.dataset.classes
    images, labels = load_split(run.dataset, "validation").take(slice(SHOWN_IMAGES))
    cells = (
        thumbnail(run.dataset, image, verdict(classes[int(guess)], guess == label))
        for image, label, guess in zip(images, labels, point.guesses, strict=True)
    )
    hint = tag("span.lab-muted", f"Validation {run.dataset.noun}s, with its answer at this moment.")
    head = tag(
        "div.lab-chart-head", tag("b", "What it says now"), hint, style="margin-bottom:.6rem"
    )
    return tag("div.lab-guesses", head, gallery(run.dataset, cells))
