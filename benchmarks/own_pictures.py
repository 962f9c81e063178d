"""Pictures of one's own: accuracy and training time beside scikit-learn, and importing.

python -m benchmarks.own_pictures [capitals] [signs] [importing] [fashion] [--fashion-from FOLDER]

Every accuracy is on examples that took no part in training or in choosing. scikit-learn's
MLPClassifier has its defaults, and learns from the training and the validation examples.
"""

import argparse
import gzip
import io
import json
import os
import subprocess
import tempfile
import time
import warnings
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import psutil
from PIL import Image, ImageOps
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from mlp_core.data.collection import Collection
from mlp_core.data.datasets import load_split
from mlp_core.data.description import Dataset, Split
from mlp_core.data.kinds.ink.drawings import drawing_lines, parse_drawing
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources.images import read_path
from mlp_core.training.presets import make_recipe
from mlp_core.training.trainer import Trainer
from tests.helpers import COMMAND, ROOT
from tests.picture_sets import zipped
from tests.pictures import ink, saved

T = TypeVar("T")

DATA = Path(os.environ.get("MLP_LAB_DATA") or ROOT.parent / "shared/data")
FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist
DRAWS, CLASSES, EACH = 30, 5, 10  # the recipe was chosen on draws with seeds from 1000 up
PICTURES = 2000


class Result(NamedTuple):
    accuracy: float
    seconds: float
    cpu_seconds: float


def timed(work: Callable[[], T]) -> tuple[T, float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    return work(), time.perf_counter() - wall, time.process_time() - cpu


def ours(dataset: Dataset, unseen: Split, seed: int) -> Result:
    def train() -> Trainer:
        trainer = Trainer(make_recipe(dataset, "bn-5", seed=seed, device="cpu"))
        list(trainer.run())
        return trainer

    trainer, *seconds = timed(train)
    assert trainer.best
    return Result(trainer.best.accuracy(*unseen), *seconds)


def theirs(dataset: Dataset, unseen: Split, seed: int) -> Result:
    known = load_split(dataset, "train"), load_split(dataset, "validation")
    inputs, labels = map(np.concatenate, zip(*known, strict=True))

    def rows(pixels: np.ndarray) -> np.ndarray:
        return pixels.reshape(len(pixels), -1).astype(np.float32) / 255

    model, *seconds = timed(lambda: MLPClassifier(random_state=seed).fit(rows(inputs), labels))
    return Result(model.score(rows(unseen.inputs), unseen.labels), *seconds)


def compare(title: str, trials: list[tuple[Dataset, Split]], theirs_too: int) -> None:
    for name, run, some in ("bn-5", ours, trials), ("scikit-learn", theirs, trials[:theirs_too]):
        results = np.array([run(*trial, seed) for seed, trial in enumerate(some)])
        (accuracy, wall, cpu), low = results.mean(axis=0), results[:, 0].min()
        print(
            f"{title}, {name}: {accuracy:.1%}, mean of {len(some)}, the worst {low:.1%}; "
            f"training {wall:.1f} s ({cpu:.1f} s of CPU)",
            flush=True,
        )


def imported(path: Path) -> Collection:
    return read_path(path, None, lambda *_: None).collection


def capitals(folder: Path) -> None:
    letters, trials = imported(DATA / "letters.jsonl.gz"), []
    for seed in range(DRAWS):
        rng = np.random.default_rng(seed)
        chosen = rng.choice(letters.dataset.out_size, CLASSES, replace=False)
        rows = [rng.permutation(np.flatnonzero(letters.labels == label)) for label in chosen]
        drawn = Collection.empty(letters.dataset).described(classes=(), name=f"draw {seed}")
        for label, own in zip(chosen, rows, strict=True):
            drawn = drawn.with_examples(letters.dataset.classes[label], letters.stored[own[:EACH]])
        rest = [own[EACH:] for own in rows]
        labels = np.repeat(np.arange(CLASSES), [len(own) for own in rest])
        unseen = Split(letters.stored[np.concatenate(rest)], labels)
        trials.append((Shelf("local").put(drawn), unseen))
    compare("Five capitals, ten drawings each", trials, DRAWS)


def signs(folder: Path) -> None:
    dataset, wall, cpu = timed(lambda: Shelf("local").put(imported(DATA / "hand-signs.zip")))
    print(f"Hand signs, imported as {dataset.kind}: {wall:.1f} s ({cpu:.1f} s of CPU)")
    compare("Hand signs", [(dataset, load_split(dataset, "test"))] * 3, 1)


def importing(folder: Path) -> None:
    drawings = [parse_drawing(line) for _, line in drawing_lines(DATA / "letters.jsonl.gz")]
    some = drawings[:: len(drawings) // PICTURES][:PICTURES]
    pages = [(label, ImageOps.invert(ink(strokes, pen=12))) for strokes, label in some]
    sets = {
        f"writing, {side} px {kind}": {
            f"{label}/{n}.{kind}": saved(page.resize((side, side)), kind)
            for n, (label, page) in enumerate(pages)
        }
        for side, kind in ((28, "PNG"), (64, "PNG"), (100, "JPEG"))
    }
    with zipfile.ZipFile(DATA / "hand-signs.zip") as archive:
        photos = {name: archive.read(name) for name in archive.namelist() if name.endswith("JPG")}
    small = [name for name, file in photos.items() if Image.open(io.BytesIO(file)).width == 100]
    sets["photos, 100 px JPEG"] = {name: photos[name] for name in small[:PICTURES]}
    for title, files in sets.items():
        (folder / "set.zip").write_bytes(zipped(files))
        dataset, wall, cpu = timed(lambda: Shelf("local").put(imported(folder / "set.zip")))
        count = sum(dataset.sizes)
        print(f"{count:,} of {title}, as {dataset.kind}: {wall:.1f} s ({cpu:.1f} s of CPU)")


def fashion(folder: Path, source: Path) -> None:
    def read(name: str, header: int) -> np.ndarray:
        content = gzip.decompress((source / f"{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    if not source.is_dir():
        print(f"Fashion-MNIST is not in {source}. Install it, or give --fashion-from.")
        return
    arrays = {}
    for part, stem in ("train", "train"), ("test", "t10k"):
        arrays[f"x_{part}"] = read(f"{stem}-images-idx3", 16).reshape(-1, 28, 28)
        arrays[f"y_{part}"] = read(f"{stem}-labels-idx1", 8)
    np.savez(folder / "fashion.npz", allow_pickle=False, **arrays)
    added, cost = command("data", "add", "fashion", str(folder / "fashion.npz"))
    print(f"Fashion-MNIST, {sum(added['counts'].values()):,} imported: {cost}", flush=True)
    run, cost = command("train", "--dataset", "fashion", "--device", "cpu")
    print(f"Fashion-MNIST, bn-5: {run['test_accuracy']:.1%}; {cost}")


def command(*words: str) -> tuple[dict, str]:
    """What `mlp-lab` printed, and what it took."""
    start, peak, cpu = time.perf_counter(), 0, 0.0
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([*COMMAND, *words, "--json"], cwd=ROOT, **pipes)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.005)
    cost = f"{time.perf_counter() - start:.1f} s ({cpu:.1f} s of CPU), {peak / 1e6:,.0f} MB at most"
    return json.loads(process.stdout.read()), cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--fashion-from", type=Path, default=FASHION)
    args = parser.parse_args()
    parts = {"capitals": capitals, "signs": signs, "importing": importing}
    parts["fashion"] = lambda folder: fashion(folder, args.fashion_from)
    warnings.simplefilter("ignore", ConvergenceWarning)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["MLP_LAB_HOME"] = folder
        for name in args.parts or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
