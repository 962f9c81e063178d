"""Amounts, scores beside their baseline, renamed classes, and a table given back with answers."""

import csv
import io

import numpy as np
import pytest
from sklearn import metrics

import mlp_core
from mlp_core.data.datasets import BUILT_IN, load_split
from mlp_core.data.versions import class_names
from mlp_core.exports.answers import answer_table
from mlp_core.numbers import amount
from mlp_core.runs.own_data import OwnData
from mlp_core.ui.inputs.picking import example
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.names import run_style
from mlp_core.ui.predict.answers import answers
from tests.helpers import brief, finish, start, symbols
from tests.judged import parcels, parcels_csv
from tests.test_cli import lab  # noqa: F401

# ruff: noqa: F811


def run_on(workspace, label):
    dataset = OwnData(workspace).add("parcels", parcels(label))
    return finish(workspace, start(workspace, brief(dataset, repeats=2, batch_size=64)))


def page(dataset, run, chosen):
    choice = Choice(run.id, run.dataset, run_style(run), run, "best")
    return answers(dataset, [choice], "", chosen)["answers"]


def records(content, **dialect):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig")), **dialect))


def test_predict_gives_a_regressions_value_and_scores_it_beside_the_mean(workspace, lab, tmp_path):
    run, content = run_on(workspace, "price"), parcels_csv("price", 20, seed=1)
    (tmp_path / "new.csv").write_bytes(content)
    model, rows = mlp_core.load_model(run.id), records(content)
    expected, labels = model.predict(rows), [float(row["price"][1:]) for row in rows]
    found = lab("predict --json new.csv --model", run.id)[1]
    assert [r["value"] for r in found] == pytest.approx(expected)
    assert (found[0]["text"], found[0]["label"]) == (amount(expected[0], "$"), None)
    assert [p.value for p in mlp_core.predict(model, "new.csv")] == pytest.approx(expected)
    ours, guessed = lab("predict new.csv --model", run.id)[2].splitlines()[-1].split("; ")
    assert f"R² {metrics.r2_score(labels, expected):.3f}" in ours
    mean = [load_split(run.dataset, "train").labels.mean()] * 20
    assert f"mean: RMSE {amount(metrics.root_mean_squared_error(labels, mean), '$')}" in guessed


def test_predict_scores_a_rare_class_by_balanced_accuracy(workspace, lab, tmp_path):
    run, content = run_on(workspace, "lost"), parcels_csv("lost", 50, seed=1)
    (tmp_path / "new.csv").write_bytes(content)
    rows = records(content)
    said = mlp_core.load_model(run.id).predict(rows)
    score = metrics.balanced_accuracy_score([row["lost"] for row in rows], said)
    last = lab("predict new.csv --model", run.id)[2].splitlines()[-1]
    assert last.endswith(f"balanced accuracy {score:.2%}; always the commonest class: 50.00%")


def test_a_curve_is_answered_on_a_card_and_from_a_file(workspace, lab, tmp_path):
    dataset = BUILT_IN["wave-curve"]
    run = finish(workspace, start(workspace, brief(dataset, repeats=1, batch_size=64)))
    (tmp_path / "x.csv").write_text("x,y\n1.5,0\n-2,1\n", "utf-8")
    model, chosen = mlp_core.load_model(run.id), example(dataset, 0)
    found = lab("predict --json x.csv --model", run.id)[1]
    assert [r["value"] for r in found] == pytest.approx(model.predict([[1.5], [-2]]))
    html = page(dataset, run, chosen)
    assert f'data-value="{model.predict(chosen.values[None])[0]}"' in html
    assert "typically ±" in html and "Test R²" in html and "guessing" in html
    assert "lab-unfamiliar" in page(dataset, run, chosen._replace(values=np.float32([60])))


def renamed(*pairs):
    def change(collection):
        for old, new in pairs:
            collection = collection.with_class_renamed(old, new)
        return collection

    return change


def replaced(collection):
    return collection.without_class("c").with_examples("d", symbols("d", seed=5).stored)


@pytest.mark.parametrize(
    ("change", "names"),
    [
        (renamed(("b", "bee")), ("a", "bee", "c")),
        (renamed(("a", "x"), ("b", "a"), ("x", "b")), ("b", "a", "c")),
        (lambda c: renamed(("b", "a"))(c.without_class("a")), ("a (removed)", "a", "c")),
        (replaced, ("a", "b", "c")),
    ],
    ids=["renamed", "swapped", "takes a removed name", "another in its place"],
)
def test_right_answers_stay_right_when_classes_change(workspace, change, names):
    data = OwnData(workspace)
    run = finish(workspace, start(workspace, brief(data.add("mine", symbols()), epochs=4)))
    now = data.edit("mine", change)
    assert class_names(run.dataset, now) == names
    for row in range(now.sizes[2]):
        html = page(now, run, chosen := example(now, row))
        assert ("✓ right" in html, "✗" in html) == (chosen.label != "d", chosen.label == "d")
        assert chosen.label == "d" or f"The network says {chosen.label}." in html


def test_predict_takes_a_renamed_class_by_either_name(workspace, lab, tmp_path):
    run, content = run_on(workspace, "speed"), parcels_csv("speed", 30, seed=1)
    (tmp_path / "old.csv").write_bytes(content)
    (tmp_path / "new.csv").write_bytes(content.replace(b"slow", b"late"))
    before = lab("predict old.csv --model", run.id)[2].splitlines()[-1]
    OwnData(workspace).edit("parcels", renamed(("slow", "late")))
    for file in "old.csv", "new.csv":
        assert lab("predict", file, "--model", run.id)[2].splitlines()[-1] == before


def test_a_table_comes_back_whole_with_its_answers(workspace):
    run = run_on(workspace, "speed")
    model = mlp_core.load_model(run.id)
    content = (
        "note;carrier;weight;distance;shelf\n=1+1;air;2,5;100;-1\nb;ship;3;100;0\nc;air\n"
        "2020-01-01;road;3;90000;0\n-;rail;7;800;0\n"
    )
    table = answer_table(run.dataset, {"#1": model}, content.encode())
    first, unknown, short, far, last = records(table.to_csv(), delimiter=";")
    assert list(first)[5:] == ["answer", "probability", "new note"]
    assert list(first.values())[:5] == ["'=1+1", "air", "2,5", "100", "-1"]
    p = model.predict_proba([{"carrier": "air", "weight": 2.5, "distance": 100, "shelf": -1}])[0]
    assert first["answer"] == model.dataset.classes[p.argmax()]
    assert first["probability"] == f"{p.max():.4f}".replace(".", ",")
    assert (unknown["answer"], short["answer"]) == ("", "")
    assert "'ship'" in unknown["new note"] and "Line 4" in short["new note"]
    assert (far["note"], far["new note"]) == ("2020-01-01", "Unlike any training row.")
    assert (last["note"], last["new note"], table.scores()) == ("-", "", {})


def test_each_model_has_its_column_of_amounts(workspace):
    run, content = run_on(workspace, "price"), parcels_csv("price", 10, seed=1)
    model = mlp_core.load_model(run.id)
    table = answer_table(run.dataset, {"#1": model, "#2": model}, content)
    found = [float(row["answer in $ of #2"]) for row in records(table.to_csv())]
    assert found == pytest.approx(model.predict(records(content)))
    assert table.scores()["#1"].startswith("RMSE $")
