"""Figures of the stored experiments."""

import numpy as np

from mlp_core.experiments.reproduce import LOSS_WINDOW
from mlp_core.plots.base import MODEL_COLOURS, Figure, figure, line


def original_loss_plot(curves: dict[str, list[float]]) -> Figure:
    traces = []
    for model_id, curve in curves.items():
        colour = next(c for name, c in MODEL_COLOURS.items() if model_id.endswith(name))
        traces.append(line(LOSS_WINDOW * np.arange(1, len(curve) + 1), curve, model_id, colour))
    return figure(traces, "step", "log10 loss, mean of 1,000 steps", height=340)
