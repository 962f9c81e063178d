"""Figures of the stored experiments."""

from collections.abc import Sequence

import numpy as np

from mlp_core.experiments.label_noise import Trial
from mlp_core.experiments.reproduce import LOSS_WINDOW
from mlp_core.plots.base import (
    GREY,
    MODEL_COLOURS,
    Figure,
    Style,
    dotted_line,
    figure,
    line,
    percent_axis,
)

TWINS = {True: Style("convex", MODEL_COLOURS["ioc-nn"]), False: Style("free twin", GREY)}


def original_loss_plot(curves: dict[str, list[float]]) -> Figure:
    traces = []
    for model_id, curve in curves.items():
        colour = next(c for name, c in MODEL_COLOURS.items() if model_id.endswith(name))
        traces.append(line(LOSS_WINDOW * np.arange(1, len(curve) + 1), curve, model_id, colour))
    return figure(traces, "step", "log10 loss, mean of 1,000 steps", height=340)


def noise_figure(trials: Sequence[Trial], metric: str) -> Figure:
    traces = []
    for place, (convex, style) in enumerate(TWINS.items()):
        values = noise_values(trials, metric, convex)
        spread = {"type": "data", "array": values.std(axis=1, ddof=1), "thickness": 1}
        traces.append(
            dotted_line(shares_of(trials), values.mean(axis=1), style, place, error_y=spread)
        )
    y = percent_axis("accuracy", rangemode="tozero")
    return figure(traces, "share p of random training labels", y, height=250)


def noise_values(trials: Sequence[Trial], metric: str, convex: bool) -> np.ndarray:
    """(shares, seeds)"""
    mine = [trial for trial in trials if trial.recipe["convex"] == convex]
    return np.array(
        [
            [getattr(t, metric) for t in mine if t.recipe["label_noise"] == p]
            for p in shares_of(trials)
        ]
    )


def shares_of(trials: Sequence[Trial]) -> list[float]:
    return sorted({trial.recipe["label_noise"] for trial in trials})
