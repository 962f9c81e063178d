"""One run, live: its progress, its controls and its charts."""

import streamlit as st

from mlp_core.data.catalog import DATASETS
from mlp_core.data.datasets import is_available, load_split
from mlp_core.plots.training import Curve, accuracy_figure, loss_figure, rate_figure
from mlp_core.runs.run import ACTIVE, RESUMABLE, Run
from mlp_core.training.recipe import MAX_LEARNING_RATE, MIN_LEARNING_RATE
from mlp_core.training.reports import SHOWN_IMAGES, WATCHED_IMAGES, Point
from mlp_core.ui.components import chart
from mlp_core.ui.errors import attempt
from mlp_core.ui.library import run_style
from mlp_core.ui.live import steer
from mlp_core.ui.markup import Html, duration, named, percent, table, tag, tiles, warn
from mlp_core.ui.pictures import gallery, thumbnail, verdict
from mlp_core.ui.visitor import workspace


def curve_of(run: Run) -> Curve:
    assert run.recipe is not None
    return Curve(run_style(run), run.recipe, workspace().store.history(run.id), run.id)


def status_line(run: Run, with_dataset: bool = True) -> Html:
    """The run's name, its state and a progress bar."""
    style, status = run_style(run), str(run.status)
    if run.request and run.status in ACTIVE:
        status = {"pause": "pausing", "stop": "stopping"}[run.request]
    elif run.status == "queued" and (place := workspace().place_in_queue(run.id)):
        status = f"queued: place {place}"
    dataset = tag("span.lab-muted", f" on {DATASETS[run.dataset].title} " if with_dataset else " ")
    badge = tag("span.lab-status", status, data_status=run.status, data_step=run.step)
    bar = tag("div.lab-progress", style=f"--colour:{style.colour};--p:{run.progress:.2%}")
    return tag("div.lab-text", tag("b", named(style)), dataset, badge, bar)


def show_run(run: Run) -> None:
    curve = curve_of(run)
    points = curve.history.points
    st.html(tag("div", status_line(run), _figures(run, curve)))
    _controls(run)
    with st.container():  # always there, so that the charts below keep their place
        if run.status == "interrupted":
            step = run.checkpoints["last"].step if "last" in run.checkpoints else 0
            warn(f"Training was cut off. Resume goes on from step {step:,}, as if unbroken.")
        elif run.message:
            warn(run.message)
        if run.best.test_accuracy is not None and run.status not in ACTIVE:
            show_results(run)
    log = st.session_state.get("log-loss", True)
    with st.grid(2, min_column_width=340):
        chart(
            loss_figure(curve, log),
            "loss",
            "Loss: how wrong it is, smoothed and raw",
            "Validation rising while training falls means overfitting."
            if curve.recipe.augmentation == "none"
            else "Both should fall. Training looks worse because augmentation makes its "
            "images harder.",
        )
        chart(
            accuracy_figure(curve),
            "accuracy",
            "Accuracy: how often it is right",
            f"Validation images are never trained on. Line: {WATCHED_IMAGES:,} of them. Dots: all.",
        )
        chart(rate_figure(curve), "rate", "Learning rate", "The size of each step.")
        st.html(_guesses(run, points[-1] if points else None))
    st.toggle("Loss on a log scale", value=True, key="log-loss", persist_state="session")


def show_results(run: Run) -> None:
    names = {"best": "Best on validation", "last": "Last"}
    rows = [
        (names[which], f"{m.step:,}", percent(m.val_accuracy, 2), percent(m.test_accuracy, 2))
        for which, m in sorted(run.checkpoints.items())
    ]
    table(("Checkpoint", "Step", "Validation", "Test"), rows)
    if st.button("Draw for it" if run.dataset == "mnist" else "Try it", icon=":material/draw:"):
        st.session_state.update({"dataset": run.dataset, f"extra-{run.dataset}": [run.id]})
        st.switch_page("pages/predict.py")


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
    figures["Images a second"] = f"{speed * recipe.batch_size:,.0f}" if speed else "–"
    saved = run.checkpoints.get("last")
    if saved and saved.val_accuracy is not None and run.status not in (*ACTIVE, "interrupted"):
        figures["Validation"] = percent(saved.val_accuracy)
    else:
        figures["Validation"] = percent(points[-1].watched.accuracy if points else None)
    return tiles(figures)


def _controls(run: Run) -> None:
    runs, key = workspace(), f"rate-{run.id}"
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
                icon=f":material/{icon}:",
                disabled=not enabled,
                on_click=attempt,
                args=(steer, action, run.id),
            )
        st.session_state.setdefault(key, run.peak_rate)
        st.number_input(
            "Change the learning rate",
            MIN_LEARNING_RATE,
            MAX_LEARNING_RATE,
            step=0.001,
            format="%g",
            key=key,
            width=200,
            on_change=lambda: attempt(runs.set_learning_rate, run.id, st.session_state[key]),
        )


def _guesses(run: Run, point: Point | None) -> Html:
    if point is None or not is_available(run.dataset):
        return tag("div")
    classes = DATASETS[run.dataset].classes
    images, labels = load_split(run.dataset, "validation").take(slice(SHOWN_IMAGES))
    cells = (
        thumbnail(image, verdict(classes[guess], guess == label))
        for image, label, guess in zip(images, labels, point.guesses, strict=True)
    )
    hint = tag("span.lab-muted", "Validation images, with its answer at this moment.")
    head = tag(
        "div.lab-chart-head", tag("b", "What it says now"), hint, style="margin-bottom:.6rem"
    )
    return tag("div.lab-guesses", head, gallery(cells, 3.1 if run.dataset == "mnist" else 4.2))
