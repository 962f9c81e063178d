"""How the two kinds of pictures are shown."""

import numpy as np

from mlp_core.data.description import Dataset
from mlp_core.ui.widgets.markup import Html, tag
from mlp_core.ui.widgets.pictures import picture, signed_pixels, stored_picture

EVIDENCE = "The heat map shows which pixels"


def face(dataset: Dataset, values: np.ndarray, alt: str = "", size: int | None = None) -> Html:
    return stored_picture(values, alt, size)


def evidence(dataset: Dataset, values: np.ndarray, shares: np.ndarray, alt: str) -> Html:
    return picture(signed_pixels(np.atleast_3d(shares).sum(axis=2), over=values), alt)


def weight_picture(pixels: np.ndarray, key: str) -> Html:
    words = tag("div", tag("b", "Its weights"), tag("br"), tag("span.lab-muted", key))
    return tag("div.lab-row", picture(pixels, "The unit's weights as an image", 160), words)
