"""Real tables, trained with no settings, beside scikit-learn's usual three on the same splits.

python -m benchmarks.own_tables [FOLDER] [--half tune|report] [--splits N]

FOLDER has a sources.tsv with each file's label. Each split goes through `mlp-lab data add` and
`mlp-lab train`. In the order of task and name, recipes are chosen on every other table ("tune").
They are reported on the rest, and on the penguins and red wines in the folder above.
"""

import argparse
import csv
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import get_scorer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.utils.class_weight import compute_sample_weight

from benchmarks.harness import DATA, command, new_home
from mlp_core.data.collection import Collection
from mlp_core.data.datasets import input_statistics, load_split
from mlp_core.data.description import Dataset, TaskName
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources.importing import read_data
from mlp_core.data.sources.tables import to_csv
from mlp_core.data.splits import deal
from mlp_core.runs.run import LOCAL

LEARNERS = ("MLP Lab", "linear", "MLP", "boosting")
ABOVE = {"../penguins.csv": "species", "../winequality-red.csv": "quality"}
COPIES = ("iris.arff",)  # of a table in the tuning half


def with_split(collection: Collection, seed: int) -> bytes:
    """The deal is seeded by the content, so shifting every cell gives another, just as fair."""
    given = np.empty_like(collection.given)
    for part, rows in enumerate(deal(replace(collection, stored=collection.stored + seed))):
        given[rows] = part
    return to_csv(replace(collection, given=given))


def peer_scores(dataset: Dataset, metric: str, seed: int) -> Iterator[float]:
    """They get the same standardised rows, and balanced classes where we have."""
    mean, deviation = input_statistics(dataset)
    (x, y), (test_x, test_y) = load_split(dataset, "train"), load_split(dataset, "test")
    peers = [LogisticRegression(max_iter=1000), MLPClassifier(), HistGradientBoostingClassifier()]
    if dataset.task == "regress":
        peers = [Ridge(), MLPRegressor(), HistGradientBoostingRegressor()]
        y, test_y = ((amounts - y.mean()) / y.std() for amounts in (y, test_y))
    weights = compute_sample_weight("balanced", y) if metric == "balanced_accuracy" else None
    for peer in peers:
        peer.set_params(random_state=seed).fit((x - mean) / deviation, y, sample_weight=weights)
        yield get_scorer(metric)(peer, (test_x - mean) / deviation, test_y)


def compare(name: str, collection: Collection, splits: int, home: Path) -> np.ndarray:
    """Each learner's mean test score."""
    scores, seconds, path = [], [], home / "table.csv"
    for seed in range(splits):
        path.write_bytes(with_split(collection, seed))
        command("data", "add", "table", path, "--task", collection.dataset.task)
        start = time.process_time()
        (run,) = command("train", "--dataset", "table", "--seed", seed, "--device", "cpu")
        seconds.append(time.process_time() - start)
        shelf = Shelf(LOCAL)
        scores.append([run["test_score"], *peer_scores(shelf.get("table"), run["metric"], seed)])
        shelf.remove("table")
    means = np.mean(scores, axis=0)
    took = f"{len(collection.labels):,} rows in {np.median(seconds):.1f} s of CPU"
    print(f"{name:26}{run['metric']:19}{columns(means)}  {took}", flush=True)
    return means


def columns(scores: np.ndarray) -> str:
    return "".join(f"{score:10.3f}" for score in scores)


def sources_in(folder: Path, half: str | None) -> list[dict[str, str]]:
    lines = (folder / "sources.tsv").read_text(encoding="utf-8").splitlines()
    listed = sorted(csv.DictReader(lines, delimiter="\t"), key=lambda s: (s["task"], s["file"]))
    above = [{"file": file, "label": label, "task": "classify"} for file, label in ABOVE.items()]
    report = [source for source in above + listed[1::2] if source["file"] not in COPIES]
    return listed[::2] * (half != "report") + report * (half != "tune")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DATA / "tables/real")
    parser.add_argument("--half", choices=("tune", "report"))
    parser.add_argument("--splits", type=int, default=5)
    args = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    by_task = defaultdict(list)
    print(" " * 45 + "".join(f"{learner:>10}" for learner in LEARNERS))
    with new_home() as home:
        for source in sources_in(args.folder, args.half):
            path, task = args.folder / source["file"], cast(TaskName, source["task"])
            collection = read_data(path, source["label"], task).collection
            if not collection.dataset.is_pictures:
                means = compare(path.name, collection, args.splits, home)
                by_task[collection.dataset.task].append(means)
    for task, tables in by_task.items():
        print(f"{f'{task}: mean of {len(tables)} tables':45}{columns(np.mean(tables, axis=0))}")


if __name__ == "__main__":
    main()
