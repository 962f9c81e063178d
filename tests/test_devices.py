"""Choosing a device, on a machine that has no GPU or only seems to have one."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from mlp_core import LabError
from mlp_core.data.sources.shipped import MNIST
from mlp_core.training import devices
from mlp_core.training.devices import available_devices, preferred_device
from mlp_core.training.presets import make_recipe
from tests.helpers import finish, start, tiny

LARGE = {"width": 512, "batch_size": 320, "epochs": 1000}


@pytest.fixture
def broken_gpu(monkeypatch):
    """CUDA says that it is there, and fails at the first tensor."""
    if torch.cuda.is_available():
        pytest.skip("this GPU works")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)


def test_a_missing_device_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(devices.shutil, "which", lambda name: None)
    assert "cuda" not in available_devices()
    with pytest.raises(LabError, match="no CUDA"):
        preferred_device(tiny(device="cuda"))


def test_auto_wants_a_gpu_only_for_long_pytorch_runs(broken_gpu):
    assert preferred_device(tiny(device="auto")) == "cpu"
    assert preferred_device(tiny("numpy-mlp", device="auto", **LARGE)) == "cpu"
    assert preferred_device(tiny(device="auto", **LARGE)) == "cuda"


def test_a_search_of_short_runs_is_long_enough_for_a_gpu(broken_gpu):
    sprint = make_recipe(MNIST, preset="sprint")
    assert (preferred_device(sprint), preferred_device(sprint, runs=54)) == ("cpu", "cuda")


def test_a_mac_keeps_all_but_long_runs_on_its_cpu(monkeypatch):
    monkeypatch.setattr(devices, "available_devices", lambda: ["mps", "cpu"])
    presets = "default", "original", "shipped"
    assert [preferred_device(make_recipe(MNIST, preset=p)) for p in presets] == [
        "cpu",
        "cpu",
        "mps",
    ]


def test_all_work_on_a_gpu_has_one_thread():
    with ThreadPoolExecutor(3) as callers:
        used = callers.map(lambda _: devices.on_its_thread("mps", threading.get_ident), range(30))
        assert len(set(used)) == 1


@pytest.mark.parametrize(("cuda", "cause"), [("13.0", "may be too old"), (None, "without CUDA")])
def test_an_nvidia_card_that_pytorch_cannot_use_is_explained(monkeypatch, cuda, cause):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    monkeypatch.setattr(devices.shutil, "which", lambda name: name)
    with pytest.raises(LabError, match=cause):
        preferred_device(tiny(device="cuda"))


def test_auto_falls_back_from_an_unusable_gpu_and_the_run_records_its_device(
    broken_gpu, workspace, monkeypatch
):
    monkeypatch.setitem(devices.GAINS_FROM, "cuda", 0)
    monkeypatch.setattr(devices, "LEAST_GPU_STEP", 0)
    run = finish(workspace, start(workspace, tiny(device="auto")))
    assert (run.status, run.device) == ("finished", "cpu")


def test_asking_for_an_unusable_gpu_fails_that_run_with_a_reason(broken_gpu, workspace):
    run = finish(workspace, start(workspace, tiny(device="cuda")))
    assert run.status == "failed"
    assert "CUDA device failed a trial step" in run.message
