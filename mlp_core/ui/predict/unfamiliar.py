"""The notice that an input is unlike the training data, with its nearest training examples."""

import numpy as np

from mlp_core.analysis.familiarity import nearest_examples, neighbours_of, unfamiliar
from mlp_core.data.description import Dataset, Split
from mlp_core.data.kinds.table import by_column, shown
from mlp_core.models.model import Model
from mlp_core.ui.inputs import gallery, label_text, look_of, thumbnail
from mlp_core.ui.widgets.markup import Html, tag

NEAREST_SHOWN, PHOTOS_SHOWN, ROWS_SHOWN, COLUMNS_SHOWN = 4, 6, 2, 3


def notice(dataset: Dataset, values: np.ndarray, model: Model | None = None) -> Html:
    """Empty for a familiar input. A `model` helps where the data set's examples are gone."""
    if not unfamiliar(dataset, values[None], model)[0]:
        return Html()
    is_table = dataset.kind == "table"
    nearest = nearest_examples(dataset, values, ROWS_SHOWN if is_table else NEAREST_SHOWN)
    words = tag(
        "div",
        tag("b", f"This is unlike any {dataset.noun} that the networks trained on."),
        " They must still pick a class, so even a sure answer means little."
        if dataset.classes
        else " Their answers may be much further off than usual.",
    )
    examples = []
    if len(nearest.labels):
        examples.append(_rows(dataset, values, nearest) if is_table else _faces(dataset, nearest))
    return tag("div.lab-note.warn.lab-unfamiliar", words, *examples, role="status")


def nearest_photos(dataset: Dataset, values: np.ndarray) -> Html:
    """For a familiar photo: those whose features are most like its own."""
    nearest = nearest_examples(dataset, values, PHOTOS_SHOWN)
    pairs = zip(*nearest, strict=True)
    cells = [thumbnail(dataset, photo, label_text(dataset, label)) for photo, label in pairs]
    words = tag("b", "The nearest training photos"), tag("span.lab-muted", ", by their features")
    return tag("div.lab-nearest", *words, gallery(dataset, cells)) if cells else Html()


def no_number_notice() -> Html:
    words = tag(
        "div",
        tag("b", "This is not a number."),
        " It has marks besides digits, a minus sign and a decimal point. The networks must still "
        "pick a digit, so their answers mean little.",
    )
    return tag("div.lab-note.warn.lab-unfamiliar", words, role="status")


def _faces(dataset: Dataset, nearest: Split) -> Html:
    cells = []
    for example, label in zip(*nearest, strict=True):
        name = label_text(dataset, label)
        face = look_of(dataset).face(dataset, example, f"A training example of {name}")
        cells.append(tag("figure", face, tag("figcaption", name, title=name)))
    return tag("div.nearest", tag("span", "Nearest in training"), *cells)


def _rows(dataset: Dataset, values: np.ndarray, nearest: Split) -> Html:
    """The row over its nearest, in the columns where it is furthest from them."""
    gaps = ((values - nearest.inputs[0].astype(np.float64)) * neighbours_of(dataset).axes) ** 2
    sizes = [part.sum() for _, part in by_column(dataset, gaps)]
    widest = np.argsort(np.negative(sizes), stable=True)[:COLUMNS_SHOWN]

    def line(heading: str, row: np.ndarray) -> Html:
        parts = list(by_column(dataset, row))
        cells = (tag("td", shown(*parts[place])) for place in widest)
        return tag("tr", tag("th", heading, title=heading), *cells)

    names = (dataset.columns[place].name for place in widest)
    head = tag("tr", tag("th", "Differs most in"), *(tag("th", n, title=n) for n in names))
    known = (
        line(f"Nearest: {label_text(dataset, c)}", row) for row, c in zip(*nearest, strict=True)
    )
    return tag("table", head, line("This row", values), *known)
