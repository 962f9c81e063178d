"""The mlp-lab command."""

import gzip
import json

import numpy as np
import pytest

from mlp_core import load_model
from mlp_core.cli import main
from mlp_core.experiments import reproduce
from mlp_core.models.shipped import SHIPPED
from mlp_core.paths import ASSETS
from tests.helpers import assert_same_weights, tiny
from tests.pictures import DIGITS, dark

TRAIN = "train --dataset mnist --model ioc-nn --epochs 2 --seed 3 --set train_size=2000 --json"


@pytest.fixture
def lab(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder. Gives its status, its JSON records and its other text."""
    monkeypatch.chdir(tmp_path)

    def run(command, *more):
        status = main([*command.split(), *map(str, more)])
        out, err = capsys.readouterr()
        if "--json" in command:
            return status, [json.loads(line) for line in out.splitlines()], err
        return status, [], out + err

    return run


def test_predict_answers_in_input_order_and_goes_on_after_a_bad_file(lab, tmp_path):
    names = ["seven é 😀.jpg", "missing.png", "empty folder", "no extension"]
    (tmp_path / names[2]).mkdir()
    dark(DIGITS[7]).save(tmp_path / names[0], "PNG")
    dark(DIGITS[2]).save(tmp_path / names[3], "JPEG")
    status, records, _ = lab("predict --json --model bn-5", *names)
    assert status == 2
    assert [(r["input"], r.get("label")) for r in records] == list(
        zip(names, [7, None, None, 2], strict=True)
    )
    assert set(records[1]) == {"input", "error"}
    assert records[0]["model"] == "mnist/bn-5"
    assert sum(records[0]["probabilities"]) == pytest.approx(1)


def test_predict_uses_the_four_shipped_models_of_a_data_set(lab):
    sample = min((ASSETS / "cifar10-samples").glob("*.png"))
    status, records, _ = lab("predict --json --dataset cifar10", sample)
    assert (status, [record["model"] for record in records]) == (0, SHIPPED[4:8])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_predict_reads_drawings(lab, tmp_path, pack, encoding):
    lines = [{"strokes": DIGITS[4], "label": 4}, {"strokes": []}, {"strokes": DIGITS[9]}]
    text = "\r\n".join(map(json.dumps, lines)) + "\r\n\r\n"
    (tmp_path / "pen").write_bytes(pack(text.encode(encoding)))
    status, records, _ = lab("predict --json --drawings pen --model mnist/bn-5")
    assert (status, [record.get("label") for record in records]) == (2, [4, None, 9])
    assert "1 of 1 right" in lab("predict --drawings pen")[2]


def test_train_list_export_and_predict(lab, tmp_path):
    assert lab("runs --json") == (0, [], "")
    status, (record,), _ = lab(TRAIN)
    run = record["run"]
    assert (status, record["status"]) == (0, "finished")
    assert record["train_seconds"] > 0
    assert 0.5 < record["val_accuracy"] < 1
    assert 0.5 < record["test_accuracy"] < 1
    assert lab("runs --json")[1] == lab(f"train --json --resume {run}")[1] == [record]
    for name in ("m.safetensors", "m.npz"):
        assert "def logits" in lab("export", run, name)[2]
        assert_same_weights(load_model(tmp_path / name), load_model(run))
    assert lab("export", run, "m.csv")[0] == 0
    assert (tmp_path / "m.csv").read_text().startswith("step,")
    dark(DIGITS[0]).save(tmp_path / "0.png")
    first, second = lab(f"predict --json --model {run} --model m.npz 0.png")[1]
    assert first["probabilities"] == second["probabilities"]


def test_reproduce_prints_reported_beside_measured(lab, monkeypatch, tmp_path):
    monkeypatch.setattr(reproduce, "make_recipe", lambda _, name, *a, **kept: tiny(name, **kept))
    status, records, messages = lab("reproduce --json --plot loss.html")
    assert status == 0
    assert (records[0]["model"], records[0]["reported"]) == ("mnist/bn-5", 0.97)
    assert 0.1 < records[0]["measured"] < 0.9
    assert "Skipping cifar10/ioc-nn" in messages
    assert "log10 loss" in (tmp_path / "loss.html").read_text(encoding="utf-8")


def test_data_says_what_is_there(lab):
    assert "mlp-lab data download cifar10" in lab("data")[2]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("predict", "Give either"),
        ("predict --model nope x.png", "no model 'nope'"),
        ("predict --dataset cifar10 --model mnist/bn-5 x.png", "is a mnist model"),
        ("predict --drawings nowhere", "cannot be read"),
        ("train", "Give --dataset"),
        ("train --dataset mnsit --model bn-5", "no data set 'mnsit'"),
        ("data remove mnist", "cannot be removed"),
        ("data add x nowhere", "no file or folder"),
        ("train --resume 0123456789", "no such run"),
        ("train --resume 0123456789 --epochs 3", "Leave out --epochs"),
        ("train --dataset mnist --model bn-5 --epochs 0", "epochs"),
        ("train --dataset mnist --model bn-5 --set colour=red", "colour"),
        ("train --dataset mnist --model numpy-mlp --device cuda", "CPU only"),
        ("train --dataset cifar10 --model bn-5", "data download"),
        ("export mnist/bn-5 model.txt", "must end in"),
        ("export mnist/bn-5 no/folder/m.npz", "cannot be written"),
    ],
)
def test_a_mistake_gets_a_message_and_status_2(lab, command, cause):
    status, _, message = lab(command)
    assert status == 2
    assert cause in message


def test_add_train_predict_and_remove_ones_own_data(lab, tmp_path):
    names, rng = {"seven": 7, "nought é": 0}, np.random.default_rng(0)
    lines = [
        {
            "label": name,
            "strokes": [(s + rng.normal(0, 4, np.shape(s))).tolist() for s in DIGITS[digit]],
        }
        for name, digit in names.items()
        for _ in range(10)
    ]
    (tmp_path / "pen.jsonl").write_text("\n".join(map(json.dumps, lines)), "utf-8")
    status, (added,), _ = lab("data add mine pen.jsonl --json")
    assert (status, added["kind"], added["counts"]) == (0, "ink", dict.fromkeys(names, 10))
    assert [added[part] for part in ("train", "validation", "test")] == [16, 2, 2]
    assert "mine" in lab("data")[2]
    (run,) = lab("train --dataset mine --model bn-5 --json")[1]
    assert run["run"] in lab("data remove mine")[2]
    dark(DIGITS[0]).save(tmp_path / "0.png")
    assert lab(f"predict --json --model {run['run']} 0.png")[1][0]["text"] == "nought é"
    assert "20 of 20 right" in lab(f"predict --model {run['run']} --drawings pen.jsonl")[2]
