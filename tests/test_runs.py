"""A run's life: start, steer, end, resume."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlp_core import LabError, load_model
from mlp_core.data.datasets import load_split
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.runs.metrics_csv import metrics_csv
from mlp_core.runs.workspace import MAX_NAME_LENGTH, clean_name
from mlp_core.training.trainer import Trainer
from tests.helpers import assert_same_weights, finish, start, take, tiny, trained


def part_way(workspace, recipe, slices=5):
    """A run that has taken one step a slice, and its job."""
    run = start(workspace, recipe)
    job = take(workspace, run)
    for _ in range(slices):
        job.advance(0)
    return run, job


def test_a_run_ends_with_its_best_and_last_checkpoint_both_tested(workspace):
    recipe = tiny(epochs=12, label_noise=0.8, width=64, optimiser="adamw", learning_rate=0.01)
    run = finish(workspace, start(workspace, recipe))
    history = workspace.store.history(run.id)
    ends = [point for point in history.points if point.validation]
    best, last = run.checkpoints["best"], run.checkpoints["last"]
    assert (run.status, len(history.losses), len(ends)) == ("finished", 120, 12)
    assert (
        best.step == max(ends[::-1], key=lambda point: point.validation.accuracy).step < last.step
    )
    for model_id, metrics in ((run.id, best), (f"{run.id}/last", last)):
        assert load_model(model_id).card.metrics == metrics
        assert load_model(model_id).accuracy(*load_split(MNIST, "test")) == metrics.test_accuracy


@pytest.mark.parametrize("model", ["bn-5", "ioc-nn", "numpy-mlp"])
@pytest.mark.parametrize("optimiser", ["momentum", "adamw", "muon"])
def test_pause_step_stop_and_resume_end_where_an_unbroken_run_does(workspace, model, optimiser):
    recipe = tiny(model, optimiser=optimiser, learning_rate=0.01, augmentation="full")
    run, job = part_way(workspace, recipe)
    workspace.pause(run.id)
    assert not job.advance()
    assert (workspace.get(run.id).status, workspace.get(run.id).step) == ("paused", 5)
    workspace.single_step(run.id)
    workspace.single_step(run.id)
    run = finish(workspace, run)
    assert (run.status, run.step, run.best.test_accuracy) == ("paused", 7, None)
    workspace.stop(run.id)
    run = finish(workspace, run)
    assert (run.status, run.step) == ("stopped", 7)
    assert run.best.test_accuracy > 0
    workspace.resume(run.id)
    assert finish(workspace, run).status == "finished"
    assert_same_weights(load_model(f"{run.id}/last"), trained(recipe))
    assert len(workspace.store.history(run.id).losses) == 20


def test_a_new_learning_rate_acts_on_the_next_step_and_survives_an_interruption(workspace):
    run, job = part_way(workspace, tiny())
    workspace.set_learning_rate(run.id, 0.5)
    job.advance(0)
    assert [p.learning_rate for p in workspace.store.history(run.id).points] == [0.1] * 5 + [0.5]
    job.release()
    assert workspace.get(run.id).status == "interrupted"
    finish(workspace, run)
    unbroken = Trainer(tiny())
    unbroken.rate_changes = [[(5, 0.5)]]
    list(unbroken.run())
    assert_same_weights(load_model(f"{run.id}/last"), unbroken.model())


def test_deleting_a_run_while_it_trains_leaves_nothing(workspace):
    other = finish(workspace, start(workspace))
    run, job = part_way(workspace, tiny(), slices=12)
    workspace.delete(run.id)
    assert not job.advance()
    assert workspace.runs() == [other]
    assert not workspace.store.run_folder(run.id).exists()
    assert workspace.store.history(run.id).points == []


def test_an_uploaded_model_is_measured_not_believed(workspace):
    run = workspace.add_model("mine", trained(tiny()).with_card(load_model("mnist/bn-5").card))
    assert run.best.test_accuracy == load_model(run.id).accuracy(*load_split(MNIST, "test")) < 0.9


def test_the_csv_has_a_row_of_numbers_for_every_step_whatever_the_name(workspace):
    run = finish(workspace, start(workspace, name='=HYPERLINK("x")'))
    history = workspace.store.history(run.id)
    rows = list(csv.DictReader(io.StringIO(metrics_csv(history, "accuracy"))))
    numbers = [{key: float(cell) for key, cell in row.items() if cell} for row in rows]
    assert [row["step"] for row in numbers] == list(range(1, 21))
    assert [row["batch_loss"] for row in numbers] == pytest.approx(history.losses, rel=1e-5)
    assert numbers[-1]["val_accuracy"] == pytest.approx(run.best.val_accuracy, rel=1e-5)


@pytest.mark.parametrize("name", ["'); DROP TABLE runs; --", "../../x", "<b>é😀</b>"])
def test_a_name_is_stored_as_text(workspace, name):
    run = start(workspace)
    workspace.rename(run.id, name)
    assert workspace.get(run.id).name == name


@given(st.text(st.characters()))
def test_any_name_becomes_one_short_line(name):
    clean = clean_name(name)
    assert 0 < len(clean) <= MAX_NAME_LENGTH
    assert clean.encode().decode().splitlines() == [clean]


def test_training_on_cifar_without_it_says_how_to_get_it(workspace):
    with pytest.raises(LabError, match="mlp-lab data download cifar10"):
        start(workspace, tiny(dataset=CIFAR10))


@pytest.mark.parametrize("model", ["bn-5", "numpy-mlp"])
def test_a_cifar_run(workspace, cifar, model):
    recipe = tiny(model, CIFAR10, train_size=6400, augmentation="full")
    assert finish(workspace, start(workspace, recipe)).best.test_accuracy > 0.2


def test_a_deleted_runs_number_is_not_given_out_again(workspace):
    workspace.delete(start(workspace).id)
    assert start(workspace).number == 2


def test_entering_the_rate_that_a_run_has_changes_nothing(workspace):
    run = start(workspace)
    workspace.set_learning_rate(run.id, run.recipe.learning_rate)
    assert workspace.get(run.id) == run
