"""Figures of BatchNorm's statistics."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from mlp_core.analysis.normalisation import NormStatistics
from mlp_core.models.layers.batchnorm import EPSILON
from mlp_core.models.tasks import Metric
from mlp_core.plots.base import (
    GREY,
    LAYER_LEGEND,
    POSITIVE,
    SYMBOLS,
    Figure,
    Style,
    Trace,
    axis,
    bars,
    dots,
    dotted_line,
    figure,
    guide,
    histogram,
    layer_colour,
    line,
    log_axis,
    percent_axis,
)
from mlp_core.training.reports import Probe

Moment = Literal["mean", "var"]
WORDS: dict[Moment, str] = {"mean": "mean", "var": "variance"}
HEIGHT = 285  # with a row of controls above, a chart ends within a projector's 720 pixels


def running_against_batch(
    layers: Sequence[NormStatistics], moment: Moment, height: int = HEIGHT
) -> Figure:
    """A dot for every unit of every layer, and the diagonal on which the two agree."""
    x = [getattr(layer, f"running_{moment}") for layer in layers]
    y = [getattr(layer, f"batch_{moment}") for layer in layers]
    running = np.concatenate(x if sum(map(len, x)) > 1 else x + y)  # one value spans nothing
    running = running.clip(min=EPSILON if moment == "var" else -np.inf)
    span = [float(running.min()), float(running.max())]
    diagonal = line(span, span, "equal", GREY, "dash", 1, showlegend=False)
    x_axis, y_axis = (
        log_axis(f"{kind} {WORDS[moment]}", moment == "var") for kind in ("running", "batch")
    )
    return figure([*_by_layer(x, y), diagonal], x_axis, y_axis, height=height, legend=LAYER_LEGEND)


def gamma_against_beta(layers: Sequence[NormStatistics]) -> Figure:
    traces = _by_layer([layer.gamma for layer in layers], [layer.beta for layer in layers])
    return figure(
        traces,
        "γ (scale)",
        "β (shift)",
        shapes=[guide(1, "x"), guide(0, "y")],
        height=HEIGHT,
        legend=LAYER_LEGEND,
    )


def by_unit(series: dict[str, np.ndarray], skipped: int, title: str, colour: str) -> Figure:
    """Two numbers for each unit after the `skipped`: bars for the first, dots for the second."""
    (first, a), (second, b) = series.items()
    units = skipped + np.arange(1, len(a) + 1)
    traces = [bars(units, a, first, colour), dots(units, b, second, POSITIVE, "diamond", 5)]
    return figure(traces, "unit", title, hovermode="x unified", height=HEIGHT)


def stage(values: np.ndarray, marked: float, title: str, colour: str) -> Figure:
    """One unit's values over many images, with the current input's marked."""
    span = min(float(values.min()), marked), max(float(values.max()), marked)
    outline = histogram(values, title, colour, span) | {"fill": "tozeroy"}
    # The label runs from the line towards the middle, so that no edge cuts it.
    anchor = "left" if marked < sum(span) / 2 else "right"
    label = {"text": f"input: {marked:.3g}", "font": {"size": 12}, "xanchor": anchor}
    place = {"textposition": "end", "textangle": 0, "yanchor": "bottom"}
    shapes = [guide(marked, "x", POSITIVE) | {"label": label | place}]
    margin = {"l": 52, "r": 30, "t": 22, "b": 40}
    return figure(
        [outline], title, percent_axis("examples"), shapes=shapes, height=180, margin=margin
    )


def score_by_batch_size(
    curves: dict[str, dict[int, float]], evaluation: float, metric: Metric, size: int, colour: str
) -> Figure:
    traces = [
        dotted_line(
            list(points),
            list(points.values()),
            Style(f"{name}: {metric.show(points.get(size))}", shade),
            place,
        )
        for place, ((name, points), shade) in enumerate(
            zip(curves.items(), (colour, POSITIVE), strict=True)
        )
    ]
    sizes = list(next(iter(curves.values())))
    name = f"evaluation mode: {metric.show(evaluation)}"
    traces.append(line([1, sizes[-1]], [evaluation] * 2, name, GREY, "dot"))
    x = axis("batch size", type="log", tickvals=[1, *sizes])
    y = percent_axis(metric.title, range=[0, 1.04]) if metric.is_share else axis(metric.title)
    return figure(traces, x, y, shapes=[guide(size, "x")], height=HEIGHT)


def gaps(series: Mapping[str, Sequence[NormStatistics]], colours: Sequence[str]) -> Figure:
    traces = [
        bars(np.arange(1, len(layers) + 1), [layer.gap for layer in layers], name, colour)
        for (name, layers), colour in zip(series.items(), colours, strict=False)
    ]
    return figure(traces, axis("layer", dtick=1), "gap, in deviations", height=270)


def convergence(
    probes: Sequence[Probe], layer: int, unit: int, moment: Moment, colour: str
) -> Figure:
    steps, norms = [p.step for p in probes], [p.norms[layer - 1] for p in probes]
    batch, running = (
        [getattr(n, f"{kind}_{moment}")[unit] for n in norms] for kind in ("batch", "running")
    )
    traces = [
        dots(steps, batch, "one batch", POSITIVE, size=5),
        line(steps, running, "running", colour),
    ]
    return figure(traces, log_axis("step"), WORDS[moment], uirevision=f"{layer} {unit}")


def gap_over_training(probes: Sequence[Probe]) -> Figure:
    steps, count = [p.step for p in probes], len(probes[0].norms)
    traces = [
        line(steps, [p.norms[i].gap for p in probes], str(i + 1), layer_colour(i + 1, count))
        for i in range(count)
    ]
    return figure(
        traces,
        log_axis("step"),
        "gap, in deviations",
        uirevision="gap",
        legend=LAYER_LEGEND,
    )


def _by_layer(x: Sequence[np.ndarray], y: Sequence[np.ndarray]) -> list[Trace]:
    return [
        dots(
            a,
            b,
            str(i),
            layer_colour(i, len(x)),
            SYMBOLS[(i - 1) % len(SYMBOLS)],
            5,
            opacity=0.75,
            text=[f"unit {unit + 1}" for unit in range(len(a))],
        )
        for i, (a, b) in enumerate(zip(x, y, strict=True), start=1)
    ]
