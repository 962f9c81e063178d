"""Curves of runs, live or finished."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from mlp_core.models.tasks import METRICS, Metric, MetricName
from mlp_core.plots.base import (
    DASHES,
    GREY,
    Figure,
    Style,
    Trace,
    axis,
    dots,
    figure,
    guide,
    line,
    log_axis,
    percent_axis,
)
from mlp_core.plots.smoothing import smooth, thin
from mlp_core.runs.quantities import Quantity, title_of, value_of
from mlp_core.runs.run import History
from mlp_core.training.recipe import Recipe
from mlp_core.training.reports import Point
from mlp_core.training.scoring import baseline

Series = tuple[np.ndarray, np.ndarray]

HEIGHT = 260
LOWEST_R2 = -0.25  # the first steps can score far lower, which would flatten the rest


class Curve(NamedTuple):
    style: Style
    recipe: Recipe
    history: History
    uid: str


def loss_figure(curve: Curve, log: bool) -> Figure:
    losses, colour = curve.history.losses, curve.style.colour
    kept = thin(losses)
    raw = (kept + 1) / curve.recipe.steps_per_epoch, losses[kept]
    watched = _points(curve, lambda p: p.watched.loss)
    index, smoothed = smooth(watched[1], 4)
    faint: Trace = {"width": 1, "opacity": 0.45, "showlegend": False}
    traces = [
        line(*raw, "training, raw", GREY, legendgroup="training", **faint),
        line(*_smoothed_losses(curve), "training", GREY, "dot", legendgroup="training"),
        line(*watched, "validation, raw", colour, legendgroup="validation", **faint),
        line(watched[0][index], smoothed, "validation", colour, legendgroup="validation"),
        _epoch_ends(curve, "loss"),
    ]
    return _over_epochs(traces, [curve], log_axis("loss", log), f"{curve.uid}{log}", HEIGHT)


def score_figure(curve: Curve) -> Figure:
    name = curve.recipe.metric
    traces = [
        line(*_points(curve, lambda p: p.train.value), "training", GREY, "dot"),
        line(*_points(curve, lambda p: p.watched.value), "validation", curve.style.colour),
        _epoch_ends(curve, name),
    ]
    scale = score_axis(title_of(name), METRICS[name])
    return _with_baseline(_over_epochs(traces, [curve], scale, curve.uid, HEIGHT), [curve], name)


def rate_figure(curve: Curve) -> Figure:
    trace = line(*_points(curve, lambda p: p.learning_rate), "learning rate", curve.style.colour)
    return _over_epochs([trace], [curve], axis("learning rate", rangemode="tozero"), curve.uid, 190)


def overlay_figure(
    bundles: Sequence[Sequence[Curve]],
    quantity: Quantity,
    log: bool,
    training: bool,
    lowest: float = 0,
) -> Figure:
    """Validation curves and, if asked, training curves, dotted. A bundle is drawn as its mean.

    With `lowest`, a score's axis starts there.
    """
    traces, curves = [], [bundle[0] for bundle in bundles]
    for place, (curve, bundle) in enumerate(zip(curves, bundles, strict=True)):
        name, colour = curve.style
        repeats = sum(earlier.style.colour == colour for earlier in curves[:place])
        x, y, sd, sizes = _averaged(bundle, quantity, "validation")
        dash = DASHES[(0, 1, 3)[repeats % 3]]
        shared = {"legendgroup": curve.uid}
        marked = {"mode": "lines+markers", "marker": {"size": sizes, "line": {"width": 0}}}
        if len(bundle) > 1:
            traces += [edge | shared for edge in band(x, y, sd, colour)]
        traces.append(line(x, y, name, colour, dash, 2.5, uid=f"v{curve.uid}", **shared, **marked))
        if training:
            x, y, *_ = _averaged(bundle, quantity, "train")
            dotted = line(x, y, f"{name}, training", colour, "dot", 1.5)
            traces.append(dotted | shared | {"uid": f"t{curve.uid}", "showlegend": False})
    what = title_of(quantity)
    title = f"{what} (dotted: training)" if training else f"validation {what}"
    scale = log_axis(title, log) if quantity == "loss" else score_axis(title, METRICS[quantity])
    scale |= {"range": [lowest, 1 + 0.02 * (1 - lowest)]} if lowest else {}
    result = _over_epochs(traces, curves, scale, f"{quantity}{log}", 280)
    result["layout"]["showlegend"] = True
    return result if quantity == "loss" else _with_baseline(result, curves, quantity)


def score_axis(title: str, metric: Metric) -> dict[str, Any]:
    return percent_axis(title) if metric.is_share else axis(title, hoverformat=".3f")


def mark_baseline(
    chart: Figure, metric: Metric, value: float | None, side: str = "right"
) -> Figure:
    """A dashed line and its value. Far below the scores, where it would flatten them, no line."""
    layout, scores = chart["layout"], _all_values(chart)
    if value is None or not len(scores):
        return chart
    lowest, _ = layout["yaxis"].get("range", (scores.min() - np.ptp(scores), None))
    label: dict[str, Any] = {"x": int(side == "right"), "xref": "paper", "xanchor": side}
    label |= {"yanchor": "bottom", "showarrow": False, "font": {"size": 12}}
    words = f"baseline {metric.show(value)}"
    if value >= lowest:
        layout["shapes"] = [guide(value, "y")]
        label |= {"y": value, "text": words}
    else:
        label |= {"y": 0, "yref": "paper", "text": f"{words} ↓"}
        if side == "left":  # the lowest score may lie just there, so it goes below the ticks
            label |= {"yanchor": "top", "yshift": -26, "xshift": -40}
    layout["annotations"] = [*layout.get("annotations", ()), label]
    return chart


def band(x: np.ndarray, mean: np.ndarray, sd: np.ndarray, colour: str) -> list[Trace]:
    """From mean − sd to mean + sd, in pieces between the gaps."""
    known = np.flatnonzero(~np.isnan(mean))
    look: Trace = {
        "fill": "toself",
        "fillcolor": f"{colour}30",
        "showlegend": False,
        "hoverinfo": "skip",
    }
    return [
        line(
            np.r_[x[i], x[i][::-1]],
            np.r_[(mean + sd)[i], (mean - sd)[i][::-1]],
            "",
            colour,
            width=0,
            **look,
        )
        for i in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)
    ]


def _averaged(
    bundle: Sequence[Curve], quantity: Quantity, part: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[int]]:
    """The mean and its standard deviation, at the steps at which every run was measured."""
    each = [_by_epoch(curve, quantity, part) for curve in bundle]
    x = reduce(np.intersect1d, [x for x, _, _ in each])
    y = np.array([values[np.isin(at, x)] for at, values, _ in each])
    sd = y.std(axis=0, ddof=1) if len(bundle) > 1 else 0 * x
    sizes = np.array(each[0][2], int)[np.isin(each[0][0], x)]
    kept = thin(mean := y.mean(axis=0), 2000)
    return x[kept], mean[kept], sd[kept], sizes[kept].tolist()


def _with_baseline(chart: Figure, curves: Sequence[Curve], metric: MetricName) -> Figure:
    """Unless the runs have different ones."""
    if _all_values(chart).max(initial=0) > 0:
        chart["layout"]["yaxis"]["autorangeoptions"] = {"clipmin": LOWEST_R2}
    first, *others = {baseline(c.recipe.dataset, metric, "validation") for c in curves}
    return mark_baseline(chart, METRICS[metric], None if others else first)


def _all_values(chart: Figure) -> np.ndarray:
    values = np.concatenate([np.asarray(trace["y"], float) for trace in chart["data"]])
    return values[np.isfinite(values)]


def _over_epochs(
    traces: list[Trace], curves: Sequence[Curve], y: dict[str, object], revision: str, height: int
) -> Figure:
    """While `revision` stays the same, Plotly keeps the reader's zoom and hidden traces."""
    x = axis("epoch", range=[0, 1.02 * max(curve.recipe.epochs for curve in curves)])
    if not any(len(trace["x"]) for trace in traces):  # Plotly would make up a scale
        y = y | {"showticklabels": False}
    return figure(traces, x, y, uirevision=revision, height=height)


def _points(curve: Curve, value: Callable[[Point], float]) -> Series:
    points = curve.history.points
    x = np.array([point.step for point in points]) / curve.recipe.steps_per_epoch
    y = np.array([value(point) for point in points])
    kept = thin(y)
    return x[kept], y[kept]


def _by_epoch(
    curve: Curve, quantity: Quantity, part: str
) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """A marked point for each epoch, and the live points of the first and of one under way.

    Live points rest on a sample. Between the exact ones they would make the line zigzag.
    """
    epochs, live = curve.history.epochs(), "watched" if part == "validation" else part
    first, last = (epochs[0].step, epochs[-1].step) if epochs else (0, 0)
    size = 7 if curve.recipe.epochs <= 30 else 4
    rows = [(epoch.step, getattr(epoch, part), size) for epoch in epochs]
    rows += [
        (p.step, getattr(p, live), 0) for p in curve.history.points if not first <= p.step <= last
    ]
    rows.sort(key=lambda row: row[0])
    x = np.array([step for step, _, _ in rows]) / curve.recipe.steps_per_epoch
    y = np.array([value_of(score, quantity) for _, score, _ in rows])
    return x, y, [size for _, _, size in rows]


def _smoothed_losses(curve: Curve) -> Series:
    index, means = smooth(curve.history.losses, curve.recipe.total_steps // 40)
    return (index + 1) / curve.recipe.steps_per_epoch, means


def _epoch_ends(curve: Curve, quantity: Quantity) -> Trace:
    ends = {point.step: point.validation for point in curve.history.points if point.validation}
    x = [step / curve.recipe.steps_per_epoch for step in ends]
    y = [value_of(score, quantity) for score in ends.values()]
    size = 7 if curve.recipe.epochs <= 30 else 3
    return dots(x, y, "epoch end", curve.style.colour, "diamond", size)
