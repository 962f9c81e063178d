"""A search's results against one setting, with a line or a row for each value of a second."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mlp_core.experiments.search.measures import MEASURES, RANKED_BY
from mlp_core.experiments.search.plan import Settings
from mlp_core.experiments.search.results import HANDICAPS, Combination, Spread
from mlp_core.models.tasks import Metric
from mlp_core.plots.base import RUN_COLOURS, Figure, Style, Trace, axis, dotted_line, figure
from mlp_core.plots.training import band, mark_baseline, score_axis
from mlp_core.runs.run import ACTIVE
from mlp_core.runs.store import Store
from mlp_core.setting import as_text
from mlp_core.training.recipe import SETTINGS

HEIGHT = 270
SHADES = [[0, "rgba(124,108,240,.06)"], [1, "rgba(124,108,240,.7)"]]  # text reads on all of them
PALEST = 20  # percentile. One hopeless cell would make all the others look alike


class Result(NamedTuple):
    settings: Settings
    value: Spread | None
    instead: str = ""  # why there is none


class Plotted(NamedTuple):
    """One measure of a whole search. Of results that share a place, the first is drawn."""

    varied: dict[str, list[Any]]
    results: Sequence[Result]
    title: str  # of its axis
    unit: Metric
    baseline: float | None = None

    def at(self, settings: Settings) -> Result:
        return next(each for each in self.results if settings.items() <= each.settings.items())

    @property
    def names(self) -> list[str]:
        """The settings that differ, the best for the x axis first: a handicap, a number, many."""
        names = [n for n, values in self.varied.items() if len(values) > 1] or [*self.varied][:1]
        return sorted(
            names, key=lambda n: (n not in HANDICAPS, not SETTINGS[n].span, -len(self.varied[n]))
        )


def plotted(store: Store, ranked: Sequence[Combination], name: str = RANKED_BY) -> Plotted:
    run, measure = next(run for cell in ranked for run in cell.runs), MEASURES[name]
    assert run.search is not None
    results = [
        Result(c.settings, c.measure(store, name), "…" if c.state in ACTIVE else c.state)
        for c in ranked
    ]
    has_baseline = measure.part == "validation" and not measure.is_loss
    baseline = ranked[0].baseline if has_baseline else None
    titles = measure.axis(run.metric), measure.unit(run.metric)
    return Plotted(run.search.varied, results, *titles, baseline)


def line_figure(shown: Plotted, across: str, by: str = "") -> Figure:
    """Means over the seeds, each line in a band of one standard deviation."""
    traces, marks = list[Trace](), list[dict[str, Any]]()
    for place, own in enumerate([{by: value} for value in shown.varied[by]] if by else [{}]):
        results = [shown.at(own | {across: value}) for value in shown.varied[across]]
        values, x = [result.value for result in results], np.arange(len(results))
        mean = np.array([value.mean if value else np.nan for value in values])
        sd = np.array([(value.sd or 0) if value else np.nan for value in values])
        style = Style(as_text(own.get(by, "mean")), RUN_COLOURS[place % len(RUN_COLOURS)])
        texts = [value.show(shown.unit) if value else "" for value in values]
        hover: dict[str, Any] = {"hovertext": texts, "hoverinfo": "text+name"}
        own_traces = [*band(x, mean, sd, style.colour), dotted_line(x, mean, style, place, **hover)]
        traces += [trace | {"legendgroup": style.name} for trace in own_traces]
        for at, result in enumerate(results):
            if not result.value:
                lift = 16 * sum(mark["x"] == at for mark in marks)
                where = {"x": at, "y": 0.1, "yref": "paper", "yshift": lift}
                marks.append(where | _label(result.instead, color=style.colour))
    legend = {"title": {"text": SETTINGS[by].label.lower() if by else "", "font": {"size": 12}}}
    layout = {"annotations": marks, "showlegend": bool(by), "legend": legend, "height": HEIGHT}
    chart = figure(traces, _axis(shown, across), score_axis(shown.title, shown.unit), **layout)
    if not any(result.value for result in shown.results):  # Plotly would show −100% to 400%
        chart["layout"]["yaxis"]["range"] = [0, 1]
    return mark_baseline(chart, shown.unit, shown.baseline, "left")


def heat_map(shown: Plotted, across: str, up: str) -> Figure:
    """The star marks the leader on validation, whatever is shown."""
    cells = [[shown.at({across: x, up: y}) for x in shown.varied[across]] for y in shown.varied[up]]
    z = np.array([[cell.value.mean if cell.value else np.nan for cell in row] for row in cells])
    known = z[~np.isnan(z)] if not np.isnan(z).all() else np.ones(1)
    shades = {"colorscale": SHADES, "zmin": float(np.percentile(known, PALEST)) - 1e-6}
    look = {"zmax": float(known.max()), "showscale": False, "xgap": 3, "ygap": 3}
    trace = {"type": "heatmap", "z": z, "hoverinfo": "skip"} | shades | look
    words = [
        {"x": x, "y": y} | _label(_words(shown, cell), size=13 if len(row) <= 4 else 10)
        for y, row in enumerate(cells)
        for x, cell in enumerate(row)
    ]
    height = max(HEIGHT, 60 + 36 * len(cells))
    return figure([trace], _axis(shown, across), _axis(shown, up), annotations=words, height=height)


def _label(text: str, **font: object) -> dict[str, Any]:
    return {"text": text, "showarrow": False, "font": font}


def _words(shown: Plotted, cell: Result) -> str:
    if not cell.value:
        return cell.instead
    mean, sign, deviation = cell.value.show(shown.unit).partition(" ± ")
    mean = f"<b>{mean} ★</b>" if cell is shown.results[0] else mean
    return f"{mean}<br>± {deviation}" if sign else mean


def _axis(shown: Plotted, name: str) -> dict[str, Any]:
    """The values stand evenly spaced, which suits rates that grow by a factor."""
    texts = list(map(as_text, shown.varied[name]))
    ticks = {"tickvals": list(range(len(texts))), "ticktext": texts}
    plain = {"range": [-0.5, len(texts) - 0.5], "showgrid": False, "zeroline": False}
    return axis(SETTINGS[name].label.lower(), fixedrange=True, **ticks, **plain)
