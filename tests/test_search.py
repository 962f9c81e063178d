"""A search: its plan, its stacks, its ranking and its life in a class."""

import csv
import io
import json
import statistics

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlp_core import LabError, load_model
from mlp_core.data.datasets import load_split
from mlp_core.data.sources.shipped import MNIST
from mlp_core.experiments.search import results
from mlp_core.experiments.search.plan import begin, make_plan, split_list
from mlp_core.experiments.search.tables import runs_csv
from mlp_core.models.model import Metrics
from mlp_core.runs import job as jobs
from mlp_core.runs import limits
from mlp_core.runs.stacks import recipes_of
from mlp_core.runs.store import NoSuchRun, Store
from mlp_core.runs.workspace import Workspace
from mlp_core.training.presets import make_recipe
from mlp_core.training.recipe import SETTINGS
from mlp_core.training.trainer import Trainer
from tests.helpers import assert_same_weights, drain, spawn, start, take, tiny, trained, wait_until

PLAIN = {"depth": 1, "batchnorm": False, "optimiser": "adamw", "learning_rate": 0.003}
RATES = {"learning_rate": [0.001, 0.01]}


def search(workspace, lists=RATES, seeds=2, **changes):
    return begin(workspace, make_plan(tiny(**PLAIN | changes), lists, seeds, workspace.owner))


def unbroken(workspace, run):
    """As its search trains it, but with no break, and with stand-ins beside it."""
    run = workspace.get(run.id)
    trainer = Trainer(*recipes_of([run]))
    while not trainer.finished:
        trainer.take_step()
    return trainer.model(run.place.number)


def scored(workspace, *accuracies):
    """A search over as many rates, as if its seeds had ended with these accuracies."""
    rates = {"learning_rate": [0.1 * (i + 1) for i in range(len(accuracies))]}
    runs = search(workspace, rates, len(accuracies[0]))
    return [
        msgspec.structs.replace(run, status="finished", checkpoints={"best": Metrics(1, 1, score)})
        for run, score in zip(runs, np.transpose(accuracies).ravel().tolist(), strict=True)
    ]


def test_a_search_trains_every_combination_and_tests_the_winner_alone(workspace):
    lists = {"batchnorm": ["true", "false"], "depth": ["0", "1"], "batch_size": ["16", "32"]}
    search_id = search(workspace, lists)[0].entry
    drain(workspace.store)
    runs = workspace.entry(search_id)
    ranked = results.combinations(runs)
    assert [cell.state for cell in ranked] == ["finished"] * 6 + ["impossible"] * 2
    assert "has none" in ranked[-1].problem
    assert {run.best.test_accuracy for run in runs} == {None}
    for cell in ranked[:6]:
        measured = [load_model(r.id).accuracy(*load_split(MNIST, "validation")) for r in cell.runs]
        assert [run.recipe.seed for run in cell.runs] == [0, 1]
        assert cell.validation == pytest.approx(
            (np.mean(measured), np.std(measured, ddof=1)), abs=3e-4
        )
        run = cell.runs[1]
        assert_same_weights(load_model(f"{run.id}/last"), trained(run.recipe))
    means = [cell.validation.mean for cell in ranked[:6]]
    assert means == sorted(means, reverse=True)
    tests = [load_model(r.id).accuracy(*load_split(MNIST, "test")) for r in ranked[0].runs]
    tested = results.score_on_test_set(workspace.store, results.winner(ranked))
    assert tested.mean == pytest.approx(statistics.mean(tests))
    rows = list(csv.DictReader(io.StringIO(runs_csv(workspace.store, runs).decode("utf-8-sig"))))
    assert [(r["run"], float(r["val_accuracy"]), int(r["batch_size"])) for r in rows] == [
        (run.id, run.best.val_accuracy, run.recipe.batch_size) for run in runs
    ]


def test_a_diverged_or_deleted_run_leaves_its_stack_alone(workspace):
    rates = {"learning_rate": [0.01, 0.02, 100]}
    runs = search(workspace, rates, seeds=6, activation="none", optimiser="sgd", epochs=1)
    job = take(workspace, runs[0])
    assert len(job.recorders) == 3
    job.advance(0)
    workspace.delete(runs[1].id)
    while job.advance():
        pass
    assert not workspace.store.run_folder(runs[1].id).exists()
    ranked = results.combinations([workspace.get(runs[0].id), workspace.get(runs[2].id)])
    assert [(cell.state, bool(cell.validation)) for cell in ranked] == [
        ("finished", True),
        ("diverged", False),
        ("deleted", False),
    ]


def test_stops_and_interruptions_change_no_bit_of_a_search(workspace, monkeypatch):
    monkeypatch.setattr(jobs, "CHECKPOINT_SECONDS", 0)
    runs = search(workspace, {"learning_rate": [0.001, 0.003, 0.01]}, seeds=6, epochs=3)
    search_id, job = runs[0].entry, take(workspace, runs[0])
    workspace.delete(*(run.id for run in runs[3:]))
    for _ in range(4):
        job.advance(0)
    workspace.pause(runs[1].id)  # so that they go on from different steps
    for _ in range(9):
        job.advance(0)
    job.release()
    assert results.state_of(workspace.entry(search_id)) == "stopped"
    workspace.resume(search_id)
    job = take(workspace, runs[0])
    job.advance(0)
    workspace.pause(search_id)
    assert not job.advance()
    assert results.winner(results.combinations(workspace.entry(search_id))) is None
    workspace.resume(search_id)
    drain(workspace.store)
    for run in workspace.entry(search_id):
        assert len(workspace.store.history(run.id).losses) == run.step == 30
        assert_same_weights(load_model(f"{run.id}/last"), unbroken(workspace, run))


@pytest.mark.slow
def test_the_command_survives_a_kill_and_prints_the_best_first(workspace):
    fixed = [f"--set={n}={v}" for n, v in {"depth": 1, "train_size": 320, "width": 8}.items()]
    words = "--dataset=mnist", "--model=ioc-nn", "--preset=original", *fixed, "--seeds=2"
    with spawn("search", *words, "--vary=learning_rate=0.001,0.1") as process:
        wait_until(lambda: any(run.step for run in workspace.runs()), patience=300)
        process.kill()
    wait_until(lambda: "running" not in {run.status for run in workspace.runs()})
    with spawn("search", "--resume", workspace.runs()[0].entry, "--json") as process:
        best, other = map(json.loads, process.communicate()[0].splitlines())
    assert (process.returncode, best["settings"]) == (0, {"learning_rate": 0.1})
    scores = [workspace.get(run_id).best.val_accuracy for run_id in best["runs"]]
    assert best["val_accuracy"] == pytest.approx(np.mean(scores))
    assert best["val_accuracy_sd"] == pytest.approx(np.std(scores, ddof=1))
    assert best["test_accuracy"] > 0.5 and other["test_accuracy"] is None
    assert (best["metric"], best["baseline_score"]) == ("accuracy", pytest.approx(0.1135))
    assert (best["val_score"], best["test_score"]) == (best["val_accuracy"], best["test_accuracy"])


@pytest.mark.parametrize(
    ("accuracies", "said"),
    [
        ([[0.90, 0.92], [0.89, 0.92], [0.5, 0.5]], "no more than the seeds differ"),
        ([[0.90, 0.92], [0.80, 0.82]], "leads by 10.00 points, which is more than"),
        ([[0.9], [0.8]], "With one seed"),
    ],
)
def test_the_verdict_says_when_the_lead_is_within_the_seeds(workspace, accuracies, said):
    assert said in results.verdict(results.combinations(scored(workspace, *accuracies)))


@pytest.mark.parametrize(
    ("lists", "seeds", "cause"),
    [
        ({}, 1, "needs a setting"),
        ({"widht": ["8"]}, 1, "Did you mean `width`"),
        ({"width": ["8", "wide"]}, 1, "`width` must be a whole number"),
        ({"width": []}, 1, "at least one value"),
        ({"seed": ["1", "2"]}, 1, "number of seeds"),
        ({"width": ["8"]}, 0, "1 to 20 seeds"),
        ({"width": ["8"], "widths": ["4-4"]}, 1, "one or the other"),
        ({"width": range(1, 2000), "epochs": range(1, 1000)}, 1, "1,997,001 runs"),
        ({"batch_size": ["1", "4000"]}, 1, "None of the combinations"),
    ],
)
def test_a_plan_that_makes_no_sense_is_refused_with_its_cause(lists, seeds, cause):
    with pytest.raises(LabError, match=cause):
        make_plan(tiny(), lists, seeds)


@pytest.mark.parametrize("text", ["0.1,0.01", " 0.01, .1, 1e-1,", "0.1 0.01", "0,1; 0,01"])
def test_lists_are_read_as_people_write_them(text):
    assert make_plan(tiny(), {"dropout": split_list(text)}).varied == {"dropout": [0.01, 0.1]}


@given(st.sampled_from(sorted(SETTINGS)), st.text("0123456789.,;e- truesgdna", max_size=12))
def test_any_list_gives_runs_that_can_be_trained_or_a_refusal(name, text):
    try:
        plan = make_plan(tiny(), {name: split_list(text)})
    except LabError:
        return
    assert plan.runs() and not any(recipe.problems() for _, recipe in plan.runs())


def test_a_visitor_may_do_the_usual_homework_and_it_counts_as_one_run(monkeypatch):
    visitor, other = Workspace(Store(), "a"), Workspace(Store(), "b")
    monkeypatch.setattr(limits, "STORED_LIMIT", 5)
    lists = {
        "learning_rate": [1e-3, 3e-3, 1e-2],
        "width": [128, 256, 512],
        "activation": ["relu", "tanh"],
    }
    runs = begin(visitor, make_plan(make_recipe(MNIST, "bn-5", **PLAIN), lists, 3, "a"))
    assert len(runs) == 54
    with pytest.raises(LabError, match="one search going at a time"):
        search(visitor)
    with pytest.raises(LabError, match="may have 100"):
        make_plan(tiny(), lists, 6, "a")
    for _ in range(limits.ACTIVE_LIMIT - 1):
        start(visitor)
    assert other.place_in_queue(start(other).id) == 2
    for action in other.entry, other.pause, other.resume, other.delete:
        with pytest.raises(NoSuchRun):
            action(runs[0].entry)
    visitor.delete(runs[0].entry)
    assert len(visitor.runs()) == 3


def test_a_visitors_search_stops_at_its_time_limit(monkeypatch):
    monkeypatch.setattr(limits, "SEARCH_TIME_LIMIT_SECONDS", 1e-6)
    visitor = Workspace(Store(), "a")
    search_id = search(visitor)[0].entry
    drain(visitor.store)
    assert {run.status for run in visitor.entry(search_id)} == {"stopped"}
    with pytest.raises(LabError, match="This search has used its"):
        visitor.resume(search_id)


def test_a_search_over_random_labels_names_no_winner_and_compares_like_with_like(workspace):
    lists = {"label_noise": [0, 0.4], "learning_rate": [1e-6, 0.01]}
    search_id = search(workspace, lists)[0].entry
    drain(workspace.store)
    assert results.findings(workspace.store, results.combinations(workspace.entry(search_id))) == (
        "No winner: the task itself changes with label_noise.",
        "Like with like, learning_rate=0.01 leads at label_noise=0, 0.4.",
    )
    said = results.verdict(results.combinations(workspace.entry(search_id)))  # as in a hand-in
    assert said.startswith("But label_noise changes the task itself. Like with like, ")


def test_seeds_that_count_past_the_largest_are_refused():
    with pytest.raises(LabError, match="`seed` must be"):
        make_plan(tiny(seed=2**32 - 1), RATES, seeds=2)
