"""The models in assets/: how good they are, and that they say the truth about it."""

import numpy as np
import pytest

from benchmarks.pen_data import part_of, share_read
from mlp_core import load_model
from mlp_core.analysis.evaluation import evaluate, stored_evaluation
from mlp_core.data.datasets import input_statistics, load_split
from mlp_core.data.kinds.ink.drawings import drawing_lines, parse_drawing
from mlp_core.data.sources.shipped import CIFAR10
from mlp_core.models.shipped import FOLDER, SHIPPED
from mlp_core.paths import ASSETS
from mlp_core.training.presets import make_recipe
from tests.helpers import recipe_of

TARGETS = dict(zip(SHIPPED, (0.91, 0.994, 0.98, 0.98, 0.38, 0.58, 0.54, 0.54, 0.7), strict=True))


@pytest.mark.parametrize("model_id", SHIPPED)
@pytest.mark.slow
def test_accuracy_and_stored_figures(model_id, request):
    model = load_model(model_id)
    if (dataset := model.dataset) == CIFAR10:
        request.getfixturevalue("cifar")
    stored, fresh = stored_evaluation(model), evaluate(model)
    assert fresh.accuracy >= TARGETS[model_id]
    assert model.card.metrics.test_accuracy == pytest.approx(fresh.accuracy, abs=3e-4)
    validation = model.accuracy(*load_split(dataset, "validation"))
    assert model.card.metrics.val_accuracy == pytest.approx(validation, abs=5e-4)
    assert (stored.correct != fresh.correct).sum() <= 3  # near ties, on another CPU
    assert np.abs(np.subtract(stored.confusion, fresh.confusion)).sum() <= 6
    for name in ("train_loss", "train_accuracy", "val_loss", "test_loss"):
        assert getattr(stored, name) == pytest.approx(getattr(fresh, name), abs=1e-3)
    for change, curve in fresh.robustness.items():
        assert stored.robustness[change] == pytest.approx(curve, abs=0.02)
    counts = ([b.count for b in e.reliability] for e in (stored, fresh))
    np.testing.assert_allclose(*counts, atol=3)
    np.testing.assert_allclose([model.input_mean, model.input_std], input_statistics(dataset))


@pytest.mark.parametrize("model_id", SHIPPED)
def test_the_shipped_preset_is_the_recipe_in_the_file(model_id):
    model = load_model(model_id)
    preset = "wide" if model_id == "cifar10/wide" else "shipped"
    stored = recipe_of(model.card.recipe)
    assert stored.device in ("auto", "cpu")
    network = model.architecture.model
    assert stored == make_recipe(model.dataset, network, preset, device=stored.device)
    assert model.card.recipe["rate_changes"] == []


@pytest.mark.slow
def test_bn_5_reads_the_handwriting_of_held_out_sources(drawings_file):
    held_out = part_of(drawings_file)
    assert len(held_out) == 4399
    assert share_read(load_model("mnist/bn-5"), held_out) >= 0.986


def test_bn_5_reads_the_drawings_that_were_once_misread(drawings_file, need):
    path = drawings_file.parent / "failing" / "misread-drawings.jsonl"
    need(path.exists(), "failing/misread-drawings.jsonl beside the drawings")
    assert (
        share_read(load_model("mnist/bn-5"), [parse_drawing(d) for _, d in drawing_lines(path)])
        == 1
    )


def test_the_wide_model_stays_under_20_mb_and_the_other_assets_under_30():
    wide = (FOLDER / "cifar10" / "wide.safetensors").stat().st_size
    assert wide < 20e6
    assert sum(file.stat().st_size for file in ASSETS.rglob("*")) - wide < 30e6
