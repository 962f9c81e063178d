"""run.py, in scratch folders and with nothing to download, and the requirements it installs."""

import ast
import platform
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import run
from tests.helpers import ROOT

WINDOWS = {"system": "Windows", "machine": "AMD64", "build": "win-amd64"}
MAC = {"system": "Darwin", "machine": "arm64"}


def verdict(monkeypatch, **changes):
    """What run.py says on a recent Linux with these changes."""
    facts = {
        "python": (3, 11),
        "maker": "CPython",
        "free_threaded": 0,
        "bits": 64,
        "system": "Linux",
        "machine": "x86_64",
        "build": "",
        "libc": ("glibc", "2.28"),
        "macos": "14.0",
    } | changes
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (*facts["python"], 1))
        patch.setattr(sys, "maxsize", 2 ** (facts["bits"] - 1) - 1)
        patch.setattr(sysconfig, "get_config_var", {"Py_GIL_DISABLED": facts["free_threaded"]}.get)
        patch.setattr(sysconfig, "get_platform", lambda: facts["build"])
        patch.setattr(platform, "python_implementation", lambda: facts["maker"])
        patch.setattr(platform, "system", lambda: facts["system"])
        patch.setattr(platform, "machine", lambda: facts["machine"])
        patch.setattr(platform, "libc_ver", lambda: facts["libc"])
        patch.setattr(platform, "mac_ver", lambda: (facts["macos"],))
        return run.why_unsupported()


@pytest.mark.parametrize(
    "system",
    [
        {},
        {"python": (3, 15), "machine": "aarch64", "libc": ("glibc", "2.41")},
        WINDOWS,
        WINDOWS | {"machine": "ARM64"},  # the x64 Python, emulated
        MAC,
        MAC | {"macos": "26.1.2"},
    ],
)
def test_a_system_with_wheels_is_accepted(monkeypatch, system):
    assert verdict(monkeypatch, **system) == ""


@pytest.mark.parametrize(
    ("system", "advice"),
    [
        ({"python": (3, 10)}, "This is Python 3.10. Install Python 3.11 to 3.15"),
        ({"python": (3, 16)}, "This is Python 3.16. Install Python 3.11 to 3.15"),
        ({"maker": "PyPy"}, "standard Python"),
        ({"free_threaded": 1}, "standard Python"),
        (WINDOWS | {"bits": 32, "build": "win32"}, "32-bit"),
        (WINDOWS | {"build": "win-arm64"}, "Windows installer (64-bit)"),
        (MAC | {"machine": "x86_64"}, "Intel Macs"),
        (MAC | {"macos": "13.7.1"}, "macOS 14"),
        ({"libc": ("glibc", "2.9")}, "glibc 2.28"),
        ({"libc": ("", "")}, "glibc 2.28"),
        ({"machine": "riscv64"}, "Linux on riscv64"),
        ({"system": "FreeBSD"}, "FreeBSD"),
    ],
)
def test_a_system_without_wheels_is_told_what_to_do(monkeypatch, system, advice):
    assert advice in verdict(monkeypatch, **system)


def test_an_old_python_can_parse_it():
    assert ast.parse((ROOT / "run.py").read_bytes(), feature_version=(3, 7)).body


@pytest.mark.parametrize("minor", range(run.OLDEST_PYTHON[1], run.NEWEST_PYTHON[1] + 1))
def test_each_python_gets_one_pin_of_each_dependency_within_its_range(minor):
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    python = {"python_version": f"3.{minor}"}
    pins = [pin for pin in pins if not pin.marker or pin.marker.evaluate(python)]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    ranges = {r.name: r.specifier for r in map(Requirement, project["dependencies"])}
    assert sorted(pin.name for pin in pins) == sorted(ranges)
    for pin in pins:
        assert str(pin.specifier).removeprefix("==") in ranges[pin.name]


def test_a_deep_windows_folder_gets_its_environment_in_the_home_folder(monkeypatch):
    def folder_for(system, project, home):
        monkeypatch.setattr(platform, "system", lambda: system)
        monkeypatch.setattr(run, "ROOT", Path(project))
        monkeypatch.setattr(Path, "home", lambda: Path(home))
        return run.environment_folder()

    fits, deep = "p" * 67, "p" * 68  # with \.venv\Lib\site-packages\ and 167 more: 259 and 260
    assert folder_for("Windows", fits, "home") == Path(fits, ".venv")
    assert folder_for("Windows", deep, "home") == Path("home", ".mlp-lab-venv")
    assert folder_for("Linux", deep, "home") == Path(deep, ".venv")
    with pytest.raises(SystemExit, match="so deep a folder"):
        folder_for("Windows", deep, deep)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("γ b") / ".venv"
    run.prepare(folder)
    return folder


@pytest.mark.slow
def test_a_sound_environment_is_kept_and_installed_into_once(built, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(run, "ROOT", tmp_path)
    for text, installs in (("# one", True), ("# one", False), ("# two", True)):
        (tmp_path / "requirements.txt").write_text(text, encoding="utf-8")
        run.prepare(built)
        run.install(built, "requirements.txt")
        said = capfd.readouterr().err
        assert ("Installing" in said, "built again" in said) == (installs, False)


@pytest.mark.slow
def test_another_pythons_environment_is_recognised(built, monkeypatch):
    answers = {run.python_in(built): b".cp311-win_amd64.pyd", sys.executable: b".cp315.pyd"}
    monkeypatch.setattr(run, "output_of", lambda python, _: answers[python])
    assert run.why_unusable(built) == "was made by another Python"


@pytest.mark.slow
def test_a_moved_or_broken_environment_is_built_again(built, tmp_path, capfd):
    folder = shutil.copytree(built, tmp_path / ".venv", symlinks=True)
    (receipt := folder / "installed-requirements.txt").touch()
    assert run.why_unusable(folder) == "was moved"
    Path(run.python_in(folder)).unlink()
    run.prepare(folder)
    assert "does not work, so it is built again" in capfd.readouterr().err
    assert not receipt.exists()
    assert subprocess.call([run.python_in(folder), "-m", "pip", "--version"]) == 0


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_link_is_never_emptied(tmp_path):
    (tmp_path / "other").mkdir()
    (kept := tmp_path / "other/kept").touch()
    (tmp_path / ".venv").symlink_to(tmp_path / "other")
    with pytest.raises(SystemExit, match="is a link"):
        run.prepare(tmp_path / ".venv")
    assert kept.exists()
