"""Figures that set models side by side."""

from collections.abc import Sequence

from mlp_core.analysis.adversarial import strengths_for
from mlp_core.analysis.evaluation import ATTACK, Evaluation
from mlp_core.analysis.perturb import ROBUSTNESS
from mlp_core.data.description import Dataset
from mlp_core.numbers import percent
from mlp_core.plots.base import (
    GREY,
    Figure,
    Style,
    as_text,
    axis,
    bars,
    dotted_line,
    figure,
    line,
    percent_axis,
)

Evaluated = Sequence[tuple[Style, Evaluation]]

LEVEL_TITLES = {
    "shift": "shift to the right (pixels)",
    "rotation": "rotation (degrees)",
    "noise": "noise (deviation, of 255)",
}


def class_accuracy(models: Evaluated, classes: Sequence[str]) -> Figure:
    labelled = {"textangle": -90, "textfont": {"color": "white"}}
    traces = [
        bars(
            list(map(as_text, classes)),
            e.class_accuracy,
            *style,
            text=list(map(percent, e.class_accuracy)),
        )
        | labelled
        for style, e in models
    ]
    return figure(
        traces,
        axis("class", type="category"),
        percent_axis("accuracy"),
        height=330,
        uniformtext={"minsize": 10, "mode": "hide"},
        showlegend=True,
    )


def reliability_diagram(style: Style, evaluation: Evaluation) -> Figure:
    bins = evaluation.reliability
    counts = [f"{b.count:,} examples" for b in bins]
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
