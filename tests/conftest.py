"""Every test has a home folder of its own, and no CIFAR-10 unless it asks for it."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from mlp_core.data.sources import cifar as cifar_files
from mlp_core.errors import LabError
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.training.devices import use_threads

DATA = Path(os.environ.get("MLP_LAB_DATA") or Path(__file__).parents[2] / "shared/data").resolve()
EXTRACTOR = os.environ.get("MLP_LAB_EXTRACTOR")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--require-all", action="store_true", help="fail, not skip, without data or Chromium"
    )
    parser.addoption("--quick", action="store_true", help="leave out the browser and what is slow")


def pytest_ignore_collect(collection_path, config):
    return (config.getoption("--quick") and collection_path.name == "browser") or None


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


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
    monkeypatch.delenv("MLP_LAB_EXTRACTOR", raising=False)
    use_threads(1)
    return tmp_path / "home"


@pytest.fixture
def cifar(need, monkeypatch):
    monkeypatch.setenv("MLP_LAB_DATA", str(DATA))
    need(cifar_files.find_files(), "full CIFAR-10 in MLP_LAB_DATA or ../shared/data")


@pytest.fixture(scope="session")
def extractor_folder(request, need):
    """The real weights, downloaded as a user's are, and kept in pytest's cache."""
    from mlp_core.data.sources.download import download_extractor

    folder = EXTRACTOR or str(request.config.cache.mkdir("extractor"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLP_LAB_EXTRACTOR", folder)
        try:
            download_extractor(lambda doing, share: None)
        except LabError as error:
            need(False, f"the extractor: {error}")
    return folder


@pytest.fixture
def extractor(home, extractor_folder, monkeypatch):
    monkeypatch.setenv("MLP_LAB_EXTRACTOR", extractor_folder)


@pytest.fixture(autouse=True)
def extractor_for_its_kind(request):
    """Tests that go through every kind of data, or every lesson, come to features too."""
    if "features" in request.node.name.partition("[")[2]:
        request.getfixturevalue("extractor")


@pytest.fixture
def drawings_file(need):
    path = DATA / "drawings.jsonl.gz"
    need(path.exists(), "drawings.jsonl.gz in MLP_LAB_DATA or ../shared/data")
    return path


@pytest.fixture
def workspace(home):
    return Workspace(Store())
