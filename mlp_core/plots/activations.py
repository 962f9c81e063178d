"""Figures of what flows through the layers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlp_core.analysis.projection import Projection
from mlp_core.data.description import Dataset
from mlp_core.numbers import percent
from mlp_core.plots.base import (
    GREY,
    NAMED_CLASSES,
    NEGATIVE,
    POSITIVE,
    Figure,
    as_text,
    axis,
    bars,
    class_colour,
    dots,
    figure,
    histogram,
    layer_colour,
    line,
    log_axis,
    percent_axis,
)
from mlp_core.plots.labelled import labelled_dots
from mlp_core.training.reports import Probe

MOST_BARS = 50
YELLOW, BLACK = "#ffd83d", "#111"


def layer_histograms(layers: Sequence[np.ndarray], title: str, span: tuple[float, float]) -> Figure:
    traces = [
        histogram(values, f"layer {i}", layer_colour(i, len(layers)), span)
        for i, values in enumerate(layers, start=1)
    ]
    return figure(traces, title, percent_axis("share of values"), showlegend=True)


def flat_shares(saturated: Sequence[float], dead: Sequence[float]) -> Figure:
    layers = np.arange(1, len(dead) + 1)
    labelled = {"textposition": "outside", "cliponaxis": False}
    traces = [
        bars(
            layers,
            saturated,
            "saturated values",
            POSITIVE,
            text=list(map(percent, saturated)),
            **labelled,
        ),
        bars(layers, dead, "dead units", NEGATIVE, text=list(map(percent, dead)), **labelled),
    ]
    return figure(traces, axis("layer", dtick=1), percent_axis("share", range=[0, 1.1]), height=240)


def update_ratios(probes: Sequence[Probe]) -> Figure:
    steps, count = [p.step for p in probes], len(probes[0].update_ratios)
    names = [*(f"layer {i}" for i in range(1, count)), "output"]
    traces = [
        line(steps, [p.update_ratios[i] for p in probes], name, layer_colour(i + 1, count))
        for i, name in enumerate(names)
    ]
    traces.append(line([0, steps[-1]], [1e-3] * 2, "guide: 1e-3", GREY, "dash"))
    return figure(traces, _counting("step", steps[-1]), log_axis("update / weight"))


def incoming_weights(weights: np.ndarray, layer: int) -> Figure:
    """Many are two filled outlines, which look like bars: Plotly is slow to draw thousands."""
    units = np.arange(1, len(weights) + 1)
    if len(weights) <= MOST_BARS:
        traces = [
            bars(units, weights, "weight", np.where(weights > 0, POSITIVE, NEGATIVE).tolist())
        ]
    else:
        traces = [
            line(units, part, "weight", colour, width=0, fill="tozeroy", fillcolor=colour)
            for part, colour in ((weights.clip(min=0), POSITIVE), (weights.clip(max=0), NEGATIVE))
        ]
        for trace in traces:
            trace["line"]["shape"], trace["showlegend"] = "hvh", False
    across = _counting(f"unit of layer {layer - 1}", len(units))
    return figure(traces, across, axis("weight", nticks=5), height=135)


def projection_figure(
    plane: Projection,
    points: np.ndarray,
    labels: np.ndarray,
    dataset: Dataset,
    own: np.ndarray,
) -> Figure:
    """The examples, and among them the visitor's `own` input."""
    is_sparse = len(points) < 10 * len(dataset.classes)  # names would hide most of the dots
    is_named = 0 < len(dataset.classes) <= NAMED_CLASSES
    traces = labelled_dots(dataset, points[:, 0], points[:, 1], labels, 11 if is_sparse else 6)
    star = {"symbol": "star", "size": 24, "color": YELLOW, "line": {"color": BLACK, "width": 2}}
    traces.append(dots([own[0]], [own[1]], "your input", "", marker=star))
    tags = _class_tags(points, labels, dataset.classes) if is_named and not is_sparse else []
    pointer = {"text": "your input", "bgcolor": YELLOW, "font": {"color": BLACK}, "standoff": 10}
    tags.append({"x": own[0], "y": own[1], "arrowcolor": GREY} | pointer)
    x, y = (f"direction {i + 1} ({plane.explained[i]:.0%} of the variance)" for i in (0, 1))
    return figure(traces, x, y, annotations=tags, height=440, showlegend=is_named)


def _class_tags(
    points: np.ndarray, labels: np.ndarray, classes: Sequence[str]
) -> list[dict[str, Any]]:
    """Each name stands in the middle of its class's dots."""
    tags, look = [], {"font": {"color": "white", "size": 14}, "showarrow": False}
    for label in np.unique(labels).tolist():
        x, y = np.median(points[labels == label], axis=0).tolist()
        text = f"<b>{as_text(classes[label])}</b>"
        tags.append({"x": x, "y": y, "text": text, "bgcolor": class_colour(label)} | look)
    return tags


def _counting(title: str, highest: int) -> dict[str, Any]:
    """An axis with no ticks between whole numbers."""
    return axis(title, tickformat=",d", dtick=1 if highest < 8 else None)
