"""The app's own charts of some runs, as one web page."""

from collections.abc import Sequence
from html import escape

from plotly.io import to_html

from mlp_core.experiments.search.results import Combination
from mlp_core.plots.base import MODEL_COLOURS, RUN_COLOURS, Figure, Style
from mlp_core.plots.search import heat_map, line_figure, plotted
from mlp_core.plots.training import Curve, overlay_figure
from mlp_core.runs.quantities import Quantity, title_of
from mlp_core.runs.run import Run
from mlp_core.runs.store import Store

COLOURS = (*RUN_COLOURS, MODEL_COLOURS["ioc-nn"], MODEL_COLOURS["numpy-mlp"])
HEIGHT = 420
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>A hand-in from MLP Lab</title>
<body style="font-family: sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem">
<p style="white-space: pre-line">{summary}</p>
{charts}
<p id="offline">The charts need plotly.js, which this page loads from the internet. Without a
connection, open runs.csv for the scores.</p>
<script>document.getElementById("offline").hidden = "Plotly" in window</script>
</html>
"""

Entry = tuple[str, Sequence[Run]]  # a name, and the runs that its curve averages


def search_chart(store: Store, ranked: Sequence[Combination]) -> dict[str, Figure]:
    """By title. It is over the first one or two of the settings that differ."""
    shown = plotted(store, ranked)
    rest = " and ".join(shown.names[2:])
    title = "The search, on validation" + f". A cell shows its best {rest}" * bool(rest)
    draw = heat_map if len(shown.names) > 1 else line_figure
    return {title: draw(shown, *shown.names[:2])}


def curve_charts(store: Store, entries: Sequence[Entry]) -> dict[str, Figure]:
    """By title. The entries come best first, and a single one shows its training too."""
    bundles: list[list[Curve]] = []
    for name, runs in entries:
        style = Style(name, COLOURS[len(bundles)])
        curves = (Curve(style, r.recipe, store.history(r.id), r.id) for r in runs if r.recipe)
        is_lost = bundles and any(run.diverged for run in runs)  # it would flatten the others
        if not is_lost and (bundle := [curve for curve in curves if curve.history.points]):
            bundles.append(bundle)
        if len(bundles) == len(COLOURS):
            break
    remark = f", the best {len(bundles)} of {len(entries)}" * (len(bundles) < len(entries))
    remark += ", mean over seeds" * any(len(bundle) > 1 for bundle in bundles)
    if not bundles:
        return {}
    quantities: list[Quantity] = ["loss", entries[0][1][0].metric_name]
    return {
        f"Validation {title_of(q)}{remark}": overlay_figure(bundles, q, True, len(bundles) == 1)
        for q in quantities
    }


def web_page(summary: str, charts: dict[str, Figure]) -> str:
    """It links to plotly.js, which would make a hand-in several times as large."""
    sections: list[str] = []
    for title, figure in charts.items():
        layout = figure["layout"]
        layout |= {"height": max(HEIGHT, layout["height"]), "margin": {"t": 20, "r": 20}}
        layout["legend"] = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
        library = False if sections else "cdn"
        chart = to_html(figure, include_plotlyjs=library, full_html=False, validate=False)
        sections.append(f"<h3>{escape(title)}</h3>\n{chart}")
    return PAGE.format(summary=escape(summary), charts="\n".join(sections))
