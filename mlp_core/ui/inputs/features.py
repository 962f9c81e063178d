"""Photos' features: given like photos, and shown as the photo that they came from."""

import numpy as np
from PIL import Image

from mlp_core.analysis.attribution import over_the_photo
from mlp_core.caching import remembered
from mlp_core.data.datasets import is_available, load_split, stored_photos
from mlp_core.data.description import PARTS, PHOTO_SIDE, Dataset, Part
from mlp_core.data.kinds.features import COLOURS
from mlp_core.ui.inputs.photo import NARROWEST_CELL, SOURCES
from mlp_core.ui.inputs.pixels import weight_picture
from mlp_core.ui.widgets.markup import Html
from mlp_core.ui.widgets.pictures import picture, signed_pixels, stored_picture, tinted

__all__ = ["NARROWEST_CELL", "SOURCES"]

EVIDENCE = "The heat map shows which parts of the photo"
ROWS = 63  # of a picture with a dot for each feature


def face(dataset: Dataset, values: np.ndarray, alt: str = "", size: int | None = None) -> Html:
    """Features that are no example's, such as a blend, are shown as they are."""
    if is_available(dataset) and (place := _places(dataset).get(_key(values))):
        return stored_picture(stored_photos(dataset, place[0])[place[1]], alt, size)
    return dots(values, alt, size)


def dots(values: np.ndarray, alt: str, size: int | None = None) -> Html:
    return picture(signed_pixels(values.reshape(ROWS, -1)), alt, size)


def evidence(dataset: Dataset, values: np.ndarray, shares: np.ndarray, alt: str) -> Html:
    """`values` is the stored photo."""
    size = PHOTO_SIDE, PHOTO_SIDE
    heat = Image.fromarray(over_the_photo(values, shares)).resize(size)
    return stored_picture(
        tinted(np.array(Image.fromarray(values).resize(size)), np.array(heat)), alt
    )


def weights(dataset: Dataset, weights: np.ndarray) -> Html:
    key = (
        "A dot for each feature: orange raises the sum, and blue lowers it. The top six rows say "
        "what the photo shows, the bottom three its colours, and the rest its shape."
    )
    return weight_picture(signed_pixels(weights.reshape(ROWS, -1)), key)


@remembered
def _places(dataset: Dataset) -> dict[bytes, tuple[Part, int]]:
    splits = ((part, load_split(dataset, part).inputs) for part in PARTS)
    return {_key(row): (part, place) for part, rows in splits for place, row in enumerate(rows)}


def _key(values: np.ndarray) -> bytes:
    """A photo is known by its colours, which are whole numbers and so survive rounding."""
    return (255 * values[COLOURS]).round().astype(np.int64).tobytes()
