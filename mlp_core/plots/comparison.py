"""Figures that set models side by side."""

from collections.abc import Sequence

import numpy as np

from mlp_core.analysis.adversarial import strengths_for
from mlp_core.analysis.evaluation import ATTACK, Evaluation
from mlp_core.analysis.perturb import ROBUSTNESS
from mlp_core.data.description import Dataset
from mlp_core.models.tasks import Metric
from mlp_core.numbers import counted
from mlp_core.plots.base import (
    GREY,
    Figure,
    Style,
    Trace,
    as_text,
    axis,
    bars,
    dots,
    dotted_line,
    figure,
    guide,
    line,
    percent_axis,
)

LONGEST_TICK = 22  # letters
LEVEL_TITLES = {
    "shift": "shift to the right (pixels)",
    "rotation": "rotation (degrees)",
    "noise": "noise (deviation, of 255)",
}


def importance(
    models: Sequence[tuple[Style, np.ndarray]], columns: Sequence[str], metric: Metric
) -> Figure:
    """Each model's falls are (columns, shuffles). The first column is on top."""
    places, traces = list(range(len(columns))), []
    for style, falls in models:
        mean = falls.mean(axis=1)
        whiskers: dict[str, object] = {
            "array": falls.max(axis=1) - mean,
            "arrayminus": mean - falls.min(axis=1),
        }
        whiskers |= {"color": "rgba(138,143,163,.8)", "thickness": 1, "width": 0}
        named: Trace = {"hovertext": list(map(as_text, columns)), "hoverinfo": "x+text+name"}
        traces.append(bars(mean, places, *style, orientation="h", error_x=whiskers, **named))
    short = [as_text(name[:LONGEST_TICK] + "…" * (len(name) > LONGEST_TICK)) for name in columns]
    y = axis(
        "",
        tickvals=places,
        ticktext=short,
        range=[len(places) - 0.5, -0.5],
        showgrid=False,
        zeroline=False,
    )
    x = (percent_axis if metric.is_share else axis)(f"fall in {metric.title}")
    height = 110 + len(columns) * max(22, 8 + 7 * len(models))
    return figure(traces, x, y, height=height, showlegend=True)


def predicted_against_true(
    style: Style, answers: np.ndarray, labels: np.ndarray, what: str
) -> Figure:
    ends = [min(answers.min(), labels.min()), max(answers.max(), labels.max())]
    traces = [line(ends, ends, "exactly right", GREY, "dash", 1), _cloud(labels, answers, style)]
    return figure(traces, f"true {as_text(what)}", "predicted", height=300, showlegend=False)


def residuals(style: Style, answers: np.ndarray, labels: np.ndarray, what: str) -> Figure:
    traces, zero = [_cloud(answers, labels - answers, style)], [guide(0, "y")]
    x = f"predicted {as_text(what)}"
    return figure(traces, x, "true − predicted", height=300, showlegend=False, shapes=zero)


def _cloud(x: np.ndarray, y: np.ndarray, style: Style) -> Trace:
    trace = dots(x, y, *style, size=6 if len(x) < 500 else 4, hoverinfo="x+y")
    trace["marker"]["opacity"] = 0.6
    return trace


def reliability_diagram(style: Style, evaluation: Evaluation) -> Figure:
    bins = evaluation.reliability
    counts = [counted(b.count, "example") for b in bins]
    trace = dotted_line(
        [b.confidence for b in bins], [b.accuracy for b in bins], style, text=counts
    )
    trace["marker"]["size"] = [5 + b.count**0.5 / 5 for b in bins]
    span = {"range": [0, 1.08], "dtick": 0.25, "tickangle": 0}
    traces = [line([0, 1], [0, 1], "as sure as it is right", GREY, "dash", 1), trace]
    return figure(
        traces,
        percent_axis("confidence", **span),
        percent_axis("accuracy", **span),
        height=250,
        showlegend=False,
    )


def robustness(
    curves: Sequence[tuple[Style, list[float] | None]], change: str, dataset: Dataset
) -> Figure:
    """The page has one legend for all of these."""
    strengths = strengths_for(dataset)
    levels = strengths.charted if change == ATTACK else ROBUSTNESS[change][1]
    title = f"strength ({strengths.unit})" if change == ATTACK else LEVEL_TITLES[change]
    traces = [dotted_line(levels, y, style, i) for i, (style, y) in enumerate(curves) if y]
    y = percent_axis("accuracy", range=[-0.03, 1.03], dtick=0.25)
    return figure(traces, axis(title, nticks=8, tickangle=0), y, height=260, showlegend=False)
