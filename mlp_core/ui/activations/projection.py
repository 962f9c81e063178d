"""A layer's view of the test set, in two dimensions."""

from mlp_core.analysis.layers import trace
from mlp_core.analysis.projection import principal_plane
from mlp_core.plots import activations as plots
from mlp_core.ui.inputs.current import show_current_input
from mlp_core.ui.kit import controls
from mlp_core.ui.kit.components import chart
from mlp_core.ui.kit.inspection import pool, pool_trace
from mlp_core.ui.kit.layout import toolbar
from mlp_core.ui.kit.library import Choice


def projection(choice: Choice) -> None:
    model = choice.model
    dataset = model.dataset
    names = dict(enumerate([*map(str, range(1, model.architecture.depth + 1)), "output"], start=1))
    with toolbar():
        layer = controls.segments("Layer", "layer", names, 1) - 1
        chosen = show_current_input(dataset)
    outputs, labels = pool_trace(model)[layer].output, pool(dataset).labels
    plane = principal_plane(outputs)
    own = plane.place(trace(model, chosen.values[None])[layer].output)[0]
    chart(
        plots.projection_figure(plane, plane.place(outputs), labels, model.dataset.classes, own),
        "projection",
        f"{len(labels):,} test {dataset.noun}s as this layer sees them",
        "Its outputs, flattened onto the two directions in which they vary most (principal "
        "components). Step through the layers and watch the classes draw apart.",
    )
