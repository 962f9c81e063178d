"""bn-5's default recipe on tables, beside scikit-learn, and how long a table takes to import.

python -m benchmarks.own_tables [FOLDER]

FOLDER holds penguins.csv, penguins_raw.csv and winequality-red.csv. Each seed deals the rows anew,
and both learners get the same standardised training rows and the same test rows.
"""

import os
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from mlp_core.data.collection import MAX_EXAMPLES, Collection
from mlp_core.data.datasets import input_statistics, load_split
from mlp_core.data.description import Dataset
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources import tables
from mlp_core.data.splits import deal
from mlp_core.training.presets import make_recipe
from mlp_core.training.trainer import Trainer

LABELS = {
    "penguins.csv": "species",
    "penguins_raw.csv": "Species",
    "winequality-red.csv": "quality",
}
SEEDS = range(10)

Times = list[tuple[float, float]]  # wall and CPU seconds


@contextmanager
def timed(times: Times) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    times.append((time.perf_counter() - wall, time.process_time() - cpu))


def seconds(times: Times) -> str:
    return "{:.2f} s ({:.2f} s of CPU)".format(*np.median(times, axis=0))


def dealt(collection: Collection, seed: int) -> Dataset:
    """The deal is seeded by the content, so shifting every cell gives another, just as fair."""
    given = np.empty_like(collection.given)
    for part, rows in enumerate(deal(replace(collection, stored=collection.stored + seed))):
        given[rows] = part
    return Shelf("benchmark").put(replace(collection, given=given).described(name="table"))


def compare(path: Path) -> None:
    collection = tables.read_path(path, LABELS[path.name]).collection
    ours, theirs, our_times, their_times = [], [], Times(), Times()
    for seed in SEEDS:
        dataset = dealt(collection, seed)
        train, test = load_split(dataset, "train"), load_split(dataset, "test")
        with timed(our_times):
            trainer = Trainer(make_recipe(dataset, "bn-5", seed=seed, device="cpu"))
            list(trainer.run())
        assert trainer.best is not None
        ours.append(np.mean(trainer.best.predict_proba(test.inputs).argmax(axis=1) == test.labels))
        mean, deviation = input_statistics(dataset)
        with timed(their_times), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            peer = MLPClassifier(random_state=seed)
            peer.fit((train.inputs - mean) / deviation, train.labels)
        theirs.append(peer.score((test.inputs - mean) / deviation, test.labels))
    lead = 100 * (np.array(ours) - theirs)
    print(
        f"{path.name}: bn-5 {np.mean(ours):.1%} in {seconds(our_times)}, scikit-learn "
        f"{np.mean(theirs):.1%} in {seconds(their_times)}; difference {lead.mean():+.1f} points, "
        f"standard error {lead.std(ddof=1) / len(lead) ** 0.5:.1f}"
    )


def write_large(path: Path) -> None:
    """An identifier, eight numbers, two categories and a label."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(50, 20, (8, MAX_EXAMPLES)).round(2).astype(str)
    words = rng.choice(["red", "green", "blue", "grey"], (3, MAX_EXAMPLES))
    rows = zip(map(str, range(MAX_EXAMPLES)), *numbers, *words, strict=True)
    lines = ["id,a,b,c,d,e,f,g,h,i,j,label", *map(",".join, rows)]
    path.write_text("\n".join(lines), encoding="utf-8")


def time_import(path: Path, label: str) -> None:
    times = Times()
    for _ in range(3):
        with timed(times):
            collection = tables.read_path(path, label).collection
            Shelf("benchmark").put(collection.described(name="imported"))
    size = f"{len(collection.labels):,} rows, {path.stat().st_size / 2**20:.2f} MB"
    print(f"Import of {size}: {seconds(times)}")


def main() -> None:
    folder = Path(sys.argv[1] if sys.argv[1:] else "../shared/data/tables")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["MLP_LAB_HOME"] = home
        for name in LABELS:
            compare(folder / name)
        time_import(tables.EXAMPLE, tables.EXAMPLE_LABEL)
        write_large(large := Path(home) / "large.csv")
        time_import(large, "label")


if __name__ == "__main__":
    main()
