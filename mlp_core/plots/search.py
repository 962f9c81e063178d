"""A search's results: a line for one setting, and a heat map for two."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlp_core.experiments.search.results import Combination
from mlp_core.numbers import percent
from mlp_core.plots.base import RUN_COLOURS, Figure, Style, axis, dotted_line, figure, percent_axis
from mlp_core.plots.training import band
from mlp_core.runs.run import ACTIVE, Group
from mlp_core.setting import as_text
from mlp_core.training.recipe import SETTINGS

HEIGHT = 280
SHADES = [[0, "rgba(124,108,240,.06)"], [1, "rgba(124,108,240,.7)"]]  # text reads on all of them
PALEST = 20  # percentile. One hopeless cell would make all the others look alike


def line_figure(search: Group, ranked: Sequence[Combination], name: str) -> Figure:
    """Mean validation accuracy, in a band of one standard deviation."""
    cells = [_best(ranked, {name: value}) for value in search.varied[name]]
    scores = [cell.validation for cell in cells]
    x = np.arange(len(cells))
    mean = np.array([score.mean if score else np.nan for score in scores])
    sd = np.array([(score.sd or 0) if score else np.nan for score in scores])
    style = Style("mean", RUN_COLOURS[0])
    texts: dict[str, Any] = {"hovertext": [str(score) for score in scores], "hoverinfo": "text"}
    traces = [*band(x, mean, sd, style.colour), dotted_line(x, mean, style, **texts)]
    marks = [
        {"x": place, "y": 0.04, "yref": "paper", "text": _words(cell), "showarrow": False}
        for place, cell in enumerate(cells)
        if not cell.validation
    ]
    y = percent_axis("validation accuracy")
    return figure(
        traces, _axis(search, name), y, annotations=marks, showlegend=False, height=HEIGHT
    )


def heat_map(search: Group, ranked: Sequence[Combination], across: str, up: str) -> Figure:
    """Where more settings vary, a cell shows the best of them."""
    cells = [
        [_best(ranked, {across: x, up: y}) for x in search.varied[across]]
        for y in search.varied[up]
    ]
    z = np.array([[c.validation.mean if c.validation else np.nan for c in row] for row in cells])
    known = z[~np.isnan(z)] if not np.isnan(z).all() else np.ones(1)
    shades = {"colorscale": SHADES, "zmin": float(np.percentile(known, PALEST)) - 1e-6}
    look = {"zmax": float(known.max()), "showscale": False, "xgap": 3, "ygap": 3}
    trace = {"type": "heatmap", "z": z, "hoverinfo": "skip"} | shades | look
    font = {"size": 13 if z.shape[1] <= 4 else 10}
    words = [
        {"x": x, "y": y, "text": _words(cell, cell is ranked[0]), "showarrow": False, "font": font}
        for y, row in enumerate(cells)
        for x, cell in enumerate(row)
    ]
    height = max(HEIGHT, 60 + 36 * len(cells))
    return figure(
        [trace], _axis(search, across), _axis(search, up), annotations=words, height=height
    )


def _best(ranked: Sequence[Combination], settings: dict[str, Any]) -> Combination:
    return next(cell for cell in ranked if settings.items() <= cell.settings.items())


def _words(cell: Combination, leads: bool = False) -> str:
    if not (score := cell.validation):
        return "…" if cell.state in ACTIVE else cell.state
    mean = f"<b>{percent(score.mean, 2)} ★</b>" if leads else percent(score.mean, 2)
    return mean if score.sd is None else f"{mean}<br>± {100 * score.sd:.2f}"


def _axis(search: Group, name: str) -> dict[str, Any]:
    """The values stand evenly spaced, which suits rates that grow by a factor."""
    texts = list(map(as_text, search.varied[name]))
    ticks = {"tickvals": list(range(len(texts))), "ticktext": texts}
    plain = {"range": [-0.5, len(texts) - 0.5], "showgrid": False, "zeroline": False}
    return axis(SETTINGS[name].label.lower(), fixedrange=True, **ticks, **plain)
