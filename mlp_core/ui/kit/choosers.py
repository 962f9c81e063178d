"""Choose a data set, a model or several. What is gone is said to be gone, and never replaced."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from mlp_core.data.catalog import DATASETS, DatasetName
from mlp_core.errors import LabError
from mlp_core.models.architecture import Architecture
from mlp_core.ui.kit import address, controls, library
from mlp_core.ui.kit.errors import explained
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.markup import warn

GONE = "It was deleted, or it belongs to another browser or data set."


def choose_dataset(keep: Sequence[str] = ()) -> DatasetName:
    """The data set, which stays chosen from page to page. The choices in `keep` go along."""
    labels = {n: f"{d.title} {'digits' if n == 'mnist' else 'photos'}" for n, d in DATASETS.items()}
    if address.get("dataset") not in (None, *labels):
        warn("The link names a data set that is not here. This is MNIST.")
        address.put(dataset=None)

    def write(name: str) -> None:
        address.put(dataset=name, **{kept: address.get(kept) for kept in keep})

    first = cast(DatasetName, address.FIRST_DATASET)
    return controls.segments(
        "Data set", "dataset", labels, first, write=write, label_visibility="collapsed"
    )


def choose_model(
    label: str,
    dataset: DatasetName,
    name: str = "model",
    default: str = "bn-5",
    suits: Callable[[Architecture], bool] = lambda architecture: True,
    **more: Any,
) -> Choice:
    """One of the shipped models or the visitor's own."""
    options = library.shipped(dataset) + library.own(dataset, [address.get(name) or ""])
    return choose_among(label, name, [c for c in options if _suits(c, suits)], default, **more)


def choose_among(label: str, name: str, options: list[Choice], default: str, **more: Any) -> Choice:
    choices, asked = {choice.id: choice for choice in options}, address.get(name) or default
    labels = {choice.id: choice.label for choice in options}
    controls.dropdown(label, name, labels, asked if asked in choices else None, width=380, **more)
    if asked not in choices:
        raise LabError(f"The model that was chosen is not here. {GONE} Choose another.")
    return choices[asked]


def choose_models(
    label: str, name: str, options: list[Choice], default: list[Choice], limit: int
) -> list[Choice]:
    choices, asked = {choice.id: choice for choice in options}, address.get_list(name)
    asked = [choice.id for choice in default] if asked is None else asked[:limit]
    present = [model_id for model_id in asked if model_id in choices]
    if options:
        labels = {choice.id: choice.label for choice in options}
        look = {"placeholder": label, "label_visibility": "collapsed"}
        controls.several(label, name, labels, present, max_selections=limit, **look)
    if present != asked:
        warn(f"A model that was chosen is not here. {GONE}")
    sound = []
    for model_id in present:
        with explained():  # a damaged run says so, and the others go on
            _ = choices[model_id].model
            sound.append(choices[model_id])
    return sound


def _suits(choice: Choice, suits: Callable[[Architecture], bool]) -> bool:
    try:
        return suits(choice.architecture)
    except LabError:
        return True  # a damaged upload stays in the list, and says so when it is chosen
