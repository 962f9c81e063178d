"""`mlp-lab predict` and `mlp_core.predict`: whole numbers, unfamiliar inputs and batches."""

import gzip
import json
import subprocess
import sys

import numpy as np
import pytest

import mlp_core
from mlp_core.analysis import prediction
from mlp_core.cli import main
from mlp_core.data.kinds.ink import prepare_drawing
from mlp_core.data.sources.shipped import MNIST
from mlp_core.models.files import to_safetensors
from mlp_core.paths import ASSETS
from tests.doodles import smiley
from tests.helpers import ROOT, brief, symbols, trained
from tests.pictures import DIGITS, dark
from tests.test_cli import lab  # noqa: F401
from tests.test_familiarity import shelved

# ruff: noqa: F811


def side_by_side(*drawings):
    return [np.array(s) * 0.45 + (5 + 140 * i, 70) for i, d in enumerate(drawings) for s in d]


def lines(*drawings):
    """Each is its strokes and its label."""
    records = ({"strokes": [np.array(s).tolist() for s in d], "label": n} for d, n in drawings)
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def pen(tmp_path):
    drawings = [
        (DIGITS[7], 7),
        (side_by_side(DIGITS[4], DIGITS[2]), 42),
        (smiley(1), None),
        (side_by_side(DIGITS[4], [[(60, 40), (220, 240)], [(220, 40), (60, 240)]]), None),
    ]
    (tmp_path / "pen").write_text(lines(*drawings), "utf-8")
    return tmp_path / "pen"


def test_numbers_and_unfamiliar_inputs_in_json_and_in_text(lab, pen):
    status, (seven, number, face, mixed), _ = lab("predict --json --model bn-5 --drawings pen")
    assert (status, seven["text"], seven["label"], seven["unfamiliar"]) == (0, "7", 7, False)
    expected = {"text": "42", "label": None, "probabilities": None, "unfamiliar": False}
    assert number == {"input": "pen:2", "model": "mnist/bn-5", **expected}
    assert face["unfamiliar"] is mixed["unfamiliar"] is True
    assert sum(face["probabilities"]) == pytest.approx(1)
    *answers, total = lab("predict --model bn-5 --drawings pen")[2].splitlines()
    assert [line.endswith("%  unfamiliar") for line in answers] == [False, False, True, True]
    assert "2 of 2 right" in total


def test_signs_reach_the_text_and_what_is_no_number_is_unfamiliar(lab, tmp_path):
    (tmp_path / "pen").write_text(
        (ROOT / "tests/signs.jsonl").read_text("utf-8") + lines((smiley(4), None)), "utf-8"
    )
    *signed, face = lab("predict --json --model bn-5 --drawings pen")[1]
    assert [r["text"] for r in signed] == ["-7", "1.7", "1,7", "7-1", "-17", "1/7"]
    assert [r["text"] for r in signed if r["unfamiliar"]] == ["7-1", "1/7"]
    assert {r["label"] for r in signed} == {None}
    assert face["unfamiliar"]


def test_python_gives_the_same_and_names_a_bad_input(pen, tmp_path):
    model = mlp_core.load_model("mnist/bn-5")
    seven, number, face, _ = mlp_core.predict(model, pen, drawings=True)
    assert (seven.label, number.text, number.label, face.unfamiliar) == (7, "42", None, True)
    image = prepare_drawing(MNIST, [np.array(stroke, float) for stroke in DIGITS[7]])
    np.testing.assert_allclose(seven.probabilities, model.predict_proba(image[None])[0], atol=1e-6)
    dark(DIGITS[2]).save(tmp_path / "two.png")
    assert [answer.text for answer in mlp_core.predict(model, tmp_path / "two.png")] == ["2"]
    with pytest.raises(mlp_core.LabError, match=r"none\.png: The file cannot be read"):
        mlp_core.predict(model, tmp_path / "none.png")
    with pytest.raises(mlp_core.LabError, match="reads drawings"):
        mlp_core.predict(mlp_core.load_model("cifar10/bn-5"), pen, drawings=True)


def test_batches_keep_the_order_and_what_came_before_a_break(lab, tmp_path, monkeypatch):
    monkeypatch.setattr(prediction, "INPUTS_AT_ONCE", 3)
    digits = [0, 2, None, None, None, None, 4, 7]
    text = lines(*(([] if d is None else DIGITS[d], d) for d in digits))
    (tmp_path / "pen").write_bytes(gzip.compress(text.encode())[:-4])
    status, records, message = lab("predict --json --model bn-5 --drawings pen")
    assert (status, [record.get("label") for record in records]) == (2, digits)
    assert "cannot be read" in message


def test_only_models_of_digits_have_a_number_split(lab, pen, tmp_path):
    (tmp_path / "m.safetensors").write_bytes(to_safetensors(trained(brief(shelved(symbols())))))
    records = lab("predict --json --drawings pen --model m.safetensors --model bn-5")[1]
    assert [r["model"] for r in records[2:4]] == ["m.safetensors", "mnist/bn-5"]
    assert records[2]["text"] in "abc" and records[3]["text"] == "42"


def test_an_exported_model_finds_its_examples_or_says_that_it_does_not(lab, tmp_path):
    lab("data add penguins", ASSETS / "penguins.csv", "--label", "species")
    (run,) = lab("train --dataset penguins --model numpy-mlp --epochs 1 --json")[1]
    lab("export", run["run"], "m.npz")
    header = "island,bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g,sex,year\n"
    rows = "39,18,190,3700", "60,22,170,6400", "39,18,190,3.7e4"
    text = header + "".join(f"Dream,{row},male,2008\n" for row in rows)
    (tmp_path / "rows.csv").write_text(text, "utf-8")
    _, records, message = lab("predict --json --model m.npz rows.csv")
    assert ([r["unfamiliar"] for r in records], message) == ([False, True, True], "")
    lab("data remove penguins")
    _, records, message = lab("predict --json --model m.npz rows.csv")
    assert [r["unfamiliar"] for r in records] == [False, False, True]
    assert "examples of m.npz are not here" in message


def test_predicting_imports_no_slow_library(tmp_path):
    dark(DIGITS[2]).save(tmp_path / "two.png")
    code = "import sys, mlp_core.cli as c; c.main(['predict', sys.argv[1]]); print(*sys.modules)"
    words = [sys.executable, "-c", code, tmp_path / "two.png"]
    loaded = subprocess.run(words, cwd=ROOT, capture_output=True, check=True).stdout.split()
    assert b"numpy" in loaded
    assert not {b"torch", b"streamlit", b"pyarrow", b"plotly", b"onnx", b"tqdm"} & set(loaded)


def test_a_photo_is_answered_without_a_look_at_all_of_cifar(monkeypatch):
    """The first look decodes its 60,000 pictures."""
    monkeypatch.setattr("mlp_core.data.sources.cifar.find_files", pytest.fail)
    assert (
        main(["predict", "--dataset", "cifar10", str(ASSETS / "cifar10-samples/00-cat.png")]) == 0
    )
