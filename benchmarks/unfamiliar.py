"""How often inputs are marked as unfamiliar, and how long a verdict takes.

Needs the drawings, the letters, pictures/real and hand-signs.zip in MLP_LAB_DATA. The sources are
those that `pen_data.py` holds out. Writing takes the way of `mlp-lab predict`, which may split it.
"""

import timeit
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import ImageOps

from benchmarks.harness import DATA, new_home
from benchmarks.pen_data import Drawing, answers, part_of
from mlp_core import load_model
from mlp_core.analysis.adversarial import movable
from mlp_core.analysis.familiarity import unfamiliar
from mlp_core.analysis.prediction import predict_file
from mlp_core.data.collection import Collection
from mlp_core.data.datasets import examples, is_available, load_split
from mlp_core.data.description import Dataset
from mlp_core.data.kinds.ink import SHAPE, prepare_drawing
from mlp_core.data.kinds.ink.strokes import Stroke
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources.importing import read_data
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.paths import ASSETS
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from tests.doodles import smiley
from tests.pictures import ink

CAPITALS = "AEFHKMNPRVWX"
MODEL = load_model("mnist/bn-5")
SMILEYS = 200


def report(what: str, verdicts: list[bool] | np.ndarray) -> None:
    print(f"{what:58} {np.mean(verdicts):6.1%} of {len(verdicts):,}", flush=True)


def marked(drawings: Iterable[Sequence[Stroke]]) -> list[bool]:
    return [own[0].unfamiliar for own in answers([MODEL], drawings) if own]


def marked_picture(path: Path) -> list[bool]:
    return [p.unfamiliar for answer in predict_file([MODEL], path) for p in answer.predictions]


def own_letters(letters: list[Drawing]) -> None:
    """A user's data set of three letters, by many writers. Only digits are ever split."""
    empty = Dataset(name="abc", title="abc", kind="ink", shape=SHAPE, classes=())
    images = np.array([prepare_drawing(empty, strokes) for strokes, _ in letters])
    names = np.array([name for _, name in letters])
    for each in (5, 20, 100):
        collection, new = Collection.empty(empty), []
        for name in "ABC":
            collection = collection.with_examples(name, list(images[names == name][:each]))
            new += list(images[names == name][each:])
        dataset = Shelf("benchmark").put(collection)
        report(f"Own set, {each} each of A B C: new ones", unfamiliar(dataset, np.array(new)))
        others = images[np.isin(names, list("KMNSTVWXYZ"))]
        report("    K M N S T V W X Y Z", unfamiliar(dataset, others))


def imported(name: str, path: Path, label: str | None = None) -> tuple[Dataset, np.ndarray]:
    collection = read_data(path, label).collection
    dataset = OwnData(Workspace(Store())).add(name, collection)
    return dataset, load_split(dataset, "test").inputs


def own_photos_and_rows() -> None:
    hands, photos = imported("hands", DATA / "hand-signs.zip")
    report("Own photos of hand signs: test photos", unfamiliar(hands, photos))
    report("    CIFAR-10's photos", unfamiliar(hands, examples(CIFAR10).inputs[:500]))
    penguins, rows = imported("penguins", ASSETS / "penguins.csv", "species")
    report("Own table of penguins: test rows", unfamiliar(penguins, rows))
    doubled = np.vstack([rows * (1 + one) for one in np.eye(penguins.in_size)[movable(penguins)]])
    report("    with one number doubled", unfamiliar(penguins, doubled))


def main() -> None:
    with new_home() as home:
        letters = part_of(DATA / "letters.jsonl.gz")
        report(f"Capitals {CAPITALS}", marked(s for s, name in letters if name in CAPITALS))
        report("Smileys", marked(map(smiley, range(SMILEYS))))
        verdicts, file = [], home / "smiley.png"
        for seed in range(SMILEYS):
            ImageOps.invert(ink(smiley(seed), pen=8)).save(file)
            verdicts += marked_picture(file)
        report("Pictures of smileys", verdicts)
        report("Drawn digits", marked(s for s, _ in part_of(DATA / "drawings.jsonl.gz")))
        pictures = sorted((DATA / "pictures" / "real").glob("*__*"))
        report("Pictures of digits", [v for path in pictures for v in marked_picture(path)])
        digits = load_split(MNIST, "test").inputs
        report("MNIST's test images", unfamiliar(MNIST, digits))
        if is_available(CIFAR10):
            report("CIFAR-10's", unfamiliar(CIFAR10, load_split(CIFAR10, "test").inputs[:2000]))
        own_letters(letters)
        own_photos_and_rows()
    for name, image in (("digit", digits[:1]), ("smiley", prepare_drawing(MNIST, smiley(1))[None])):
        times = timeit.repeat(partial(unfamiliar, MNIST, image), number=1, repeat=200)
        print(f"A verdict on a {name}: median {1000 * np.median(times):.2f} ms")


if __name__ == "__main__":
    main()
