"""How examples are dealt into training, validation and test."""

import numpy as np
import pytest

from mlp_core.data import splits
from mlp_core.data.collection import FREE, Collection
from mlp_core.data.description import Column, Dataset
from mlp_core.data.near_copies import first_of_group
from mlp_core.data.shelf import Shelf
from tests.helpers import symbols


def amounts(count):
    rng = np.random.default_rng(0)
    stored = rng.normal(size=(count, 2))
    form = {"shape": (2,), "columns": (Column("a"), Column("b")), "label_unit": "kg"}
    dataset = Dataset(name="t", title="t", kind="table", classes=(), task="regress", **form)
    return Collection(dataset, stored, 1e9 + np.exp(stored[:, 0]), np.full(count, FREE))


def test_a_regression_keeps_its_amounts_and_every_part_spans_them():
    collection, shelf = amounts(400), Shelf("someone")
    dataset = shelf.put(collection)
    assert (dataset.sizes, dataset.out_size, shelf.get("t")) == ((280, 60, 60), 1, dataset)
    labels = np.split(shelf.dealt(dataset).labels, np.cumsum(dataset.sizes[:2]))
    assert sorted(np.concatenate(labels)) == sorted(collection.labels)
    assert [(part < np.median(collection.labels)).mean() for part in labels] == [0.5] * 3


@pytest.mark.parametrize("count", [1, 2, 13, 14, 19, 20, 39])
def test_a_regression_needs_fourteen_rows(count):
    assert bool(splits.problems(Shelf("someone").put(amounts(count)))) == (count < 14)


@pytest.mark.parametrize("others", [0, 2])
def test_with_one_filled_class_nothing_trains(others):
    collection = symbols("a", each=20).with_class("b")
    for picture in symbols("b", seed=3).stored[:others]:
        collection = collection.with_examples("b", [picture])
    assert splits.problems(Shelf("someone").put(collection.described(name="t")))


@pytest.mark.parametrize("columns", [2, 5, 40])
def test_near_copies_are_found_and_dense_rows_are_never_chained(columns):
    rng = np.random.default_rng(columns)
    things, order = rng.normal(size=(300, columns)), rng.permutation(900)
    copies = (things.repeat(3, axis=0) + rng.normal(0, 0.002, (900, columns)))[order]
    found = first_of_group(copies)[np.argsort(order)].reshape(300, 3)
    assert (np.ptp(found, axis=1) == 0).mean() > 0.97
    assert len(np.unique(found)) > 200
    assert len(np.unique(first_of_group(rng.normal(size=(5000, columns))))) == 5000
