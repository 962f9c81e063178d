"""No command replaces a file of the user's."""

import io
import os
import subprocess
import sys

import numpy as np
import pytest

from mlp_core.cli import main, reproduce
from mlp_core.data.datasets import BUILT_IN
from mlp_core.exports import FORMATS
from mlp_core.paths import write_atomically
from tests.helpers import brief, finish, start


@pytest.fixture
def run(workspace):
    return finish(workspace, start(workspace, brief(BUILT_IN["xor"], repeats=1, batch_size=64)))


@pytest.mark.parametrize(
    ("given", "written"),
    [(f"a.{end}", f"a.{end}") for end in (*FORMATS, "csv", "zip", "py")] + [("a.py", "a-data.npz")],
)
def test_only_an_unedited_export_is_replaced(run, tmp_path, capsys, given, written):
    def export(*options):
        return main(["export", *options, run.id, str(tmp_path / given)])

    file = tmp_path / written
    assert [export(), export()] == [0, 0]
    np.savez(arrays := io.BytesIO(), x=np.ones(3))
    for mine in b"a,b\n1,2\n", arrays.getvalue(), file.read_bytes()[:-99] + b"an edit":
        file.write_bytes(mine)
        assert export() == 2
        assert f"{written} exists" in capsys.readouterr().err
        assert file.read_bytes() == mine
    assert export("--force") == 0
    assert file.read_bytes() != mine


def test_a_regressions_metrics_are_named_as_such(workspace, tmp_path):
    recipe = brief(BUILT_IN["wave-curve"], repeats=1, batch_size=64)
    run = finish(workspace, start(workspace, recipe))
    assert main(["export", run.id, str(tmp_path / "a.csv")]) == 0
    head, *_, last = (tmp_path / "a.csv").read_text(encoding="utf-8").split()
    assert head.endswith("val_loss,val_r2")
    assert float(last.split(",")[-1]) == pytest.approx(run.checkpoints["last"].val_score, abs=1e-5)


def test_an_empty_file_and_a_model_from_another_computer_are_replaced(tmp_path, monkeypatch):
    (file := tmp_path / "a.npz").touch()
    for computer in "one", "another":
        monkeypatch.setenv("MLP_LAB_HOME", str(tmp_path / computer))
        assert main(["export", "mnist/single-layer", str(file)]) == 0


@pytest.mark.parametrize("option", ["--save", "--plot"])
def test_reproduce_refuses_before_it_trains(tmp_path, monkeypatch, capsys, option):
    (file := tmp_path / "mine").write_bytes(b"mine")
    monkeypatch.setattr(reproduce, "reproduce", None)
    for path, cause in (file, "exists"), (tmp_path, "not a file"), (file / "a", "no folder"):
        assert main(["reproduce", option, str(path)]) == 2
        assert cause in capsys.readouterr().err
    monkeypatch.setattr(reproduce, "REPORTED", [])
    assert [main(["reproduce", option, str(file), *more]) for more in (["--force"], [])] == [0, 0]


def test_the_draft_of_a_killed_process_goes_when_its_file_is_written(tmp_path):
    ended = subprocess.Popen([sys.executable, "-S", "-c", ""])
    ended.wait()
    kept = {f".a[1].npz.{os.getppid()}.part", f".b.npz.{ended.pid}.part", ".a[1].npz.1st.part"}
    for name in *kept, f".a[1].npz.{ended.pid}.part":
        (tmp_path / name).touch()
    write_atomically(tmp_path / "a[1].npz", b"new")
    assert {file.name for file in tmp_path.iterdir()} == kept | {"a[1].npz"}
