"""The data sets that a visitor can choose: shipped, shared, their own, and those of their runs."""

from collections.abc import Sequence
from contextlib import suppress

from mlp_core.data.datasets import BUILT_IN, is_available
from mlp_core.data.description import Dataset
from mlp_core.data.sources.shipped import CAPTIONS, SHIPPED
from mlp_core.errors import LabError
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.store import StoreError
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.widgets import address, controls


def own_data() -> OwnData:
    return OwnData(workspace())


def known() -> dict[str, Dataset]:
    """By their id in the address: the name or, for an earlier version, NAME@FINGERPRINT."""
    found = SHIPPED | {dataset.name: dataset for dataset in workspace().datasets_and_shared()}
    if (asked := address.get("dataset")) in BUILT_IN:  # points, once a link names them
        found.setdefault(asked, BUILT_IN[asked])
    with suppress(StoreError):  # the Train and Runs pages say why
        for dataset in dict.fromkeys(
            run.dataset.on_pixels for run in workspace().runs_and_shared()
        ):
            if found.setdefault(dataset.name, BUILT_IN.get(dataset.name, dataset)) != dataset:
                found[f"{dataset.name}@{dataset.fingerprint[:8]}"] = dataset
    return found


def id_of(dataset: Dataset, exact: bool = True) -> str:
    """Unless `exact`, the current version stands in for an earlier one that it suits."""
    dataset = dataset.on_pixels
    suited = (i for i, d in known().items() if d == dataset or (not exact and is_akin(d, dataset)))
    return next(suited, dataset.name)


def is_akin(first: Dataset, second: Dataset) -> bool:
    """Versions of one data set, whose models can be given the same input."""
    if first.cloud or second.cloud:  # other points are another task, not an edit
        return first == second
    first, second = first.on_pixels, second.on_pixels
    return (first.name, first.task) == (second.name, second.task) and first.reads_like(second)


def choose_dataset(keep: Sequence[str] = (), exact: bool = False) -> Dataset:
    """The data set, which stays chosen from page to page. The choices in `keep` go along.

    With `exact` every version is listed, and otherwise only those that the current does not suit.
    """
    everything, asked = known(), address.get("dataset") or address.FIRST_DATASET
    labels = {
        key: _label(key, dataset)
        for key, dataset in everything.items()
        if exact or key in (asked, dataset.name) or not is_akin(dataset, everything[dataset.name])
    }

    def write(key: str) -> None:
        address.put(dataset=key, **{kept: address.get(kept) for kept in keep})

    look = {"write": write, "label_visibility": "collapsed"}
    if labels.keys() == SHIPPED.keys() and asked in labels:
        controls.segments("Data set", "dataset", labels, asked, **look)
    else:
        controls.dropdown(
            "Data set", "dataset", labels, asked if asked in labels else None, width=280, **look
        )
    if asked not in labels:
        raise LabError(
            "The data set that was chosen is not here. It was deleted, or it belongs to another "
            "browser. Choose another."
        )
    return everything[asked]


def _label(key: str, dataset: Dataset) -> str:
    if dataset in CAPTIONS:
        return CAPTIONS[dataset]
    version = f"version {dataset.fingerprint[:4]}" * (key != dataset.name)
    if version and dataset.cloud:
        classes = f"{dataset.out_size} classes, " * bool(dataset.classes)
        version = f"{sum(dataset.sizes):,} points, {classes}{version}"
    marks = ", ".join(filter(None, [version, "models only" * (not is_available(dataset))]))
    return f"{dataset.title} ({marks})" if marks else dataset.title
