"""A small data set of each kind."""

import numpy as np

from mlp_core.data.collection import Collection
from mlp_core.data.description import Column, Dataset
from mlp_core.data.sources import clouds, tables
from mlp_core.data.sources.importing import read_data
from mlp_core.data.splits import FREE
from mlp_core.runs.own_data import OwnData
from tests.helpers import symbols

# It would end a string, a comment or a docstring, and then run.
NASTY = "'\"\"\"'''\\ {{ 7*7 }} {% x %} = [] é字 \u2028); raise SystemExit #"


def _table():
    collection = read_data(tables.EXAMPLE, "species").collection
    return collection.with_class_renamed(collection.dataset.classes[0], NASTY)


def _rows(label, offset=0.0, **form):
    """Two columns around `offset`, and a label that follows from them."""
    x, columns = np.random.default_rng(0).normal(size=(300, 2)), (Column("a"), Column("b"))
    dataset = Dataset(name="", title="", kind="table", shape=(2,), columns=columns, **form)
    return Collection(dataset, x + offset, label(*x.T), np.full(len(x), FREE))


AMOUNTS = {"classes": (), "task": "regress", "label_unit": "g"}
COLLECTIONS = {
    "amounts": lambda: _rows(lambda a, b: 4000 + 500 * a + 200 * b * b, **AMOUNTS),
    "large": lambda: _rows(lambda a, b: 1e9 + a + b, 1.7e9, **AMOUNTS),
    "skewed": lambda: _rows(lambda a, b: (a + b > 1.8).astype(int), classes=("usual", "rare")),
    "ink": lambda: symbols(("a", "b", NASTY), each=20),
    "digits": lambda: symbols("0123456789", each=7).described(synthetic_digits=True),
    "grey": lambda: symbols(each=20).described(centred=False),
    "photo": lambda: symbols(each=20, kind="photo"),
    "mirrored": lambda: symbols(each=20, kind="photo").described(mirror=True),
    "table": _table,
}
POINTS = {"shape": "circle", "count": 200, "features": ["x2", "y2", "xy", "sinx", "siny"]}


def small_set(workspace, name):
    if name == "features":  # it needs the fixture `extractor`
        photos = symbols(each=7, kind="photo")
        return OwnData(workspace).add(f"{name} {NASTY[:9]}", photos).with_inputs("features")
    if name == "points":
        return clouds.dataset_of(clouds.parse_cloud(POINTS))
    return OwnData(workspace).add(f"{name} {NASTY[:9]}", COLLECTIONS[name]())
