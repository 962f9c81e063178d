"""Every test has a home folder of its own, and no CIFAR-10 unless it asks for it."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from mlp_core.data.sources import cifar as cifar_files
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.training.devices import use_threads

DATA = Path(os.environ.get("MLP_LAB_DATA") or Path(__file__).parents[2] / "shared/data").resolve()

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--require-all", action="store_true", help="fail, not skip, without data or Chromium"
    )


@pytest.fixture(scope="session")
def need(request):
    def check(present, what):
        if not present:
            give_up = pytest.fail if request.config.getoption("--require-all") else pytest.skip
            give_up(f"needs {what}")

    return check


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MLP_LAB_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("MLP_LAB_DATA", raising=False)
    use_threads(1)
    return tmp_path / "home"


@pytest.fixture
def cifar(need, monkeypatch):
    monkeypatch.setenv("MLP_LAB_DATA", str(DATA))
    need(cifar_files.find_files(), "full CIFAR-10 in MLP_LAB_DATA or ../shared/data")


@pytest.fixture
def drawings_file(need):
    path = DATA / "drawings.jsonl.gz"
    need(path.exists(), "drawings.jsonl.gz in MLP_LAB_DATA or ../shared/data")
    return path


@pytest.fixture
def workspace(home):
    return Workspace(Store())
