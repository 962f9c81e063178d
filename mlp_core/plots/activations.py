"""Figures of what flows through the layers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlp_core.analysis.projection import Projection
from mlp_core.data.description import Dataset
from mlp_core.numbers import amount, percent
from mlp_core.plots.base import (
    GREY,
    NAMED_CLASSES,
    NEGATIVE,
    POSITIVE,
    SYMBOLS,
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
from mlp_core.training.reports import Probe

MOST_BARS = 50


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
    """Each class has a colour and a shape, and its name stands in the middle of its cloud.

    Amounts are shades, from blue to orange.
    """
    traces, names, classes = [], [], dataset.classes
    is_sparse = len(points) < 10 * len(classes)  # names would hide most of the dots
    if not classes:
        title = {"text": as_text(dataset.label_unit or dataset.label_column), "side": "right"}
        scale = {"colorscale": [[0, NEGATIVE], [0.5, GREY], [1, POSITIVE]], "color": labels}
        marker = scale | {"colorbar": {"title": title, "thickness": 12, "outlinewidth": 0}}
        text = [as_text(amount(label, dataset.label_unit)) for label in labels.tolist()]
        traces.append(dots(points[:, 0], points[:, 1], "", "", marker=marker, text=text))
    for label in np.unique(labels).tolist() if classes else ():
        cloud, colour = points[labels == label], class_colour(label)
        symbol = SYMBOLS[(label + label // 10) % len(SYMBOLS)]
        look = colour, symbol, 11 if is_sparse else 6
        traces.append(dots(cloud[:, 0], cloud[:, 1], classes[label], *look, opacity=0.65))
        x, y = np.median(cloud, axis=0).tolist()
        tag = {"bgcolor": colour, "font": {"color": "white", "size": 14}, "showarrow": False}
        names.append({"x": x, "y": y, "text": f"<b>{as_text(classes[label])}</b>"} | tag)
    star = {"symbol": "star", "size": 24, "color": "#ffd83d", "line": {"color": "#111", "width": 2}}
    traces.append(dots([own[0]], [own[1]], "your input", "", marker=star))
    pointer = {
        "text": "your input",
        "bgcolor": "#ffd83d",
        "font": {"color": "#111"},
        "standoff": 10,
    }
    names.append({"x": own[0], "y": own[1], "arrowcolor": GREY} | pointer)
    x_title, y_title = (
        f"direction {i + 1} ({plane.explained[i]:.0%} of the variance)" for i in (0, 1)
    )
    few = 0 < len(classes) <= NAMED_CLASSES
    names = names if few and not is_sparse else names[-1:]
    return figure(traces, x_title, y_title, annotations=names, height=440, showlegend=few)


def _counting(title: str, highest: int) -> dict[str, Any]:
    """An axis with no ticks between whole numbers."""
    return axis(title, tickformat=",d", dtick=1 if highest < 8 else None)
