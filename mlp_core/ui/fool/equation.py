"""Input + noise = result, for pictures, points and rows."""

import numpy as np

from mlp_core.analysis.adversarial import movable
from mlp_core.analysis.descriptors import is_grey
from mlp_core.data.description import Dataset
from mlp_core.data.kinds.table import input_names
from mlp_core.ui.inputs import look_of
from mlp_core.ui.inputs.features import dots
from mlp_core.ui.widgets.markup import Html, tag
from mlp_core.ui.widgets.pictures import picture, signed_pixels

COLUMNS_SHOWN = 6
MID_GREY = 127.5


def equation(
    dataset: Dataset, values: np.ndarray, result: np.ndarray, deviations: np.ndarray
) -> Html:
    change = result - values.astype(result.dtype)
    if dataset.is_pictures:
        noise, key = _noise(dataset, change)
    elif dataset.kind == "features":
        noise = dots(change / deviations, "The noise")
        key = (
            f"This network reads {dataset.in_size:,} features, here a dot each, and the noise is "
            "added to those. The result need not be the features of any photo."
        )
    elif dataset.cloud:
        moves = zip("xy", change, strict=False)
        noise = tag("div.move", *(tag("b", f"{name} {move:+.2f}") for name, move in moves))
        key = "The point stays within the picture." + " Its other features follow from x and y." * (
            len(change) > 2
        )
    else:
        return _columns(dataset, values, result, np.abs(change) / deviations)

    def face(shown: np.ndarray, alt: str) -> Html:
        is_features = dataset.kind == "features"
        return dots(shown, alt) if is_features else look_of(dataset).face(dataset, shown, alt)

    terms = (
        tag("figure", face(values, "The input"), tag("figcaption", "Input")),
        tag("b", "+"),
        tag("figure", noise, tag("figcaption", "Noise")),
        tag("b", "="),
        tag("figure", face(result, "The result"), tag("figcaption", "Result")),
    )
    return tag("div", tag("div.lab-equation", *terms), tag("p.lab-muted", key))


def _noise(dataset: Dataset, change: np.ndarray) -> tuple[Html, str]:
    largest = float(np.abs(change).max())
    if is_grey(dataset):
        pixels, key = signed_pixels(change), "Orange pixels get lighter and blue ones darker"
    else:
        pixels = MID_GREY * (1 + change / max(largest, 1))
        key = "The noise is shown at full contrast. Red, green and blue each change"
    limits = "The result is an ordinary picture, with whole values from 0 to 255."
    words = f"{key}, by at most {largest:.0f} of 255. {limits}" if largest else "Nothing changes."
    return picture(pixels, "The noise"), words


def _columns(dataset: Dataset, values: np.ndarray, result: np.ndarray, sizes: np.ndarray) -> Html:
    numbers, names = np.flatnonzero(movable(dataset)), input_names(dataset)
    if not len(numbers):
        return tag("p", "This table has only categories, which cannot be changed by a little.")
    largest = np.argsort(-sizes[numbers].round(3), stable=True)[:COLUMNS_SHOWN]
    rows = [tag("tr", *(tag("th", h) for h in ("Column", "Input", "+ Noise", "= Result")))]
    for i in np.sort(numbers[largest]).tolist():
        cells = names[i], f"{values[i]:.6g}", f"{result[i] - values[i]:+.4g}", f"{result[i]:.6g}"
        rows.append(tag("tr", *(tag("td", cell) for cell in cells)))
    part = f"These are the {len(largest)} that change most, of {len(numbers):,} numbers. "
    key = (
        "A deviation is a column's usual spread. Categories stay as they are. No number is moved "
        "out of its range in the training rows, if those are here, but a whole one may get a "
        "fraction."
    )
    words = tag("p.lab-muted", part * (len(largest) < len(numbers)) + key)
    return tag("div", tag("table.lab-table", *rows), words)
