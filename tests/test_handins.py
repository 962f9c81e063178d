"""Hand-ins: what a student packs, and what a lecturer makes of them as they really arrive."""

import csv
import io
import json
import pickle
import re
import runpy
import zipfile
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from mlp_core import LabError, load_model
from mlp_core.cli import main
from mlp_core.data.datasets import BUILT_IN, load_split
from mlp_core.experiments.search.plan import begin, make_plan
from mlp_core.experiments.search.results import combinations
from mlp_core.exports import export_model
from mlp_core.exports.handins import finding
from mlp_core.exports.handins import register as registers
from mlp_core.exports.handins.checking import remarks
from mlp_core.exports.handins.finding import only_model
from mlp_core.exports.handins.making import hand_in
from mlp_core.exports.handins.register import Register, twins
from mlp_core.models.files import from_bytes
from mlp_core.numbers import amount
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.registry import run_model
from mlp_core.runs.workspace import Workspace
from tests.every_kind import NASTY, small_set
from tests.helpers import assert_same_weights, brief, finish, start, symbols

SPIRAL = BUILT_IN["spiral"]


def quick(dataset=SPIRAL, network="numpy-mlp", **changes):
    return brief(dataset, network, **{"repeats": 1, "batch_size": 64} | changes)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


def unzipped(content, folder=""):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {folder + name: archive.read(name) for name in archive.namelist()}


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def charts_in(files):
    """The traces and the layout of each chart on the page."""
    page, charts = files["plots.html"].decode(), []
    assert len(page) < 200_000 and "<b>&" not in page
    for call in re.finditer(r'newPlot\(\s*"[^"]*",\s*', page):
        traces, end = json.JSONDecoder().raw_decode(page, call.end())
        charts.append((traces, json.JSONDecoder().raw_decode(page, page.index("{", end))[0]))
    return charts


def searched(workspace, lists, seeds=2, dataset=SPIRAL):
    runs = begin(workspace, make_plan(quick(dataset, optimiser="sgd"), lists, seeds))
    for run in runs:  # a job takes along the runs that see the same batches
        if workspace.get(run.id).status == "queued":
            finish(workspace, run)
    return workspace.entry(runs[0].entry)


def checked(workspace, files):
    register = Register(workspace)
    register.clear()
    list(register.add(list(files.items())))
    alike = twins(register.rows)
    return {row.name: " ".join(remarks(row, alike[row.name])) for row in register.rows}


@pytest.fixture
def work(workspace):
    """Gives a student's hand-in for a seed."""

    def of(seed, dataset=SPIRAL):
        return hand_in(
            workspace.store, [finish(workspace, start(workspace, quick(dataset, seed=seed)))]
        )

    return of


def test_ticked_runs_give_the_table_the_plots_the_best_model_and_its_code(
    workspace, tmp_path, monkeypatch, capsys
):
    dataset, names = small_set(workspace, "table"), ["=1+1 <b>&\uffff", NASTY]
    recipes = [quick(dataset, learning_rate=rate) for rate in (1e-6, 0.03)]
    poor, good = (
        finish(workspace, start(workspace, *each)) for each in zip(recipes, names, strict=True)
    )
    assert main(["export", f"{poor.id},{good.id}", str(tmp_path / "work.zip")]) == 0
    files = unzipped((tmp_path / "work.zip").read_bytes())
    assert_same_weights(from_bytes(files["model.safetensors"]), load_model(good.id))
    table = [(row["name"][:2], row["test_accuracy"]) for row in rows_of(files["runs.csv"])]
    assert table == [("'=", ""), (good.name[:2], str(good.best.test_accuracy))]
    names = [[trace["name"] for trace in traces] for traces, _ in charts_in(files)]
    assert [each[1][:17] for each in names] == [f"#{poor.number} =1+1 &lt;b&gt;"] * 2
    assert all(name.encode() in files["README.txt"] for name in files.keys() - {"README.txt"})

    monkeypatch.chdir(tmp_path)
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    runpy.run_path("train.py", run_name="__main__")
    assert float(capsys.readouterr().out.split()[-1][:-1]) > 100 * good.best.test_accuracy - 3
    again = zipped(files | {"train-model.npz": (tmp_path / "train-model.npz").read_bytes()})
    rows = Register(workspace).add([("a.zip", again)])
    assert [(row.name, row.problem, row.misclaims) for row in rows] == [
        (name, "", False) for name in ("a.zip", "a.zip/train-model.npz")
    ]
    assert_same_weights(only_model("a.zip", again), load_model(good.id))
    assert runpy.run_path("predict.py")["classes"] == list(dataset.classes)


def test_a_search_gives_its_heat_map_and_tests_only_its_winner(workspace):
    lists = {"learning_rate": [0.01, 0.3, 100], "width": [2, 8], "batchnorm": [False, True]}
    runs = searched(workspace, lists)
    ranked, files = combinations(runs), unzipped(hand_in(workspace.store, runs))
    model = from_bytes(files["model.safetensors"])
    assert_same_weights(model, load_model(ranked[0].best_run.id))
    tested = {
        row["run"]: row["test_accuracy"]
        for row in rows_of(files["runs.csv"])
        if row["test_accuracy"]
    }
    assert tested == {ranked[0].best_run.id: str(model.accuracy(*load_split(SPIRAL, "test")))}
    first = rows_of(files["combinations.csv"])[0]
    assert float(first["val_accuracy"]) == pytest.approx(
        np.mean([run.best.val_accuracy for run in ranked[0].runs]), abs=1e-6
    )
    words = [note["text"] for note in charts_in(files)[0][1]["annotations"]]
    assert len(words) == 6 and "diverged" in words
    assert any(f"{ranked[0].validation.mean:.2%} ★" in each for each in words)


def test_a_search_is_exported_as_its_winner(workspace, tmp_path):
    runs = searched(workspace, {"learning_rate": [1e-6, 0.3]})
    file = str(tmp_path / "winner.npz")
    assert main(["export", runs[0].entry, file]) == 0
    assert_same_weights(load_model(file), load_model(combinations(runs)[0].best_run.id))


def test_one_setting_gives_a_line_with_a_band(workspace):
    runs = searched(workspace, {"activation": ["relu", "tanh", "none"]})
    (band, line), layout = charts_in(unzipped(hand_in(workspace.store, runs)))[0]
    assert layout["xaxis"]["ticktext"] == ["relu", "tanh", "none"]
    assert band["fill"] and max(line["y"]) == combinations(runs)[0].validation.mean


def test_runs_that_make_no_hand_in_say_why(workspace):
    done, other = (finish(workspace, start(workspace, quick(d))) for d in (SPIRAL, BUILT_IN["xor"]))
    cases = {"still training": [done, start(workspace)], "one data set": [done, other], "needs": []}
    for cause, runs in cases.items():
        with pytest.raises(LabError, match=cause):
            hand_in(workspace.store, runs)


def test_an_upload_can_be_handed_in_and_large_data_is_left_out(workspace):
    run = workspace.add_model("borrowed", load_model("mnist/single-layer"))
    content = hand_in(workspace.store, [run])
    assert b"mlp-lab export model.safetensors again.py" in unzipped(content)["README.txt"]
    assert len(content) < 100_000
    assert checked(workspace, {"a.zip": content}) == {
        "a.zip": "Same weights as the shipped mnist/single-layer."
    }


def test_a_class_gets_one_table_and_no_file_is_kept(workspace, work, home):
    ada, bob = work(1), work(2)
    model = only_model("ada.zip", ada)
    files = unzipped(bob)
    files["README.txt"] = files["README.txt"].replace(b"Test accuracy: ", b"Test accuracy: 99.5% ")
    sent = [("hand-in.zip", ada)] * 2 + [
        ("=cmd.zip", zipped(files)),
        ("x.npz", export_model(model, "npz")),
    ]
    sent += [("0.zip", work(3))] * 41  # more than a visitor may store
    before, register = sorted(home.rglob("*")), Register(Workspace(workspace.store, "a-visitor"))
    list(register.add(sent))
    next(register.add(sent[:2]))  # a click interrupts it
    assert sorted(home.rglob("*")) == before
    rows = {row["hand_in"]: row for row in rows_of(Register(workspace).to_csv())}
    assert len(rows) == 45
    measured = model.accuracy(*load_split(SPIRAL, "test"))
    assert float(rows["x.npz"]["measured_test_accuracy"]) == pytest.approx(measured)
    assert rows["x.npz"]["remarks"] == "Same weights as hand-in.zip, hand-in.zip (2)."
    assert rows["0.zip"]["remarks"].endswith("and 37 more.")
    assert rows["'=cmd.zip"]["claimed_test_accuracy"] == "0.995"
    assert rows["'=cmd.zip"]["remarks"] == "The claim differs from what was measured."


def test_hand_ins_as_students_send_them(workspace, work, tmp_path):
    class Bomb:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    works = [work(seed) for seed in range(6)]
    model = only_model("m.zip", works[4])
    mac = unzipped(works[0], "work/") | {"__MACOSX/work/._model.safetensors": b"fork"}
    mac |= {"work/train.py": f"open({str(tmp_path / 'ran')!r}, 'w')", "work/train-weights.npz": b""}
    platform = {
        "Émilie_1_file/work.zip": zipped(mac),
        "Bob_2_file/hand-in.zip": works[1],
        "Bob_2_file/report.pdf": b"%PDF",
        "Cy_3_file/report.pdf": b"%PDF",
        "Di_4_file/work.rar": b"Rar!",
        "Ed_5_file/hand-in.zip": works[2][:2000],
        **unzipped(works[3], "Flo_6_file\\work\\"),
    }
    pickled = io.BytesIO()
    np.savez(pickled, metadata=np.array([Bomb()], object))
    damaged = unzipped(works[5])
    damaged["model.safetensors"] = damaged["model.safetensors"][:-4] + b"1234"
    sent = {
        "class.zip": (zipped(platform), ""),
        "bare.safetensors": (export_model(model, "safetensors"), ""),
        "torch.pth": (pickle.dumps(Bomb()), "can run code"),
        "torch.safetensors": (export_model(model, "pth"), "no .safetensors"),
        "pickled.npz": (pickled.getvalue(), "damaged"),
        "onnx.zip": (zipped({"m.onnx": b""}), "ONNX"),
        "flipped.zip": (zipped(damaged), "checksum"),
        "huge.zip": (zipped({"model.safetensors": bytes(51 * 2**20)}), "limit of 50 MB"),
        "odd.zip": (zipped(unzipped(works[5]), zipfile.ZIP_BZIP2), "unusual way"),
        "empty.zip": (zipped({}), "no .safetensors"),
        "nothing.zip": (b"", "damaged"),
        "cifar.npz": (export_model(load_model("cifar10/single-layer"), "npz"), "CIFAR-10 is not"),
    }
    expected = {name: cause for name, (_, cause) in sent.items() if name != "class.zip"} | {
        "class.zip/Émilie_1_file/work.zip/work": "",
        "class.zip/Bob_2_file/hand-in.zip": "",
        "class.zip/Cy_3_file": "no .safetensors",
        "class.zip/Di_4_file": "only a ZIP",
        "class.zip/Ed_5_file/hand-in.zip": "cut short",
        "class.zip/Flo_6_file/work": "",
    }
    found = checked(workspace, {name: content for name, (content, _) in sent.items()})
    assert found.keys() == expected.keys()
    for name, cause in expected.items():
        assert cause in found[name] if cause else found[name] == "", name
    assert not (tmp_path / "ran").exists()
    with pytest.raises(LabError, match="several"):
        only_model("class.zip", zipped(platform))


@pytest.mark.parametrize("rate", [1e-6, 0.03])  # R² below 0, and above
def test_a_regression_is_handed_in_and_checked_beside_its_baseline(workspace, rate):
    dataset = small_set(workspace, "amounts")
    recipes = [quick(dataset, learning_rate=rate, members=2, seed=seed) for seed in (0, 1)]
    runs = [finish(workspace, start(workspace, recipe)) for recipe in recipes]
    files = unzipped(content := hand_in(workspace.store, runs))
    model, (inputs, labels) = from_bytes(files["model.safetensors"]), load_split(dataset, "test")
    assert model.card.metrics.val_score == max(run.best.val_score for run in runs)
    error = np.mean((model.predict(inputs) - labels) ** 2)
    guessed = np.mean((load_split(dataset, "train").labels.mean() - labels) ** 2)
    summary = files["README.txt"].decode()
    assert f"Test RMSE: {amount(error**0.5, 'g')}, and {amount(guessed**0.5, 'g')}" in summary
    assert len(charts_in(files)) == 2 and "<h3>Validation R²" in files["plots.html"].decode()

    boast = files | {"README.txt": re.sub("Test R²: .*", "Test R²: 0.999", summary)}
    register = Register(workspace)
    list(register.add([("a.zip", content), ("b.zip", zipped(boast))]))
    assert [row.misclaims for row in register.rows] == [False, True]
    row = rows_of(register.to_csv())[0]
    for column, expected in ("claimed", error), ("measured", error), ("baseline", guessed):
        assert float(row[f"{column}_test_r2"]) == pytest.approx(
            1 - expected / labels.var(), abs=1e-3
        )


def test_a_regressions_search_is_handed_in_by_r2(workspace):
    runs = searched(workspace, {"learning_rate": [1e-6, 0.03]}, dataset=BUILT_IN["bump-curve"])
    files = unzipped(hand_in(workspace.store, runs))
    best, worse = rows_of(files["combinations.csv"])
    assert best["learning_rate"] == "0.03" and float(best["val_r2"]) > float(worse["val_r2"])
    assert len([row for row in rows_of(files["runs.csv"]) if row["test_score"]]) == 1
    assert b"%" not in files["README.txt"] and len(charts_in(files)) == 3


def test_skewed_classes_are_checked_by_balanced_accuracy(workspace, work):
    (row,) = Register(workspace).add([("a.zip", work(0, small_set(workspace, "skewed")))])
    assert (row.metric, row.baseline, row.misclaims) == ("balanced_accuracy", 0.5, False)
    assert None not in row.claimed


def test_a_later_folds_model_is_measured_on_its_own_validation_split(workspace):
    dataset = OwnData(workspace).add("noise", symbols(each=20))
    run = finish(workspace, start(workspace, brief(dataset, fold=3, epochs=1, repeats=1)))
    (row,) = Register(workspace).add([("a.zip", hand_in(workspace.store, [run]))])
    model = run_model(workspace.store, run)
    assert row.measured[0] == pytest.approx(run.best.val_score) and not row.misclaims
    assert row.measured[0] != model.accuracy(*load_split(dataset, "validation"))


def test_a_later_copy_under_the_same_name_is_marked(workspace, work):
    register, sent = Register(workspace), [("hand-in.zip", work(0))]
    for _ in range(2):
        list(register.add(sent))
    assert twins(register.rows)["hand-in.zip (2)"] == ["hand-in.zip"]


BLACKBOARD = "Homework 3_{}_attempt_2026-05-04-10-31-07"


@pytest.mark.parametrize("is_zipped", [True, False])
@pytest.mark.parametrize(
    ("model", "hers", "his"),
    [
        ("Ada/w.zip", ["Ada/report.pdf", "Ada/figures/a.png"], ["Cy/report.pdf"]),
        ("Ada.zip", [], ["Cy.pth"]),
        (
            BLACKBOARD.format("Ada") + "_w.zip",
            [BLACKBOARD.format("Ada") + end for end in (".txt", "_report.pdf")],
            [BLACKBOARD.format("Cy") + end for end in (".txt", "_report.pdf")],
        ),
        ("Ada_11_901_w.zip", ["Ada_11_902_r.pdf"], ["Cy_LATE_12_903_r.pdf", "Cy_LATE_12_904_a.py"]),
        (
            "Ada_1_assignsubmission_file/w.zip",
            ["Ada_1_assignsubmission_onlinetext/onlinetext.html"],
            ["Cy_2_assignsubmission_file/r.pdf", "Cy_2_assignsubmission_onlinetext/a.html"],
        ),
    ],
    ids=["folders", "files", "Blackboard", "Canvas", "Moodle"],
)
def test_each_student_has_one_row_though_only_one_sent_a_model(
    workspace, work, is_zipped, model, hers, his
):
    files = {model: work(0)} | dict.fromkeys([*hers, *his, "report.pdf"], b"text")
    register = Register(workspace)
    list(register.add([("class.zip", zipped(files))] if is_zipped else list(files.items())))
    ada, cy = register.rows
    assert "Ada" in ada.name and not ada.problem
    assert "Cy" in cy.name and "no .safetensors" in cy.problem
    assert register.strays == ["class.zip/" * is_zipped + "report.pdf"]


def test_own_data_is_measured_where_the_lecturer_has_the_same(workspace, work):
    dataset, lecturer = small_set(workspace, "table"), Workspace(workspace.store, "lecturer")
    sent = {"a.zip": work(0, dataset)}
    register = Register(lecturer)
    (row,) = register.add([*sent.items()])
    assert "You do not have its data set" in row.problem
    small_set(lecturer, "table")
    assert [*register.add([*sent.items()])] == register.rows
    assert not register.rows[0].problem
    model = only_model("a.zip", sent["a.zip"])
    forged = replace(model, dataset=msgspec.structs.replace(model.dataset, classes=("a", "b", "c")))
    assert "You do not have" in checked(lecturer, {"b.npz": export_model(forged, "npz")})["b.npz"]


def test_past_a_limit_the_rest_is_refused(workspace, work, monkeypatch):
    nested = content = work(0)
    for _ in range(finding.MAX_DEPTH):
        nested = zipped({"a.zip": nested})
    assert "one inside the other" in str(checked(workspace, {"a.zip": nested}))
    three = zipped({f"{name}.zip": content for name in "abc"})
    monkeypatch.setattr(registers, "MAX_ROWS", 2)
    with pytest.raises(LabError, match="takes 2 hand-ins"):
        checked(workspace, {"class.zip": three})
    monkeypatch.setattr(registers, "MAX_ROWS", 3)
    monkeypatch.setattr(finding, "MAX_READ_MB", (len(three) + 1.1 * len(content)) / 2**20)
    assert "unpacks to more than" in checked(workspace, {"class.zip": three})["class.zip/c.zip"]


def test_a_damaged_hand_in_always_gives_a_row(workspace, work):
    sound, rng = zipped({"a/work.zip": work(0)}, zipfile.ZIP_STORED), np.random.default_rng(0)
    inner = unzipped(sound)["a/work.zip"]
    for original in [sound, inner] * 100:
        content = np.frombuffer(original, np.uint8).copy()
        places = rng.integers(-700, 100, 3)  # where the lists of members are
        content[places] = rng.integers(256, size=3)
        assert checked(workspace, {"a.zip": content.tobytes()})
