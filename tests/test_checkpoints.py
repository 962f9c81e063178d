"""Whatever happens to one checkpoint, a sound one is kept and training goes on from it."""

from pathlib import Path

import pytest

from mlp_core import LabError, load_model
from mlp_core.models.files import MAX_FILE_MB
from mlp_core.runs.checkpoints import Saved, read_checkpoint, write_checkpoint
from tests.helpers import assert_same_weights, finish, start, take, tiny, trained

RECIPE = tiny(optimiser="adamw", learning_rate=0.01, epochs=3)
DAMAGE = {
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:999]),
    "altered": lambda path: path.write_bytes(path.read_bytes()[:-4] + b"oops"),
    "deleted": Path.unlink,
}


def paused(workspace, recipe=RECIPE, steps=13):
    """A run whose best checkpoint is from step 10, and whose last is from `steps`."""
    run = start(workspace, recipe)
    job = take(workspace, run)
    for _ in range(steps):
        job.advance(0)
    workspace.pause(run.id)
    assert not job.advance()
    return workspace.get(run.id)


def stopped(workspace, run):
    workspace.stop(run.id)
    return finish(workspace, run)


def path_of(workspace, run, which):
    return workspace.store.checkpoint_path(run.id, which)


def test_a_checkpoint_larger_than_any_upload_is_no_damage(workspace):
    large = {"depth": 9, "width": 512, "optimiser": "adamw", "learning_rate": 0.001}
    run = paused(workspace, tiny("numpy-mlp", **large), steps=3)
    assert path_of(workspace, run, "last").stat().st_size > MAX_FILE_MB * 2**20
    before = load_model(f"{run.id}/last")
    run = stopped(workspace, run)
    assert (run.status, run.step, run.message) == ("stopped", 3, "")
    for model_id in (run.id, f"{run.id}/last"):
        assert_same_weights(load_model(model_id), before)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(("which", "step"), [("last", 10), ("best", 13)])
def test_stop_keeps_the_sound_checkpoint(workspace, which, step, damage):
    run = paused(workspace)
    sound = load_model(run.id + "/last" * (which == "best"))
    DAMAGE[damage](path_of(workspace, run, which))
    with pytest.raises(LabError, match=r"damaged|missing"):
        load_model(run.id + "/last" * (which == "last"))
    run = stopped(workspace, run)
    assert (run.status, run.step, run.best.step) == ("stopped", step, step)
    assert f"The {which} checkpoint" in run.message
    assert f"from step {step}, is kept" in run.message
    assert_same_weights(load_model(run.id), sound)
    assert len(workspace.store.history(run.id).losses) == step


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(("which", "step"), [("last", 10), ("best", 13)])
def test_resume_goes_on_from_the_sound_checkpoint_to_the_same_end(workspace, which, step, damage):
    run = paused(workspace)
    DAMAGE[damage](path_of(workspace, run, which))
    workspace.single_step(run.id)
    run = finish(workspace, run)
    assert (run.status, run.step) == ("paused", step + 1)
    assert f"The {which} checkpoint" in run.message
    assert finish(workspace, run).status == "finished"
    assert_same_weights(load_model(f"{run.id}/last"), trained(RECIPE))


def test_a_best_checkpoint_without_the_optimiser_is_kept_while_training_starts_over(workspace):
    """Format version 1 stored it so."""
    run = paused(workspace)
    best = read_checkpoint(path_of(workspace, run, "best"), run.dataset).model
    write_checkpoint(Saved(best, {}), path_of(workspace, run, "best"))
    DAMAGE["truncated"](path_of(workspace, run, "last"))
    run = stopped(workspace, run)
    assert (run.step, list(run.checkpoints)) == (13, ["best"])
    assert "The best one is kept" in run.message
    assert len(workspace.store.history(run.id).losses) == 13
    workspace.resume(run.id)
    job = take(workspace, run)
    job.advance(0)
    workspace.stop(run.id)
    assert not job.advance()
    assert_same_weights(load_model(run.id), best)
    finish(workspace, run)
    assert_same_weights(load_model(f"{run.id}/last"), trained(RECIPE))


def test_with_both_damaged_a_run_starts_over_and_says_so(workspace):
    run = paused(workspace)
    for which in run.checkpoints:
        DAMAGE["altered"](path_of(workspace, run, which))
    run = finish(workspace, run)
    assert run.status == "finished"
    assert "has to start over" in run.message
    assert_same_weights(load_model(f"{run.id}/last"), trained(RECIPE))
    assert len(workspace.store.history(run.id).losses) == 30


def test_a_file_that_cannot_be_read_just_now_is_not_taken_for_damaged(workspace, monkeypatch):
    run = paused(workspace)
    before = path_of(workspace, run, "last").read_bytes()

    def held(path):
        raise PermissionError(13, "Access is denied")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", held)
        failed = finish(workspace, run)
    assert (failed.status, failed.checkpoints) == ("failed", run.checkpoints)
    assert path_of(workspace, run, "last").read_bytes() == before


def test_a_finished_run_keeps_no_optimiser_state(workspace):
    run = finish(workspace, paused(workspace))
    for which in ("best", "last"):
        assert read_checkpoint(path_of(workspace, run, which), run.dataset).optimiser_state == {}
