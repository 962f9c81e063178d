"""`fit` and `search`, as a notebook calls them."""

import json
import random

import nbformat
import numpy as np
import pandas as pd
import pytest
import torch
from nbclient import NotebookClient
from sklearn.metrics import r2_score, recall_score
from threadpoolctl import threadpool_info, threadpool_limits

import mlp_core
from mlp_core import LabError, load_model
from mlp_core.cli import main
from mlp_core.data.datasets import load_split
from mlp_core.data.sources.shipped import MNIST
from mlp_core.paths import ASSETS
from mlp_core.runs.own_data import OwnData
from tests.helpers import ROOT

PENGUINS = pd.read_csv(ASSETS / "penguins.csv")
QUICK = {"epochs": 2, "progress": False}


def test_a_dataframe_gives_a_stored_run_whose_model_takes_the_same_rows(workspace):
    run = mlp_core.fit(PENGUINS, "species", **QUICK)
    (stored,) = workspace.runs()
    assert (stored.id, stored.status, stored.dataset.name) == (run.id, "finished", "species")
    assert run.scores["test_score"] == stored.best.test_accuracy > 0.9
    assert run.scores["baseline_score"] == pytest.approx(152 / 344, abs=0.02)
    assert (run.history.index.tolist(), run.history.val_score.max()) == (
        [1, 2],
        stored.best.val_score,
    )
    answers = run.model.predict(PENGUINS[PENGUINS.columns[::-1]])
    assert (answers == PENGUINS.species).mean() > 0.95
    classes = np.array(run.model.dataset.classes)
    np.testing.assert_array_equal(classes[run.model.predict_proba(PENGUINS).argmax(1)], answers)
    hidden = [layer.shape[-2:] for layer in run.model.activations(PENGUINS[:3])]
    assert hidden == [(3, units) for units in run.model.architecture.hidden]
    assert [list(line.y) for line in run.plot().data][3] == run.history.val_score.tolist()
    assert "baseline" in repr(run)


def test_the_same_examples_are_stored_once_and_others_never_replace_them(workspace):
    for rows in PENGUINS, PENGUINS, PENGUINS[::2]:
        mlp_core.fit(rows, "species", epochs=1, repeats=1, batch_size=8, progress=False)
    assert [run.dataset.name for run in workspace.runs()] == ["species 2", "species", "species"]
    assert len(OwnData(workspace).shelf.datasets()) == 2


def test_amounts_are_answered_in_their_own_unit_however_large():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 3))
    y = 1.7e9 + 50 * x[:, 0] - 20 * x[:, 1] ** 2
    run = mlp_core.fit((x[:500], y[:500]), progress=False)
    assert r2_score(y[500:], load_model(run.id).predict(x[500:])) > 0.9
    inputs, labels = load_split(run.model.dataset, "test")
    errors = run.model.logits(inputs)[:, 0] - labels
    assert run.scores["metric"] == "r2"
    assert run.scores["test_rmse"] == pytest.approx(np.sqrt((errors**2).mean()))
    assert -0.05 < run.scores["baseline_score"] <= 0
    with pytest.raises(LabError, match="an amount"):
        run.model.predict_proba(x)


def test_a_rare_class_is_found_and_its_score_stands_beside_the_baseline(capsys):
    rng = np.random.default_rng(0)
    is_fraud = rng.random(6000) < 0.02
    x = rng.normal(size=(6000, 4)) + 1.2 * is_fraud[:, None] * [1, 1, 0, 0]
    run = mlp_core.fit((x[:3000], np.where(is_fraud, "fraud", "fine")[:3000]), progress=False)
    assert recall_score(is_fraud[3000:], run.model.predict(x[3000:]) == "fraud") > 0.5
    assert (run.scores["metric"], run.scores["baseline_score"]) == ("balanced_accuracy", 0.5)
    capsys.readouterr()
    main(["runs", "--json"])
    assert json.loads(capsys.readouterr().out).items() >= run.scores.items()


def test_the_command_picks_the_same_recipe_when_no_model_is_named(workspace):
    mlp_core.fit(ASSETS / "penguins.csv", "species", **QUICK)
    assert main(["train", "--dataset=penguins", "--epochs=2"]) == 0
    first, second = workspace.runs()
    assert (first.recipe, first.best.test_score) == (second.recipe, second.best.test_score)


def test_the_threads_and_seeds_of_the_process_stay_as_they_were():
    def state():
        threads = [pool["num_threads"] for pool in threadpool_info()], torch.get_num_threads()
        seeds = random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()
        return threads, seeds

    images, labels = load_split(MNIST, "train").take(slice(200))
    mlp_core.fit((images, labels), repeats=2, **QUICK)  # which loads every library
    with threadpool_limits(2):
        torch.set_num_threads(3)
        before = state()
        mlp_core.fit((images, labels), repeats=2, dropout=0.1, **QUICK)
        assert state() == before


def test_a_search_is_a_table_with_the_best_first():
    rates = np.array([1e-6, 0.01])
    table = mlp_core.search("wave-curve", vary={"learning_rate": rates}, seeds=2, **QUICK)
    assert table.learning_rate.tolist() == [0.01, 1e-6]
    assert table.test_score.notna().tolist() == [True, False]
    assert table.val_score[0] > table.val_baseline[0] + 0.3
    assert load_model(table.run[0]).card.recipe["learning_rate"] == 0.01


@pytest.mark.parametrize(
    ("data", "given", "cause"),
    [
        ("mnsit", {}, "neither a file nor a data set"),
        ("xor", {"label": "y"}, "has its label already"),
        ("xor", {"model": "bn5"}, "no network 'bn5'"),
        ("xor", {"epoch": 3}, "Did you mean `epochs`"),
        ("wave-curve", {"loss": "cross-entropy"}, "no cross-entropy"),
        ("wave-curve", {"optimiser": "sgd", "learning_rate": 100}, "diverged"),
        (42, {}, "Give a path"),
    ],
)
def test_what_cannot_be_fitted_is_explained(data, given, cause):
    with pytest.raises(LabError, match=cause):
        mlp_core.fit(data, progress=False, **given)


@pytest.mark.slow
def test_the_example_notebook_runs():
    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": str(ROOT)}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    shown = " ".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert all(words in shown for words in ("test accuracy", "test RMSE", "val_score_sd"))


def test_the_default_recipe_finds_most_of_a_tables_two_per_cent_of_fraud():
    rows = pd.read_csv(ROOT / "tests" / "tables" / "rare-class.csv")
    run = mlp_core.fit(rows, "last", progress=False)
    labels = rows[rows.columns[-1]]
    assert (run.model.predict(rows)[labels == "fraud"] == "fraud").mean() > 0.7
    assert run.scores["test_score"] > run.scores["baseline_score"] == 0.5
