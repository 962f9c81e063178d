"""What differs on Windows: code pages, files that others hold, and priorities."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from tenacity import stop_after_attempt

from mlp_core import paths
from mlp_core.paths import write_atomically
from mlp_core.runs import supervisor
from tests.helpers import COMMAND, ROOT
from tests.pictures import DIGITS, dark

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows' file sharing")


def redirected(*words):
    """The output of a command whose streams are those of a pipe on Windows."""
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*COMMAND, *words], cwd=ROOT, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode("utf-8")


def test_redirected_output_is_utf_8(tmp_path):
    train = "train --dataset mnist --model single-layer --epochs 1 --set train_size=320 --name γ"
    assert redirected(*train.split()).split()[-1] == "γ"
    assert redirected("runs").split()[-1] == "γ"
    dark(DIGITS[7]).save(picture := tmp_path / "七.png")
    assert "七.png" in redirected("predict", "--model", "bn-5", picture)
    assert "β.npz" in redirected("export", "mnist/single-layer", tmp_path / "β.npz")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "file").write_bytes(b"old")
    return tmp_path / "file"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(paths._replace.retry, "stop", stop_after_attempt(4))


def fail_replacing(monkeypatch, errors):
    replace = Path.replace

    def failing(draft, path):
        if errors:
            raise errors.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", failing)


def test_a_briefly_blocked_file_is_replaced(file, monkeypatch):
    fail_replacing(monkeypatch, [PermissionError] * 3)
    write_atomically(file, b"new")
    assert (file.read_bytes(), list(file.parent.iterdir())) == (b"new", [file])


@pytest.mark.parametrize("errors", [[PermissionError] * 4, [IsADirectoryError]])
def test_a_lasting_block_or_another_error_keeps_the_old_file(file, monkeypatch, impatient, errors):
    fail_replacing(monkeypatch, list(errors))
    with pytest.raises(errors[0]):
        write_atomically(file, b"new")
    assert (file.read_bytes(), list(file.parent.iterdir())) == (b"old", [file])


@windows_only
def test_a_reader_blocks_writing_only_until_it_lets_go(file, monkeypatch, impatient):
    with file.open("rb") as reader:
        with pytest.raises(PermissionError):
            write_atomically(file, b"new")
        monkeypatch.setattr(paths._replace.retry, "sleep", lambda _: reader.close())
        write_atomically(file, b"new")
    assert file.read_bytes() == b"new"


def assert_low_priority(process):
    if sys.platform == "win32":
        assert process.nice() == psutil.BELOW_NORMAL_PRIORITY_CLASS
    else:
        assert process.nice() >= 10


def test_the_worker_has_low_priority(monkeypatch):
    monkeypatch.setattr(supervisor, "_workers", {})
    supervisor.ensure_workers()
    with supervisor._workers[0] as worker:
        try:
            assert_low_priority(psutil.Process(worker.pid))
        finally:
            worker.kill()


def test_so_has_a_python_that_its_launcher_has_started_already():
    waiting = [sys.executable, "-c", "import sys; print(flush=True); sys.stdin.read()"]
    launcher = [sys.executable, "-c", f"import subprocess; subprocess.call({waiting!r})"]
    with subprocess.Popen(launcher, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        supervisor.lower_priority(process.pid)
        assert_low_priority(psutil.Process(process.pid).children()[0])
