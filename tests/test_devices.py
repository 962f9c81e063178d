"""Choosing a device, on a machine that has no GPU or only seems to have one."""

import pytest
import torch

from mlp_core import LabError
from mlp_core.training.devices import available_devices, preferred_device
from mlp_core.training.trainer import choose_device
from tests.helpers import finish, start, tiny

LARGE = {"width": 512, "batch_size": 320, "epochs": 1}


@pytest.fixture
def broken_gpu(monkeypatch):
    """CUDA says that it is there, and fails at the first tensor."""
    if torch.cuda.is_available():
        pytest.skip("this GPU works")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)


def test_a_missing_device_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert "cuda" not in available_devices()
    with pytest.raises(LabError, match="no CUDA"):
        choose_device(tiny(device="cuda"))


def test_auto_wants_a_gpu_only_for_large_pytorch_networks(broken_gpu):
    assert preferred_device(tiny(device="auto")) == "cpu"
    assert preferred_device(tiny("numpy-mlp", device="auto", **LARGE)) == "cpu"
    assert preferred_device(tiny(device="auto", **LARGE)) == "cuda"


def test_auto_falls_back_from_an_unusable_gpu_and_the_run_records_its_device(broken_gpu, workspace):
    run = finish(workspace, start(workspace, tiny(device="auto", **LARGE)))
    assert (run.status, run.device) == ("finished", "cpu")


def test_asking_for_an_unusable_gpu_fails_that_run_with_a_reason(broken_gpu, workspace):
    run = finish(workspace, start(workspace, tiny(device="cuda")))
    assert run.status == "failed"
    assert "CUDA device failed a trial step" in run.message
