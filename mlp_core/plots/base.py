"""What all figures share. Text and grid colours are added in the browser, from its theme."""

from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np

Figure = dict[str, Any]
Trace = dict[str, Any]
Values = Sequence[Any] | np.ndarray

# Mid-tones, which read on a light and on a dark page. No meaning rests on red against green.
MODEL_COLOURS: dict[str, str] = {
    "single-layer": "#d98a00",
    "bn-5": "#2f83e0",
    "ioc-nn": "#00a088",
    "numpy-mlp": "#cf5fa5",
    "wide": "#c0392b",
}
RUN_COLOURS = ("#7c6cf0", "#e2622b", "#1fa9d6", "#9a9a1c", "#a9714b", "#73849c")
POSITIVE, NEGATIVE, GREY = "#ee7d1a", "#3b8fe8", "#8a8fa3"
POINT_COLOURS = (POSITIVE, NEGATIVE, "#00a088", "#cf5fa5")  # as the classes of points are named
CLASS_COLOURS = (*POINT_COLOURS, RUN_COLOURS[0], "#c0392b", *RUN_COLOURS[2:])
DASHES = ("solid", "dash", "dot", "dashdot")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x")
NAMED_CLASSES = 26  # of more, a chart gives the names only on hover
LAYER_LEGEND = {"title": {"text": "layer", "font": {"size": 12}}}


class Style(NamedTuple):
    """How a model or a run is named and coloured, on every page."""

    name: str
    colour: str


def layer_colour(layer: int, layers: int) -> str:
    """From violet at the input, through teal, to amber at the output."""
    stops = np.array([[132, 88, 214], [47, 131, 224], [0, 160, 136], [150, 165, 30], [230, 140, 0]])
    place = (layer - 1) / max(layers - 1, 1) * (len(stops) - 1)
    return "#" + "".join(f"{int(np.interp(place, range(5), c)):02x}" for c in stops.T)


def class_colour(label: int) -> str:
    return CLASS_COLOURS[label % len(CLASS_COLOURS)]


def as_text(name: str) -> str:
    """Plotly reads tags and entities in any label, and a name is its owner's text."""
    return escape(name, quote=False)


def figure(
    traces: list[Trace], x: str | dict[str, Any], y: str | dict[str, Any], **layout: Any
) -> Figure:
    """An axis is its title, or what `axis` returns."""
    x_axis, y_axis = (axis(a) if isinstance(a, str) else a for a in (x, y))
    for along, one in ("x", x_axis), ("y", y_axis):
        if one.get("type") == "log":
            one["nticks"] = _log_ticks([trace[along] for trace in traces])
    for place, trace in enumerate(traces):
        trace.setdefault("uid", f"t{place}")
        if "line" in trace and "fill" not in trace and _is_one_point(trace):  # it has no length
            trace |= {"mode": "markers", "marker": {"color": trace["line"]["color"], "size": 7}}
    return {"data": traces, "layout": {"xaxis": x_axis, "yaxis": y_axis, "height": 280} | layout}


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}} | options


def percent_axis(title: str, **options: Any) -> dict[str, Any]:
    return axis(title, tickformat=".1~%", hoverformat=".2%", **options)


def log_axis(title: str, log: bool = True, **options: Any) -> dict[str, Any]:
    scale = {"type": "log", "tickformat": "~g", "minorloglabels": "complete"} if log else {}
    return axis(title, **scale, **options)


def line(
    x: Values, y: Values, name: str, colour: str, dash: str = "solid", width: float = 2, **more: Any
) -> Trace:
    style = {"color": colour, "dash": dash, "width": width}
    return _trace("scatter", x, y, name) | {"mode": "lines", "line": style} | more


def dots(
    x: Values, y: Values, name: str, colour: str, symbol: str = "circle", size: int = 6, **more: Any
) -> Trace:
    marker = {"color": colour, "symbol": symbol, "size": size}
    return _trace("scatter", x, y, name) | {"mode": "markers", "marker": marker} | more


def dotted_line(x: Values, y: Values, style: Style, place: int = 0, **more: Any) -> Trace:
    """A line with markers whose shape depends on `place`, so that colour is not the only cue."""
    marker = {"symbol": SYMBOLS[place % len(SYMBOLS)], "size": 7}
    return line(x, y, *style, mode="lines+markers", marker=marker, **more)


def bars(x: Values, y: Values, name: str, colour: str | list[str], **more: Any) -> Trace:
    return _trace("bar", x, y, name) | {"marker": {"color": colour}} | more


def histogram(values: np.ndarray, name: str, colour: str, span: tuple[float, float]) -> Trace:
    """The share of the values in each of 40 bins, as an outline. Outliers join the end bins."""
    low, high = (span[0], span[1]) if span[1] - span[0] > 1e-30 else (span[0] - 1, span[1] + 1)
    counts, edges = np.histogram(values.astype(float).clip(low, high), 40, (low, high))
    trace = line(np.r_[low, edges], np.r_[0, counts / values.size, 0], name, colour)
    trace["line"]["shape"] = "hv"
    return trace


def guide(value: float, along: str, colour: str = GREY) -> dict[str, Any]:
    """A dashed line right across the plot, at a value of the "x" or the "y" axis."""
    across = "y" if along == "x" else "x"
    place = {f"{along}0": value, f"{along}1": value, f"{across}0": 0, f"{across}1": 1}
    style = {"color": colour, "dash": "dash", "width": 1.5}
    return {"type": "line", f"{across}ref": "paper", "line": style} | place


def _is_one_point(trace: Trace) -> bool:
    known = np.isfinite(y := np.asarray(trace["y"], float))
    x, y = np.asarray(trace["x"])[known], y[known]
    return bool(len(x) and (x == x[0]).all() and (y == y[0]).all())


def _log_ticks(series: list[Values]) -> int:
    """The `nticks` with which Plotly labels a log axis neither once nor in a crowd.

    By the decades there are to a tick, it marks every digit (under 0.3), 1, 2 and 5 (under 0.7) or
    only some powers of ten. Within one decade it marks even steps. Unlike ticks at fixed places,
    these follow a zoom.
    """
    values = np.concatenate([[], *(np.asarray(part, float) for part in series)])
    logs = np.log10(values[np.isfinite(values) & (values > 0)])
    decades = np.ptp(logs) if len(logs) else 0
    return 3 if decades < 1.3 else int(np.clip(decades / 0.67, 4, 7))


def _trace(kind: str, x: Values, y: Values, name: str) -> Trace:
    return {"type": kind, "x": x, "y": y, "name": as_text(name)}
