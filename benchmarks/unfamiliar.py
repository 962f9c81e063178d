"""How often inputs are marked as unfamiliar, and how long a verdict takes.

Needs the drawings, the letters, pictures/real and hand-signs.zip in MLP_LAB_DATA. The method was
chosen on the first, third, fifth ... line of the two drawings files, so these are the other lines.
"""

import gzip
import os
import tempfile
import timeit
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from mlp_core import load_model
from mlp_core.analysis.adversarial import movable
from mlp_core.analysis.familiarity import unfamiliar
from mlp_core.analysis.prediction import predict_file
from mlp_core.data.collection import Collection
from mlp_core.data.datasets import examples, is_available, load_split
from mlp_core.data.description import Dataset
from mlp_core.data.kinds.ink import SHAPE, prepare_drawing, read_drawings
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources.importing import read_path
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.paths import ASSETS
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from tests.doodles import smiley

CAPITALS = "AEFHKMNPRVWX"
DATA = Path(os.environ["MLP_LAB_DATA"])


def report(what: str, verdicts: list[bool] | np.ndarray) -> None:
    print(f"{what:58} {np.mean(verdicts):6.1%} of {len(verdicts):,}", flush=True)


def marked(path: Path, drawings: bool = False) -> list[tuple[str | None, bool]]:
    """As `mlp-lab predict` does it, which may split an input into digits first."""
    answers = predict_file([load_model("mnist/bn-5")], path, drawings)
    return [(a.truth, a.predictions[0].unfamiliar) for a in answers if not a.error]


def held_out(name: str, folder: Path) -> Path:
    lines = gzip.decompress((DATA / f"{name}.jsonl.gz").read_bytes()).splitlines()
    (folder / name).write_bytes(b"\n".join(lines[1::2]))
    return folder / name


def own_letters(path: Path) -> None:
    """A user's data set of three letters, by many writers."""
    images, names = map(np.array, zip(*(r() for _, r in read_drawings(MNIST, path)), strict=True))
    empty = Dataset(name="abc", title="abc", kind="ink", shape=SHAPE, classes=())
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
    collection = read_path(path, label, None, lambda *_: None).collection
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
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MLP_LAB_HOME"] = folder
        letters = held_out("letters", Path(folder))
        names, verdicts = zip(*marked(letters, True), strict=True)
        report(f"Capitals {CAPITALS}", list(compress(verdicts, (n in CAPITALS for n in names))))
        smileys = np.array([prepare_drawing(MNIST, smiley(seed)) for seed in range(200)])
        report("Smileys", unfamiliar(MNIST, smileys))
        report("Drawn digits", [v for _, v in marked(held_out("drawings", Path(folder)), True)])
        pictures = sorted((DATA / "pictures" / "real").glob("*__*"))
        report("Pictures of digits", [v for path in pictures for _, v in marked(path)])
        digits = load_split(MNIST, "test").inputs
        report("MNIST's test images", unfamiliar(MNIST, digits))
        if is_available(CIFAR10):
            report("CIFAR-10's", unfamiliar(CIFAR10, load_split(CIFAR10, "test").inputs[:2000]))
        own_letters(letters)
        own_photos_and_rows()
    for name, image in (("digit", digits[:1]), ("smiley", smileys[1:2])):
        times = timeit.repeat(partial(unfamiliar, MNIST, image), number=1, repeat=200)
        print(f"A verdict on a {name}: median {1000 * np.median(times):.2f} ms")


if __name__ == "__main__":
    main()
