"""BatchNorm folded into the weights gives the same answers."""

import numpy as np
import pytest
import torch
from torch.nn.utils.fusion import fuse_linear_bn_weights

from mlp_core.analysis.folding import fold
from mlp_core.data.datasets import BUILT_IN, load_split
from mlp_core.data.sources.shipped import MNIST
from mlp_core.errors import LabError
from mlp_core.exports import export_model
from mlp_core.exports.script.course import course_of_model
from mlp_core.models.files import from_bytes
from mlp_core.models.shipped import shipped_model
from tests.helpers import tiny, trained

AMOUNTS = next(dataset for dataset in BUILT_IN.values() if dataset.task == "regress")
KINDS = {
    "ensemble": {"members": 3},
    "experts": {"members": 3, "gate": True},
    "residual": {"residual": True},
    "convex": {"convex": True, "activation": "elu"},
    "narrowing and clipped": {"widths": "8-1-4", "soft_clip": True},
    "in NumPy": {"model": "numpy-mlp", "batchnorm": True},
    "regression": {"dataset": AMOUNTS, "train_size": 64, "members": 2},
}


def test_the_folded_weights_are_pytorchs():
    model = shipped_model("mnist/bn-5")
    folded, given = fold(model), {name: torch.tensor(w) for name, w in model.weights.items()}
    for i in range(1, 6):
        linear = [given[f"linear{i}.{name}"] for name in ("weight", "bias")]
        mean, variance, gamma, beta = (
            given[f"norm{i}.{name}"] for name in ("running_mean", "running_var", "gamma", "beta")
        )
        fused = fuse_linear_bn_weights(*linear, mean, variance, 1e-5, gamma, beta)
        for name, expected in zip(("weight", "bias"), fused, strict=True):
            own = folded.weights[f"linear{i}.{name}"]
            np.testing.assert_allclose(own, expected.detach(), rtol=1e-5, atol=1e-6)
    assert model.architecture.parameter_count - folded.architecture.parameter_count == 2 * 500


@pytest.mark.parametrize("kind", KINDS)
def test_a_folded_file_gives_the_same_outputs(kind):
    model = trained(tiny(**KINDS[kind]))
    folded = from_bytes(export_model(fold(model), "safetensors"))
    inputs = load_split(model.dataset, "validation").inputs[:200]
    assert not [name for name in fold(model).weights if name.startswith("norm")]
    np.testing.assert_allclose(folded.logits(inputs), model.logits(inputs), rtol=1e-4, atol=1e-4)


def test_no_training_code_claims_to_make_a_folded_model():
    with pytest.raises(LabError, match="does not say how it was trained"):
        course_of_model(fold(shipped_model("mnist/bn-5")), MNIST)
