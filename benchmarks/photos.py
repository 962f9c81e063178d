"""Twenty photos a class and no settings, beside MobileNetV3-small with logistic regression.

python -m benchmarks.photos [--draws N] [--half tune|report] [--pixels] [--all-signs]

Each draw goes through `mlp-lab data add`, `train` and `predict` on a folder of other photos. The
peer learns from the same 14 training photos a class. The features and the recipe were chosen on
flowers and hand signs ("tune"). Cats and dogs, and rock, paper, scissors had no part in it.
"""

import argparse
import time
import zipfile
from collections import defaultdict
from pathlib import Path, PurePosixPath

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import mobilenet
from benchmarks.harness import DATA, command, new_home
from mlp_core.data.datasets import stored_photos
from mlp_core.data.kinds.photo import keep
from mlp_core.data.pictures import SUFFIXES, decode
from mlp_core.data.shelf import Shelf
from mlp_core.runs.run import LOCAL

SETS = {  # each with its half, and whether it shows everyday objects
    "photos/flowers.zip": ("tune", True),
    "hand-signs.zip": ("tune", False),
    "photos/cats-dogs.zip": ("report", True),
    "photos/rps.zip": ("report", False),
}
EACH, ASKED, STRANGERS = 20, 180, 10  # photos: to a class; in all, to test; of each other set

Photos = dict[str, list[bytes]]  # by class


def read(name: str) -> Photos:
    photos = defaultdict(list)
    with zipfile.ZipFile(DATA / name) as archive:
        for path in map(PurePosixPath, sorted(archive.namelist())):
            if path.suffix.lower() in SUFFIXES and path.parent.name:
                photos[path.parent.name].append(archive.read(str(path)))
    return photos


def written(folder: Path, photos: Photos) -> list[Path]:
    for label, files in photos.items():
        (folder / label).mkdir(parents=True)
        for number, content in enumerate(files):
            (folder / label / f"{number}.jpg").write_bytes(content)
    return sorted(folder.glob("*/*"))


def peer_accuracy(given: list[Path], asked: list[Path]) -> float:
    def described(files: list[Path]) -> tuple[np.ndarray, list[str]]:
        features = [mobilenet.features(decode(file.read_bytes())) for file in files]
        return np.array(features), [file.parent.name for file in files]

    dataset = Shelf(LOCAL).get("photos")
    trained_on = {photo.tobytes() for photo in stored_photos(dataset, "train")}
    same = [f for f in given if keep(dataset, decode(f.read_bytes())).tobytes() in trained_on]
    peer = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    return float(peer.fit(*described(same)).score(*described(asked)))


def one_draw(photos: Photos, others: list[Photos], seed: int, pixels: bool) -> dict[str, float]:
    rng, end = np.random.default_rng(seed), EACH + ASKED // len(photos)
    mixed = {c: [files[i] for i in rng.permutation(len(files))] for c, files in photos.items()}
    pools = ([file for files in other.values() for file in files] for other in others)
    strange = [pool[i] for pool in pools for i in rng.choice(len(pool), STRANGERS, replace=False)]
    with new_home() as home:
        given = written(home / "given", {c: files[:EACH] for c, files in mixed.items()})
        asked = written(home / "asked", {c: files[EACH:end] for c, files in mixed.items()})
        written(home / "strange", {"other": strange})
        command("data", "add", "photos", home / "given")
        command("train", "--dataset", "photos")  # computes the features
        start = time.process_time()
        (run,) = command("train", "--dataset", "photos")
        found = {"CPU seconds": time.process_time() - start}
        runs = {"MLP Lab": run}
        if pixels:
            (runs["pixels"],) = command("train", "--dataset", "photos", "--model", "bn-5")
        for name, each in runs.items():
            answers = command("predict", "--model", each["run"], home / "asked")
            found[name] = np.mean([a["text"] == Path(a["input"]).parent.name for a in answers])
            found.setdefault("false alarms", np.mean([a["unfamiliar"] for a in answers]))
        answers = command("predict", "--model", run["run"], home / "strange")
        found["strangers marked"] = np.mean([answer["unfamiliar"] for answer in answers])
        return found | {"MobileNet": peer_accuracy(given, asked)}


def all_signs() -> None:
    with new_home():
        command("data", "add", "signs", DATA / "hand-signs.zip")
        start = time.process_time()
        (run,) = command("train", "--dataset", "signs")
        took = f"{time.process_time() - start:.0f} s of CPU, {run['train_seconds']:.1f} s training"
        print(f"All hand signs: {run['test_score']:.1%} in the test, {took}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--half", choices=("tune", "report"))
    parser.add_argument("--pixels", action="store_true", help="train bn-5 on pixels too")
    parser.add_argument("--all-signs", action="store_true", help="only all 2,062 hand signs")
    args = parser.parse_args()
    if args.all_signs:
        return all_signs()
    sets, errors = {name: read(name) for name in SETS}, defaultdict(list)
    for name, (half, is_everyday) in SETS.items():
        if args.half not in (None, half):
            continue
        others = [sets[other] for other in SETS if other != name]
        draws = [one_draw(sets[name], others, seed, args.pixels) for seed in range(args.draws)]
        means = {key: np.mean([draw[key] for draw in draws]) for key in draws[0]}
        print(f"{name} ({half}):", ", ".join(f"{k} {v:.3f}" for k, v in means.items()), flush=True)
        for group in half, *["all", *["everyday objects"] * is_everyday] * (not args.half):
            errors[group].append((1 - means["MLP Lab"], 1 - means["MobileNet"]))
    for group, pairs in errors.items():
        ours, theirs = np.mean(pairs, axis=0)
        print(f"{group}: {ours:.1%} errors against {theirs:.1%}, {1 - ours / theirs:.0%} fewer")
    return None


if __name__ == "__main__":
    main()
