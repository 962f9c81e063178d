"""Kills, damage and full disks. Nothing stored is lost, and a fault ends one run alone."""

import os
import random
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
import torch

from mlp_core import LabError, load_model
from mlp_core.runs.failures import explain
from mlp_core.runs.schema import FORMAT_VERSION
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.training.trainer import Trainer
from tests.helpers import (
    assert_same_weights,
    drain,
    finish,
    spawn,
    start,
    take,
    tiny,
    trained,
    wait_until,
)

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and users")


@pytest.mark.slow
def test_kills_at_random_moments_change_no_bit_of_the_result(workspace):
    recipe = tiny(epochs=150, optimiser="muon", learning_rate=0.01, augmentation="light")
    run, rng = start(workspace, recipe), random.Random(0)
    for _ in range(5):
        reached = workspace.get(run.id).step
        with spawn("train", "--resume", run.id) as process:
            wait_until(lambda reached=reached: workspace.get(run.id).step > reached)
            time.sleep(rng.uniform(0, 0.15))
            process.kill()
        assert workspace.get(run.id).status == "interrupted"
    assert finish(workspace, run).status == "finished"
    unbroken = Trainer(recipe)
    losses = [loss for report in unbroken.run() for loss in report.losses]
    assert_same_weights(load_model(f"{run.id}/last"), unbroken.model())
    assert_same_weights(load_model(run.id), unbroken.best)
    assert workspace.store.history(run.id).losses.tolist() == losses


def test_of_two_starts_of_one_run_only_one_trains(workspace):
    run = start(workspace)
    job = take(workspace, run)
    with pytest.raises(LabError, match="being trained already"):
        take(workspace, run)
    assert workspace.get(run.id).status == "running"
    job.release()


def test_many_starts_at_once_in_a_new_home_all_arrive(workspace):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: start(workspace), range(16)))
    assert sorted(run.number for run in workspace.runs()) == list(range(1, 17))


def test_a_diverging_run_ends_alone_and_keeps_its_history(workspace):
    wild = tiny(batchnorm=False, activation="none", learning_rate=100, depth=1)
    bad, good = start(workspace, wild), start(workspace)
    drain(workspace.store)
    bad = workspace.get(bad.id)
    assert (bad.status, workspace.get(good.id).status) == ("failed", "finished")
    assert "Try a learning rate" in bad.message
    assert bad.state == "diverged"
    assert workspace.store.history(bad.id).points


def test_lack_of_memory_ends_that_run_alone(workspace, monkeypatch):
    step = Trainer.take_step

    def greedy(trainer):
        if trainer.recipe.seed == 1 and trainer.step == 15:
            torch.empty(2**60, dtype=torch.uint8)
        return step(trainer)

    monkeypatch.setattr(Trainer, "take_step", greedy)
    bad, good = start(workspace, tiny(seed=1)), start(workspace)
    drain(workspace.store)
    bad = workspace.get(bad.id)
    assert (bad.status, workspace.get(good.id).status) == ("failed", "finished")
    assert "out of memory" in bad.message
    assert load_model(bad.id).card.metrics.step == 10


@posix_only
def test_a_disk_with_no_room_for_a_checkpoint(workspace):
    import resource

    earlier, run = finish(workspace, start(workspace)), start(workspace, tiny(width=100))
    limit = (300_000, 300_000)
    with spawn(
        "train",
        f"--resume={run.id}",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    ) as process:
        _, errors = process.communicate()
    assert process.returncode == 1
    assert "Free some disk space" in errors
    assert "Traceback" not in errors
    assert workspace.get(run.id).status == "failed"
    assert len(workspace.store.history(run.id).losses) == workspace.get(run.id).step > 0
    assert workspace.get(earlier.id) == earlier
    finish(workspace, run)
    assert_same_weights(load_model(f"{run.id}/last"), trained(run.recipe))


@posix_only
def test_a_read_only_home_can_still_be_read(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("MLP_LAB_HOME", folder)
        workspace, user = Workspace(Store()), os.geteuid()
        run = finish(workspace, start(workspace))
        for path in (Path(folder), *Path(folder).rglob("*")):
            path.chmod(0o555)
        os.seteuid(user or 65534)  # root may write anywhere
        try:
            assert workspace.runs() == [run]
            assert load_model(run.id).card.metrics == run.best
            with pytest.raises(LabError, match="MLP_LAB_HOME"):
                start(workspace)
        finally:
            os.seteuid(user)


def test_a_damaged_or_newer_database_is_reported_and_left_as_it_is(workspace):
    start(workspace)
    path = workspace.store.path
    with closing(sqlite3.connect(path)) as db:
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    for content, cause in ((path.read_bytes(), "newer MLP Lab"), (b"x" * 5000, "is damaged")):
        path.write_bytes(content)
        for action in (workspace.runs, lambda: start(workspace)):
            with pytest.raises(LabError, match=cause):
                action()
        assert path.read_bytes() == content


@pytest.mark.parametrize("row", [b"{", b'{"id": 5}', b'{"name": "\xff"}', b""])
def test_an_unreadable_row_takes_nothing_else_with_it(workspace, row):
    sound, bad = (finish(workspace, start(workspace)) for _ in range(2))
    points = workspace.store.history(sound.id).points
    with workspace.store.writing() as tx:
        tx.db.execute("UPDATE runs SET run = CAST(? AS TEXT) WHERE id = ?", (row, bad.id))
        tx.db.execute(
            "UPDATE reports SET point = CAST(?1 AS TEXT), probe = ?1 WHERE step = 1", (row,)
        )
    assert (workspace.runs(), workspace.unreadable()) == ([sound], [bad.id])
    assert workspace.store.history(sound.id).points == points[1:]
    assert len(workspace.store.probes(sound.id)) == len(points) - 1
    assert finish(workspace, start(workspace)).number == 3
    with pytest.raises(LabError, match="no such run"):
        Workspace(workspace.store, "someone else").delete(bad.id)
    workspace.delete(bad.id)
    assert workspace.unreadable() == []


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (RuntimeError("DefaultCPUAllocator: not enough memory: you tried"), "out of memory"),
        (RuntimeError("MPS backend out of memory"), "out of memory"),
        (PermissionError(13, "Access is denied"), "Close any program"),
        (OSError(28, "No space left on device"), "Free some disk space"),
    ],
)
def test_the_advice_fits_the_fault(error, advice):
    assert advice in explain(error)
