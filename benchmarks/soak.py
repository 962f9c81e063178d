"""Kill each kind of work at random moments, and check that nothing is lost.

    python -m benchmarks.soak [WORK ...] [--kills N]

The work is killed and taken up again until it ends. After every kill the store must be sound, and
all that it held before must still open. In the end the weights, curves, features, data sets,
guesses and hand-ins must equal those of the same work unbroken, bit for bit, with no file to spare.

A kill comes by the clock or just as a file is renamed or deleted, which the clock would seldom hit.
The processes are forked, so that the kills fall in the work and not in Python's start.
"""

import hashlib
import multiprocessing
import os
import random
import signal
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from PIL import Image

from benchmarks.harness import new_home
from mlp_core.data.datasets import feature_cache
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources.importing import read_data
from mlp_core.data.sources.terminal import fetch_extractor
from mlp_core.experiments.search.plan import begin, make_plan
from mlp_core.exports.handins.checking import weights_hash
from mlp_core.exports.handins.finding import only_model
from mlp_core.exports.handins.making import hand_in
from mlp_core.exports.handins.register import Register
from mlp_core.runs import sharing
from mlp_core.runs.classroom import Classroom
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.registry import run_model
from mlp_core.runs.run import CLASS
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from tests.helpers import brief, drain, finish, start, symbols

FORK = multiprocessing.get_context("fork")  # which Windows lacks
FILE_EVENTS, KILLED_AT_ONE_IN = ("os.rename", "os.remove"), 12
LESSON, STUDENTS = "xor", ("ada", "bob", "cy")

Work = Callable[[Workspace, Path], None]
Contents = dict[str, tuple[int, object]]  # by name: how far it has come, and what it holds


def training(workspace: Workspace, _: Path) -> None:
    if not workspace.runs():
        start(workspace, brief(OwnData(workspace).find("symbols"), epochs=5, optimiser="adamw"))
    _go_on(workspace)


def searching(workspace: Workspace, _: Path) -> None:
    if not workspace.runs():
        basis = brief(OwnData(workspace).find("symbols"), optimiser="adamw", depth=1, repeats=2)
        begin(workspace, make_plan(basis, {"width": [8, 16], "batchnorm": [False, True]}, seeds=2))
    _go_on(workspace)


def importing(workspace: Workspace, inputs: Path) -> None:
    """A folder of pictures and a table, and then a new version of a data set."""
    for name in "pictures", "classes.csv":
        _add(workspace, inputs / name)
    data = OwnData(workspace)
    if "d" not in data.find("symbols").classes:
        data.edit("symbols", lambda old: old.with_examples("d", symbols("d", seed=1).stored))
    data.edit("symbols", lambda old: old)  # the version that a kill left goes at the next edit


def regression(workspace: Workspace, inputs: Path) -> None:
    """An ensemble, on a table of amounts."""
    _add(workspace, inputs / "amounts.csv")
    if not workspace.runs():
        start(workspace, brief(OwnData(workspace).find("amounts.csv"), repeats=1, members=3))
    _go_on(workspace)


def features(workspace: Workspace, inputs: Path) -> None:
    """Most of its time goes into the extractor."""
    _add(workspace, inputs / "photos")
    if not workspace.runs():
        start(workspace, brief(OwnData(workspace).find("photos").with_inputs("features")))
    _go_on(workspace)


def teaching(workspace: Workspace, inputs: Path) -> None:
    """Share a data set without its test split, and a model. Students guess and hand in twice."""
    store = workspace.store
    if not Shelf(CLASS).datasets():
        sharing.share_dataset(store, OwnData(workspace).find("symbols"), keep_test_back=True)
    if not Workspace(store, CLASS).runs():
        sharing.share_model(store, "shared", only_model("", (inputs / "ada-1.zip").read_bytes()))
    for student in STUDENTS:
        Classroom(store).guess(student, LESSON, choice=student)
        register = Register(Workspace(store, student))
        is_first = not any(row.student == student for row in register.rows)
        for version in "12" if is_first else "2":  # who got no receipt presses again
            register.receive((inputs / f"{student}-{version}.zip").read_bytes())
    if all(row.file for row in Register(workspace).rows):
        list(Register(workspace).add([("sent.zip", (inputs / "bob-1.zip").read_bytes())]))


WORKS = training, searching, importing, regression, features, teaching


def _add(workspace: Workspace, path: Path) -> None:
    if not (data := OwnData(workspace)).shelf.is_taken(path.name):
        data.add(path.name, read_data(path).collection)


def _go_on(workspace: Workspace) -> None:
    if unfinished := [run for run in workspace.runs() if run.status != "finished"]:
        workspace.resume(unfinished[0].entry)
    drain(workspace.store)


def contents(workspace: Workspace) -> Contents:
    """Opens all that is stored."""
    with workspace.store.reading() as tx:
        assert tx.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return _runs(workspace) | _datasets(workspace) | _class(workspace)


def _runs(workspace: Workspace) -> Contents:
    store, found = workspace.store, Contents()
    assert not workspace.unreadable()
    for run in workspace.runs_and_shared():
        assert run.status in ("queued", "interrupted", "finished") and not run.message, run
        losses = store.history(run.id).losses
        assert len(losses) == run.step
        found[run.name] = 0, (run.status, _digest(losses), run.best.test_score)
        for which, metrics in run.checkpoints.items():
            found[f"{run.name}/{which}"] = metrics.step, weights_hash(run_model(store, run, which))
        if run.dataset.kind == "features" and run.step:
            found["features"] = 0, _digest(feature_cache(run.dataset).read())
    return found


def _datasets(workspace: Workspace) -> Contents:
    found = Contents()
    for dataset in workspace.datasets_and_shared():
        withheld = sharing.withheld_split(dataset) if dataset.owner == CLASS else ()
        found[dataset.name] = (
            sum(dataset.sizes),
            _digest(*Shelf(dataset.owner).dealt(dataset), *withheld),
        )
    return found


def _class(workspace: Workspace) -> Contents:
    guesses, register = Classroom(workspace.store).guesses(LESSON), Register(workspace)
    found: Contents = {"guesses": (guesses.total(), guesses)}
    for row in register.rows:
        assert row.withheld is not None, row
        if row.file:
            kept = only_model(row.file, (register.folder / row.file).read_bytes())
            assert weights_hash(kept) == row.weights, "the row is of another hand-in than its file"
        found[f"hand-in {row.name}"] = int(row.answer), replace(row, file="")
    return found


def _digest(*arrays: np.ndarray) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def _endings(workspace: Workspace) -> Counter[str]:
    """Of the stored files. A model that was killed on its way in leaves a folder that no run has.

    The store never deletes such a folder, which may be all that is left of a lost runs.sqlite.
    """
    store = workspace.store
    folders = [store.run_folder(run.id) for run in workspace.runs_and_shared()]
    folders += [store.folder / "datasets", store.folder / "class"]
    return Counter(f.suffix for folder in folders for f in folder.rglob("*.*") if f.is_file())


class Outcome(NamedTuple):
    contents: Contents
    kills: int
    seconds: float  # of the last process


def to_the_end(work: Work, inputs: Path, span: float | None, rng: random.Random) -> Outcome:
    """In a new home folder. `span` is how long the work takes; without it, nothing is killed."""

    def at_risk(seed: float) -> None:
        luck = random.Random(seed)

        def strike(event: str, _: object) -> None:
            if span and event in FILE_EVENTS and not luck.randrange(KILLED_AT_ONE_IN):
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(strike)
        work(workspace, inputs)

    with new_home():
        workspace, kills = _with_symbols(), 0
        before = contents(workspace)
        while True:
            child = FORK.Process(target=at_risk, args=(rng.random(),))
            child.start()
            started = time.perf_counter()
            child.join(span and rng.uniform(0, span * (1 + kills / 10)))  # so that it does end
            child.kill()
            child.join()
            seconds, after = time.perf_counter() - started, contents(workspace)
            assert all(after[name][0] >= reached for name, (reached, _) in before.items())
            if child.exitcode == 0:
                return Outcome(after | {"files": (0, _endings(workspace))}, kills, seconds)
            assert child.exitcode != 1, "the work itself failed"
            before, kills = after, kills + 1


def _with_symbols() -> Workspace:
    OwnData(workspace := Workspace(Store())).add("symbols", symbols())
    return workspace


def write_inputs(folder: Path) -> None:
    for name, each, side in ("pictures", 10, 32), ("photos", 4, 64):
        pictures = symbols(kind="photo", each=each)
        for n, (pixels, label) in enumerate(zip(pictures.stored, pictures.labels, strict=True)):
            (place := folder / name / str(label)).mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).resize((side, side)).save(place / f"{n}.png")
    for name, label in ("classes", lambda n: "ab"[n % 2]), ("amounts", lambda n: n * (n % 7) / 3):
        rows = (f"{n / 7},{n % 7},{label(n)}" for n in range(500))
        (folder / f"{name}.csv").write_text("\n".join(["x,y,target", *rows]), encoding="utf-8")
    workspace = _with_symbols()
    shared = sharing.share_dataset(workspace.store, OwnData(workspace).find("symbols"), True)
    for seed, (student, version) in enumerate((s, v) for s in STUDENTS for v in "12"):
        run = finish(workspace, start(workspace, brief(shared, seed=seed, epochs=1)))
        content = hand_in(workspace.store, [run], student, answer=version)
        (folder / f"{student}-{version}.zip").write_bytes(content)


def soak(work: Work, inputs: Path, wanted: int, rng: random.Random) -> str:
    unbroken, _, span = to_the_end(work, inputs, None, rng)
    kills = times = 0
    while kills < wanted:
        result, more, _ = to_the_end(work, inputs, span, rng)
        assert result == unbroken, [each for each in result.items() if each not in unbroken.items()]
        kills, times = kills + more, times + 1
    return f"{work.__name__}: {kills} kills in {times} rounds, and nothing lost"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", help=", ".join(work.__name__ for work in WORKS))
    parser.add_argument("--kills", type=int, default=1000)
    args = parser.parse_args()
    works = [work for work in WORKS if work.__name__ in args.works or not args.works]
    if features in works:
        fetch_extractor()
    with new_home() as inputs:
        write_inputs(inputs)
        for work in works:
            wanted = -(-args.kills // len(works))
            print(soak(work, inputs, wanted, random.Random(0)), flush=True)


if __name__ == "__main__":
    main()
