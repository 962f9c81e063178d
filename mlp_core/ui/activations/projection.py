"""A layer's view of the test set, in two dimensions."""

import numpy as np

from mlp_core.analysis.layers import trace
from mlp_core.analysis.projection import Projection, principal_plane
from mlp_core.caching import remembered
from mlp_core.plots import activations as plots
from mlp_core.ui.inputs.current import show_current_input
from mlp_core.ui.kit.inspection import sample, sample_trace
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.layout import narrow_and_wide
from mlp_core.ui.widgets.markup import text


def projection(choice: Choice) -> None:
    model = choice.model
    dataset = model.dataset
    names = dict(enumerate([*map(str, range(1, model.architecture.depth + 1)), "output"], start=1))
    effect = "the classes draw apart" if dataset.classes else "the amounts fall into order"
    left, right = narrow_and_wide()
    with left:
        layer = controls.segments("Layer", "layer", names, 1) - 1
        text(
            "The layer's outputs, flattened onto the two directions in which they vary most "
            f"(principal components). Step through the layers and watch {effect}.",
            muted=True,
        )
        chosen = show_current_input(dataset)
    labels = sample(dataset).labels
    plane, points = _flattened(choice, layer)
    own = plane.place(trace(model, chosen.values[None])[layer].output)[0]
    with right:
        chart(
            plots.projection_figure(plane, points, labels, dataset, own),
            "projection",
            f"{len(labels):,} test {dataset.noun}s as this layer sees them",
        )


@remembered
def _flattened(choice: Choice, layer: int) -> tuple[Projection, np.ndarray]:
    outputs = sample_trace(choice)[layer].output
    plane = principal_plane(outputs)
    return plane, plane.place(outputs)
