"""Test examples as cells of a gallery, each of which opens on the Predict page."""

import numpy as np

from mlp_core.data.description import Dataset
from mlp_core.ui.inputs import gallery, look_of
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.components import clickable
from mlp_core.ui.widgets.markup import Html, text
from mlp_core.ui.widgets.pictures import thumbnail

OPEN_HINT = "Click one to open it on the Predict page; the inspection pages then show it too."


def cell_of(dataset: Dataset, inputs: np.ndarray, row: int, *captions: object) -> Html:
    face = look_of(dataset).face(dataset, inputs[row], f"Test {dataset.noun} {row + 1:,}")
    return thumbnail(face, *captions, pick=row)


def show_cells(cells: list[Html], choices: list[Choice], cell_rem: float) -> None:
    """A click opens the example on the Predict page, with the visitor's own models among these."""
    if (picked := clickable(gallery(choices[0].dataset, cells, cell_rem), "openable")) is not None:
        own = [choice.id for choice in choices if choice.run]
        address.go("predict", input="Gallery", image=int(picked) + 1, also=own or None)
    if cells:
        text(OPEN_HINT, muted=True)
