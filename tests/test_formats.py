"""What users stored with a released version opens whole. Add a folder for each new format version,
and never rewrite an old one.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from mlp_core import load_model
from mlp_core.data.datasets import examples, load_split
from mlp_core.data.folds import load_fold
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources.shipped import MNIST
from mlp_core.experiments.search.results import combinations, winner
from mlp_core.runs.classroom import Classroom
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.registry import run_model
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from tests.helpers import drain, finish, start, symbols, take, trained


@pytest.fixture(params=sorted((Path(__file__).parent / "formats").iterdir()), ids=lambda p: p.name)
def expected(request, home):
    shutil.copytree(request.param, home)
    return json.loads((home / "expected.json").read_text(encoding="utf-8"))


def test_stored_models_give_the_answers_they_gave(expected, home, monkeypatch):
    monkeypatch.chdir(home)
    for model_id, logits in expected["logits"].items():
        answers = load_model(model_id).logits(examples(MNIST).inputs[:1])[0]
        np.testing.assert_allclose(answers, logits, atol=1e-4)


def test_stored_runs_keep_their_history_and_can_be_resumed(expected, workspace):
    finished, paused = workspace.runs()[::-1]
    for run, stored in zip((finished, paused), expected["runs"], strict=True):
        assert [run.name, run.status, run.step, run.recipe.architecture.width] == stored
        assert len(workspace.store.history(run.id).losses) == run.step
        assert workspace.store.probes(run.id)[-1].step == run.step
    assert finish(workspace, paused).best.test_accuracy == pytest.approx(
        finished.best.test_accuracy, abs=0.01
    )


def test_numbers_go_on_from_the_stored_runs(expected, workspace):
    latest = workspace.runs()[0]
    workspace.delete(latest.id)
    assert start(workspace).number == latest.number + 1


def test_an_interrupted_run_resumes_from_its_checkpoint(expected, workspace, home):
    paused = workspace.runs()[0]
    with closing(sqlite3.connect(home / "runs.sqlite")) as db, db:  # as a kill leaves it
        killed = "status = 'running', run = json_set(run, '$.status', 'running')"
        db.execute(f"UPDATE runs SET {killed} WHERE id = ?", (paused.id,))
    assert workspace.get(paused.id).status == "interrupted"
    job = take(workspace, paused)
    job.advance(0)
    job.release()
    assert (job.run.step, job.run.message) == (paused.step + 1, "")
    assert finish(workspace, paused).status == "finished"
    for name, value in trained(paused.recipe).weights.items():  # stored on another CPU
        np.testing.assert_allclose(load_model(f"{paused.id}/last").weights[name], value, atol=1e-3)


def test_stored_data_sets_open_whole_and_their_models_answer_as_they_did(expected):
    visitor = Workspace(Store(), "visitor")
    runs = {run.dataset.name: run for run in visitor.runs()}
    assert runs.keys() == expected.get("own", {}).keys()
    for name, run in runs.items():
        stored, (inputs, labels) = expected["own"][name], load_split(run.dataset, "test")
        assert [list(run.dataset.classes), labels.tolist()] == [stored["classes"], stored["labels"]]
        np.testing.assert_allclose(
            run_model(visitor.store, run).logits(inputs), stored["logits"], atol=1e-4
        )
        if run.dataset.owner:
            shelf = OwnData(visitor).shelf
            assert shelf.collection(shelf.get(name)).counts == stored["counts"]


def test_stored_groups_open_and_a_stored_search_goes_on_to_a_winner(expected):
    student = Workspace(Store(), "student")
    found = [[run.group.title, run.group.varied, run.status, run.step] for run in student.runs()]
    assert found == expected.get("groups", [])
    for search in {run.entry for run in student.runs() if run.search}:
        student.resume(search)
        drain(student.store)
        best = winner(combinations(student.entry(search)))
        assert (best.settings, len(best.ranked_runs)) == ({"learning_rate": 0.1}, 2)
        assert not any(run.message for run in student.runs())


def test_the_runs_of_a_lesson_from_before_there_were_groups_become_one(workspace, home):
    shutil.copytree(Path(__file__).parent / "formats" / "2", home)
    with closing(sqlite3.connect(home / "runs.sqlite")) as db, db:  # as one press stored them
        db.execute(
            "UPDATE runs SET run = json_set(run, '$.lesson', ?, '$.created', 5)", ['"group":']
        )
    first, second = workspace.runs()
    assert (first.lesson, first.group, first.entry) == ('"group":', second.group, first.id)
    workspace.rename(first.id, "written again")
    assert workspace.get(first.id).group == second.group


def test_an_own_data_set_keeps_its_name_when_a_release_builds_one_of_that_name_in(workspace):
    data = OwnData(workspace)
    own = data.shelf.put(symbols().described(name="rare-class", title="rare-class"))
    assert data.find("rare-class") == own
    data.remove("rare-class")
    assert data.find("rare-class").cloud


def test_a_stored_model_on_features_bursts_and_guesses_open(home):
    shutil.copytree(Path(__file__).parent / "formats" / "4", home)
    expected = json.loads((home / "expected.json").read_text(encoding="utf-8"))
    logits = load_model(home / "features.npz").logits(np.ones((1, 4032)))
    np.testing.assert_allclose(logits[0], expected["features"], atol=1e-4)
    shelf, room = Shelf("visitor"), Classroom(Store())
    assert shelf.collection(shelf.get("photos")).bursts.tolist() == expected["bursts"]
    assert (room.guesses("xor"), room.lecturers()) == (expected["guesses"], {"teacher": True})


def test_a_stored_search_keeps_its_folds(home):
    shutil.copytree(Path(__file__).parent / "formats" / "5", home)
    expected = json.loads((home / "expected.json").read_text(encoding="utf-8"))["folds"]
    runs = Workspace(Store(), "folds").runs()
    held = (load_fold(runs[0].dataset, "validation", fold).labels for fold in range(1, 6))
    assert [labels.sum() for labels in held] == pytest.approx(expected["sums"], abs=0.001)
    assert winner(combinations(runs)).validation.mean == expected["score"]
