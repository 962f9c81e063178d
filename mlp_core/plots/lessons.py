"""A lesson's charts, whose axes take in every number that its reading quotes."""

from collections.abc import Sequence

from mlp_core.experiments.lessons.claims import Results, parts_of
from mlp_core.experiments.lessons.lesson import Lesson
from mlp_core.plots.base import Figure
from mlp_core.plots.training import Curve, overlay_figure
from mlp_core.runs.quantities import Quantity

HEIGHT = 230
THINNEST, WIDER = 1.5, 1.2  # pixels
MARGIN = 0.02  # of accuracy, or as a share of a loss


def lesson_figure(
    lesson: Lesson, curves: Sequence[Curve], quantity: Quantity, results: Results
) -> Figure:
    """`results` is empty until the runs end. The page names the runs, so there is no legend."""
    quoted = [results[name] for name in lesson.quotes if results and parts_of(name)[2] == quantity]
    lowest = 0.0
    if quantity != "loss" and lesson.lowest_accuracy:
        lowest = min([lesson.lowest_accuracy, *(value - MARGIN for value in quoted)])
    bundles, log = [[curve] for curve in curves], lesson.highest_loss is None
    figure = overlay_figure(bundles, quantity, log, lesson.draws_training, lowest)
    layout = figure["layout"]
    layout |= {"height": HEIGHT, "showlegend": False}
    solid = [trace for trace in figure["data"] if "marker" in trace]
    for place, trace in enumerate(reversed(solid)):  # so that equal curves do not hide each other
        trace["line"]["width"] = THINNEST + place * WIDER
    if quantity == "loss" and lesson.highest_loss:
        highest = max([lesson.highest_loss, *(value * (1 + MARGIN) for value in quoted)])
        layout["yaxis"]["range"] = [-MARGIN * highest, highest]
    return figure
