"""What a lecturer gives the class: copies, in a workspace that everybody reads.

A test split that is kept back is in no data set at all, so no page or export can come by it.
"""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np

from mlp_core.caching import remembered
from mlp_core.data.collection import Collection
from mlp_core.data.description import MAX_LABEL_LENGTH, Dataset, Split
from mlp_core.data.kinds import kind_of
from mlp_core.data.shelf import Shelf, split_up
from mlp_core.data.splits import TRAIN, VALIDATION, deal, problems
from mlp_core.errors import LabError
from mlp_core.models.files import from_bytes, to_safetensors
from mlp_core.models.model import Model
from mlp_core.paths import home, write_atomically
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.run import CLASS, Run
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace

SUFFIX = " (class)"  # tells the copy from its original, and from a student's own


def shared_name(dataset: Dataset) -> str:
    return dataset.name[: MAX_LABEL_LENGTH - len(SUFFIX)].strip() + SUFFIX


def share_dataset(store: Store, dataset: Dataset, keep_test_back: bool) -> Dataset:
    """Without the test split, the copy takes one for practice out of its training examples."""
    whole = copy = Shelf(dataset.owner).collection(dataset)
    train, validation, test = deal(whole)
    if keep_test_back:
        copy = _held_for_validation(whole, validation).without(test)
        learned = set(copy.labels[deal(copy)[TRAIN]])
        if dataset.classes and (lost := sorted(set(whole.labels[train]) - learned)):
            raise LabError(
                f"Too little of {dataset.classes[lost[0]]} would be left to train on. Add more, "
                "or share the test split too."
            )
    described, shared = split_up(copy)[0], OwnData(Workspace(store, CLASS))
    if trouble := problems(described):
        raise LabError(f"The class could not train on it. {trouble[0]}")
    for other in shared.shelf.datasets():
        if other.name == shared_name(dataset) or other.fingerprint == described.fingerprint:
            raise LabError(f"It is shared already, as {other.name}. Withdraw that first.")
    _withheld_file(described).unlink(missing_ok=True)  # of an attempt that was refused
    if keep_test_back:
        np.savez(content := io.BytesIO(), stored=whole.stored[test], labels=whole.labels[test])
        _withheld_file(described).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_withheld_file(described), content.getbuffer())
    return shared.add(shared_name(dataset), copy)


def withdraw_dataset(store: Store, dataset: Dataset) -> None:
    OwnData(Workspace(store, CLASS)).remove(dataset.name)
    _withheld_file(dataset).unlink(missing_ok=True)


def share_model(store: Store, name: str, model: Model) -> Run:
    """By way of its file, which does not lead to the lecturer's own examples."""
    return Workspace(store, CLASS).add_model(name, from_bytes(to_safetensors(model)))


def keeps_test_back(dataset: Dataset) -> bool:
    return _withheld_file(dataset).is_file()


def withheld_split(dataset: Dataset) -> Split:
    """For measuring hand-ins, whose scores only the lecturer sees."""
    return _encoded(dataset, _withheld_file(dataset).stat().st_mtime_ns)


@remembered
def _encoded(dataset: Dataset, modified: int) -> Split:
    """`modified` is for the cache. Photos' features are too slow to find for each hand-in."""
    with np.load(_withheld_file(dataset), allow_pickle=False) as file:
        return Split(kind_of(dataset).encode(dataset, file["stored"]), file["labels"])


def _held_for_validation(collection: Collection, rows: np.ndarray) -> Collection:
    given = collection.given.copy()
    given[rows] = VALIDATION
    return replace(collection, given=given)


def _withheld_file(dataset: Dataset) -> Path:
    return home() / "class" / "withheld" / f"{dataset.fingerprint}.npz"
