"""Kill training, searching and importing at random moments, and check that nothing is lost.

Each piece of work is killed and taken up again until it ends. After every kill the store must be
sound, and all that it held before must still open. In the end the weights, the curves and the data
sets must equal those of the same work unbroken, bit for bit. The processes are forked, so that
the kills fall in the work and not in Python's start.
"""

import hashlib
import multiprocessing
import os
import random
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from mlp_core.data.sources.importing import read_path
from mlp_core.experiments.search.plan import begin, make_plan
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.registry import run_model
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from tests.helpers import brief, drain, start, symbols

FORK = multiprocessing.get_context("fork")  # which Windows lacks

Work = Callable[[Workspace, Path], None]
Contents = dict[str, tuple[int, str]]  # by name: how far it has come, and a digest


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
    data = OwnData(workspace)
    for name in "pictures", "table.csv":
        if not data.shelf.is_taken(name):
            data.add(name, read_path(inputs / name, None, None, lambda *_: None).collection)
    if "d" not in data.find("symbols").classes:
        data.edit("symbols", lambda old: old.with_examples("d", symbols("d", seed=1).stored))


def _go_on(workspace: Workspace) -> None:
    if unfinished := [run for run in workspace.runs() if run.status != "finished"]:
        workspace.resume(unfinished[0].entry)
    drain(workspace.store)


def contents(workspace: Workspace) -> Contents:
    """Opens all that is stored."""
    store, shelf, found = workspace.store, OwnData(workspace).shelf, {}
    with store.reading() as tx:
        assert tx.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert not workspace.unreadable()
    for run in workspace.runs():
        assert run.status in ("queued", "interrupted", "finished") and not run.message, run
        losses = store.history(run.id).losses
        assert len(losses) == run.step
        found[run.name] = 0, run.status + _digest(losses)
        for which, metrics in run.checkpoints.items():
            weights = sorted(run_model(store, run, which).weights.items())
            found[f"{run.name}/{which}"] = metrics.step, _digest(*(w for _, w in weights))
    for dataset in shelf.datasets():
        found[dataset.name] = sum(dataset.sizes), _digest(*shelf.dealt(dataset))
    return found


def _digest(*arrays: np.ndarray) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


class Outcome(NamedTuple):
    contents: Contents
    kills: int
    seconds: float  # of the last process


def to_the_end(work: Work, inputs: Path, patience: Callable[[], float | None]) -> Outcome:
    """In a new home folder."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["MLP_LAB_HOME"], kills = home, 0
        OwnData(workspace := Workspace(Store())).add("symbols", symbols())
        before = contents(workspace)
        while True:
            child = FORK.Process(target=work, args=(workspace, inputs))
            child.start()
            started = time.perf_counter()
            child.join(patience())
            child.kill()
            child.join()
            seconds, after = time.perf_counter() - started, contents(workspace)
            assert all(after[name][0] >= reached for name, (reached, _) in before.items())
            if child.exitcode == 0:
                assert not [*Path(home).rglob("*.part")], "a half-written file was left behind"
                return Outcome(after, kills, seconds)
            assert child.exitcode != 1, "the work itself failed"
            before, kills = after, kills + 1


def write_inputs(folder: Path) -> None:
    pictures = symbols(kind="photo")
    for number, (pixels, label) in enumerate(zip(pictures.stored, pictures.labels, strict=True)):
        (place := folder / "pictures" / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(place / f"{number}.png")
    rows = (f"{n},{n % 7},{'ab'[n % 2]}" for n in range(500))
    (folder / "table.csv").write_text("\n".join(["x,y,label", *rows]), encoding="utf-8")


def soak(work: Work, inputs: Path, wanted: int, rng: random.Random) -> str:
    unbroken, _, span = to_the_end(work, inputs, lambda: None)
    kills = times = 0
    while kills < wanted:
        result, more, _ = to_the_end(work, inputs, lambda: rng.uniform(0, span))
        assert result == unbroken, {name for name in unbroken if result[name] != unbroken[name]}
        kills, times = kills + more, times + 1
    return f"{work.__name__}: {kills} kills in {times} rounds, and nothing lost"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    args, works = parser.parse_args(), (training, searching, importing)
    with tempfile.TemporaryDirectory() as inputs:
        write_inputs(Path(inputs))
        for work in works:
            wanted = -(-args.kills // len(works))
            print(soak(work, Path(inputs), wanted, random.Random(0)), flush=True)


if __name__ == "__main__":
    main()
