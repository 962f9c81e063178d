"""widths, dropout, l1 and init_scale=0, in PyTorch and NumPy."""

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

from mlp_core import LabError, load_model
from mlp_core.data.datasets import BUILT_IN
from mlp_core.models.network import initial_weights
from mlp_core.training.batches import Batches
from tests.helpers import assert_same_weights, finish, start, take, tiny, trained

ALL = {"widths": "8-4-4-4-2", "dropout": 0.25, "l1": 0.001}


@pytest.mark.parametrize("model", ["bn-5", "numpy-mlp"])
def test_steps_with_dropout_and_l1_match_autograd_on_the_penalised_loss(model):
    plain = {"batchnorm": False, "activation": "tanh", "schedule": "constant", "epochs": 1}
    recipe = tiny(model, widths="8-4", dropout=0.25, l1=0.01, **plain)
    start_weights, batches = initial_weights(recipe.architecture, 0), Batches(recipe, "cpu")
    w = {
        name: torch.tensor(value).double().requires_grad_() for name, value in start_weights.items()
    }
    reference = torch.optim.SGD(w.values(), recipe.learning_rate)
    for step in range(recipe.total_steps):
        (x, labels, _), masks = batches[step], batches.dropout_masks(step)
        x, labels, *masks = map(torch.as_tensor, (x, labels, *masks))
        x = x.double()
        for i in (1, 2, 3):
            x = x @ w[f"linear{i}.weight"].T + w[f"linear{i}.bias"]
            x = x.tanh() * masks[i - 1] if i < 3 else x
        penalty = sum(value.abs().sum() for value in w.values() if value.ndim == 2)
        reference.zero_grad()
        (cross_entropy(x, labels) + 0.01 * penalty).backward()
        reference.step()
    for name, value in trained(recipe).weights.items():
        np.testing.assert_allclose(value, w[name].detach(), atol=1e-5, err_msg=name)


def test_dropout_drops_its_share_anew_at_each_step_and_keeps_the_mean():
    batches = Batches(tiny(dropout=0.3, width=512, depth=1), "cpu")
    (first,), (second,) = batches.dropout_masks(0), batches.dropout_masks(1)
    assert (first == 0).float().mean() == pytest.approx(0.3, abs=0.02)
    assert first.mean() == pytest.approx(1, abs=0.03)
    assert not torch.equal(first, second)


@pytest.mark.parametrize("dataset", ["mnist", "spiral"])
@pytest.mark.parametrize("model", ["bn-5", "numpy-mlp"])
def test_resuming_is_exact(workspace, model, dataset):
    changes = {"optimiser": "muon", "learning_rate": 0.01, "repeats": 1, "batch_size": 32}
    recipe = tiny(model, BUILT_IN[dataset], **ALL, **changes)
    run = start(workspace, recipe)
    job = take(workspace, run)
    for _ in range(13):
        job.advance(0)
    job.release()
    assert finish(workspace, run).status == "finished"
    resumed = load_model(f"{run.id}/last")
    assert resumed.architecture.sizes[1:-1] == [8, 4, 4, 4, 2]
    assert_same_weights(resumed, trained(recipe))


@pytest.mark.parametrize("model", ["bn-5", "numpy-mlp"])
def test_units_that_start_at_zero_stay_copies_of_each_other(model):
    recipe = tiny(model, init_scale=0, activation="sigmoid", batchnorm=False, depth=1)
    weights = trained(recipe).weights["linear1.weight"]
    assert weights.any()
    np.testing.assert_allclose(weights, np.broadcast_to(weights[0], weights.shape), atol=1e-7)


@pytest.mark.parametrize(
    "widths", ["8--2", "0", "8,4", "2049", "-".join("1" * 11), "9" * 400], ids=range(6)
)
def test_bad_widths_are_explained(widths):
    with pytest.raises(LabError, match="8-4-2"):
        tiny(widths=widths)
