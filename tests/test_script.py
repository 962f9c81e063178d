"""The training program: it needs no MLP Lab, and ends where the run did."""

import ast
import io
import os
import re
import runpy
import subprocess
import sys
import zipfile
from typing import get_args

import msgspec
import numpy as np
import pytest
import torch

from mlp_core import LabError, load_model
from mlp_core.cli import main
from mlp_core.data.datasets import load_split
from mlp_core.data.description import KindName
from mlp_core.data.sources.shipped import MNIST
from mlp_core.exports import export_model
from mlp_core.exports.script.course import Course, course_of_model, course_of_run
from mlp_core.exports.script.saving import script_files, script_zip
from mlp_core.exports.script.writing import training_script
from mlp_core.models.architecture import NETWORKS
from mlp_core.models.shipped import SHIPPED
from mlp_core.training.presets import make_recipe
from mlp_core.training.recipe import SETTINGS, Recipe
from mlp_core.training.trainer import Trainer
from tests.every_kind import NASTY, small_set
from tests.helpers import finish, start, take, trained

BASIS = {
    **{"optimiser": "sgd", "learning_rate": 0.1, "schedule": "constant", "batch_size": 16},
    **{"epochs": 2, "repeats": 1, "depth": 2, "width": 8, "activation": "elu"},
    **{"augmentation": "none", "device": "cpu"},
}
# Each changes how the basis trains. The options of a setting that has them are all tried too.
CHANGES = {
    **{"depth": 0, "width": 5, "widths": "6-3-9", "convex": True, "init_scale": 0.3},
    **{"batchnorm": False, "batchnorm_momentum": 0.5, "learning_rate": 0.03, "batch_size": 7},
    **{"epochs": 3, "repeats": 2, "weight_decay": 0.3, "l1": 0.02, "dropout": 0.3, "seed": 5},
    **{"label_smoothing": 0.2, "train_size": 70, "label_noise": 0.4, "mixup": 0.8, "whitening": 4},
    "init_beta": 0.5,
}
ONLY_SPEED = {"device", "threads", "fused_batchnorm", "bfloat16"}
CASES = [*CHANGES.items()] + [
    (name, option)
    for name, setting in SETTINGS.items()
    for option in setting.options
    if name not in (*ONLY_SPEED, "augmentation") and BASIS.get(name) != option
]
EVERYTHING = {
    **{"optimiser": "muon", "learning_rate": 0.01, "schedule": "one-cycle", "convex": True},
    **{"weight_decay": 0.1, "l1": 0.001, "dropout": 0.1, "label_smoothing": 0.1, "repeats": 2},
    **{"label_noise": 0.2, "mixup": 0.3, "whitening": 6, "augmentation": "full"},
}


def recipe_for(dataset, network="bn-5", **changes):
    settings = BASIS | changes
    settings.setdefault("batchnorm", network == "bn-5" and settings["depth"] > 0)
    return make_recipe(dataset, network, "original", **settings)


def run_script(course, folder):
    for name, content in script_files(course).items():
        (folder / name).write_bytes(content)
    assert_all_of_it_is_used((folder / "train.py").read_text(encoding="ascii"))
    return runpy.run_path(str(folder / "train.py"))


def assert_all_of_it_is_used(code):
    body = ast.parse(code).body
    nodes = [node for statement in body for node in ast.walk(statement)]
    read = {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Load}
    read |= {ast.unparse(node.target) for node in nodes if isinstance(node, ast.AugAssign)}
    made = {node.id for node in nodes if isinstance(node, ast.Name)}
    made |= {node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    made |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    assert made - read <= {"_"}
    assert [line for line in code.splitlines() if len(line) > 100] == []


def assert_same_network(names, model, atol=2e-3):
    expected = model.logits(load_split(model.dataset, "test").inputs)
    np.testing.assert_allclose(names["logits"](names["x_test"]), expected, atol=atol)


def test_every_setting_is_handled():
    """A new setting needs its lines in the templates, and a value in CHANGES."""
    assert set(Recipe.__struct_fields__) - set(SETTINGS) == {"dataset", "architecture"}
    assert {name for name, _ in CASES} | ONLY_SPEED | {"augmentation"} == set(SETTINGS)


@pytest.mark.parametrize("network", ["bn-5", "numpy-mlp"])
@pytest.mark.parametrize(("name", "value"), CASES)
def test_a_setting_does_what_it_does_in_the_app(workspace, tmp_path, network, name, value):
    dataset = small_set(workspace, "points")
    recipe, basis = recipe_for(dataset, network, **{name: value}), recipe_for(dataset, network)
    model = trained(recipe)
    assert_same_network(run_script(Course(recipe, [], keeps_best=False), tmp_path), model)
    if network == "bn-5" or name not in (
        "batchnorm",
        "batchnorm_momentum",
        "init_beta",
    ):  # or the test would prove nothing
        inputs = load_split(dataset, "test").inputs
        assert np.abs(model.logits(inputs) - trained(basis).logits(inputs)).max() > 0.01


@pytest.mark.parametrize("network", ["bn-5", "numpy-mlp"])
@pytest.mark.parametrize("strength", [o for o in SETTINGS["augmentation"].options if o != "none"])
@pytest.mark.parametrize("kind", ["digits", "grey", "photo", "mirrored"])
def test_augmented_batches_are_those_of_the_run(workspace, tmp_path, kind, strength, network):
    """Long enough for a second, shorter chunk, which ends in part of a batch."""
    changes = {"augmentation": strength, "label_noise": 0.3, "batch_size": 100, "repeats": 27}
    recipe = recipe_for(small_set(workspace, kind), network, **changes)
    names, batches = run_script(Course(recipe, [], last_step=1), tmp_path), Trainer(recipe).batches
    ours = list(names["batches"](1))
    assert len(ours) == recipe.steps_per_epoch > 10
    for step, (x, labels) in enumerate(ours, start=recipe.steps_per_epoch):
        assert labels.tolist() == batches[step][1].tolist()
        differ = np.abs(np.asarray(x) - batches[step][0].numpy()) > 1e-4
        assert differ.mean() < 1e-3  # in a warp, rounding can tip a pixel over to its neighbour


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("kind", get_args(KindName))
def test_it_lands_on_the_run_for_every_kind_of_data(workspace, tmp_path, capsys, kind, network):
    dataset = small_set(workspace, kind)
    short = {"epochs": 3, "repeats": 1, "batch_size": 16, "device": "cpu", "bfloat16": False}
    run = finish(workspace, start(workspace, make_recipe(dataset, network, **short), NASTY))
    names = run_script(course_of_run(workspace.store, run), tmp_path)
    *_, validation, test = re.findall(r"accuracy ([\d.]+)%", capsys.readouterr().out)
    assert float(validation) == pytest.approx(100 * run.best.val_accuracy, abs=1)
    assert float(test) == pytest.approx(100 * run.best.test_accuracy, abs=1)
    assert names["data"]["y_val"].tolist() == load_split(dataset, "validation").labels.tolist()
    assert "SystemExit" not in (tmp_path / "train.py").read_text(encoding="ascii")


@pytest.mark.parametrize("depth", [0, 1, 3])
@pytest.mark.parametrize("network", ["bn-5", "numpy-mlp"])
def test_all_settings_at_once(workspace, tmp_path, network, depth):
    recipe = recipe_for(small_set(workspace, "mirrored"), network, depth=depth, **EVERYTHING)
    names = run_script(Course(recipe, [], keeps_best=False), tmp_path)
    assert_same_network(names, trained(recipe), atol=0.02)


@pytest.mark.parametrize("which", ["best", "last"])
def test_it_repeats_a_change_of_rate_and_a_stop(workspace, tmp_path, which):
    run = start(workspace, recipe_for(small_set(workspace, "points"), epochs=9))
    job = take(workspace, run)
    while workspace.get(run.id).step < 2 * run.recipe.steps_per_epoch:
        job.advance(0)
    workspace.set_learning_rate(run.id, 3.0)  # so large that the last weights are not the best
    for _ in range(3):
        job.advance(0)
    workspace.stop(run.id)
    while job.advance():
        pass
    run = workspace.get(run.id)
    assert run.best.step < run.step and run.rate_changes
    model_id = run.id + "/last" * (which == "last")
    assert main(["export", model_id, str(tmp_path / "again.py")]) == 0
    assert_same_network(runpy.run_path(str(tmp_path / "again.py")), load_model(model_id), atol=0.02)


@pytest.mark.parametrize("network", ["bn-5", "numpy-mlp"])
def test_it_runs_by_itself_from_another_folder(workspace, tmp_path, network):
    recipe = make_recipe(MNIST, network, train_size=1024, repeats=1, epochs=2, device="cpu")
    run = finish(workspace, start(workspace, recipe))
    with zipfile.ZipFile(io.BytesIO(script_zip(course_of_run(workspace.store, run)))) as archive:
        archive.extractall(folder := tmp_path / "my work é")
    for barred in ["mlp_core", "scipy", *["torch"] * (network == "numpy-mlp")]:
        (folder / f"{barred}.py").write_text("raise ImportError", encoding="ascii")
    windows = os.environ | {"PYTHONIOENCODING": "cp1252", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-W", "error::UserWarning:__main__", str(folder / "train.py")]
    output = subprocess.check_output(command, cwd=tmp_path, env=windows, encoding="ascii")
    assert float(output.split()[-1][:-1]) == pytest.approx(100 * run.best.test_accuracy, abs=1)
    assert len(list(folder.glob("train-weights.*"))) == 1


@pytest.mark.parametrize("model_id", SHIPPED)
def test_a_shipped_model_has_its_program(model_id):
    model = load_model(model_id)
    code = training_script(course_of_model(model, model.dataset, finished=True))
    assert_all_of_it_is_used(code)
    assert f"EPOCHS = {model.card.recipe['epochs']}\n" in code


def test_a_plain_recipe_gives_a_short_program(workspace):
    code = training_script(Course(recipe_for(small_set(workspace, "table"), batchnorm=False), []))
    assert len([line for line in code.splitlines() if line]) < 100
    assert not re.search("augment|dropout|muon|decay|noise|mixup|batchnorm", code, re.IGNORECASE)


def test_an_exported_file_gives_the_program_of_its_run(workspace, tmp_path):
    run = finish(workspace, start(workspace, recipe_for(small_set(workspace, "table"))))
    (tmp_path / "m.npz").write_bytes(export_model(model := load_model(run.id), "npz"))
    assert main(["export", str(tmp_path / "m.npz"), str(tmp_path / "it's é.py")]) == 0
    names = runpy.run_path(str(tmp_path / "it's é.py"))
    assert_same_network(names, model)
    names["net"].load_state_dict(torch.load(tmp_path / "it's é-weights.pth", weights_only=True))


@pytest.mark.parametrize(
    "forged",
    [{"learning_rate": "1; import os"}, {"rate_changes": [[1, "os"]]}, {"widths": "os"}, {"x": 1}],
)
def test_what_a_file_says_of_its_recipe_never_becomes_code(forged):
    model = load_model("mnist/bn-5")
    model = model.with_card(msgspec.structs.replace(model.card, recipe=model.card.recipe | forged))
    with pytest.raises(LabError, match="does not say how"):
        course_of_model(model, model.dataset)


def test_a_name_that_would_hide_a_module_is_refused(workspace):
    with pytest.raises(LabError, match="would hide"):
        script_files(Course(recipe_for(small_set(workspace, "points")), []), "code")
