"""Figures of convexity and the constraint behind it."""

from collections.abc import Sequence

import numpy as np

from mlp_core.analysis.convexity import Segment
from mlp_core.models.convex import OFFSET, Constraint, make_non_negative
from mlp_core.plots.base import (
    GREY,
    MODEL_COLOURS,
    NAMED_CLASSES,
    Figure,
    Style,
    as_text,
    class_colour,
    figure,
    guide,
    histogram,
    line,
    log_axis,
    percent_axis,
)

BLEND = "t: from the first input (0) to the second (1)"
HEIGHT, WEIGHTS_HEIGHT = 340, 290
WITHIN_THE_AXIS = 0.995  # of the weights. A few large ones would squeeze all others into two bins
MOST_SORTED = 100_000
RULES: dict[Constraint, str] = {"exp": f"exp(w − {OFFSET})", "clip": "0", "abs": "|w|"}


def logit_and_chord(segment: Segment, label: int, t: float, style: Style, unit: str) -> Figure:
    traces = [
        line(segment.t, segment.chords[:, label], "chord", GREY, "dash"),
        line(segment.t, segment.logits[:, label], *style, width=3),
    ]
    title = as_text(f"{style.name} ({unit})" if unit else style.name)
    return figure(traces, BLEND, title, shapes=[guide(t, "x")], height=HEIGHT)


def height_above_chords(segment: Segment, classes: Sequence[str], t: float) -> Figure:
    excess = segment.excess
    traces = [
        line(segment.t, excess[:, i], name, class_colour(i)) for i, name in enumerate(classes)
    ]
    shapes = [guide(t, "x"), guide(0, "y")]
    return figure(
        traces,
        BLEND,
        "logit − chord",
        shapes=shapes,
        height=HEIGHT,
        showlegend=len(classes) <= NAMED_CLASSES,
    )


def weight_histogram(weights: np.ndarray, style: Style) -> Figure:
    sample = weights[:: 1 + len(weights) // MOST_SORTED]
    reach = float(np.quantile(np.abs(sample), WITHIN_THE_AXIS))
    outline = histogram(weights, *style, (-reach, reach)) | {"fill": "tozeroy"}
    return figure(
        [outline],
        "weight",
        percent_axis("share of weights"),
        shapes=[guide(0, "x")],
        height=WEIGHTS_HEIGHT,
    )


def constraint_rule(constraint: Constraint) -> Figure:
    before = np.r_[np.linspace(-3, -1e-6, 40), np.geomspace(1e-4, 1, 80)]
    after = before.copy()
    make_non_negative(after, constraint)
    traces = [
        line(
            before[:40],
            after[:40],
            f"negative: becomes {RULES[constraint]}",
            MODEL_COLOURS["ioc-nn"],
            width=3,
        ),
        line(before[40:], after[40:], "not negative: stays w", GREY),
    ]
    scale = log_axis("w after the rule", constraint == "exp")
    return figure(traces, "w after the gradient step", scale, height=WEIGHTS_HEIGHT)
