"""The training program: it needs no MLP Lab, and lands near the run."""

import ast
import io
import os
import re
import runpy
import subprocess
import sys
import zipfile
from types import SimpleNamespace
from typing import get_args

import msgspec
import numpy as np
import pytest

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
from mlp_core.models.network import initial_weights
from mlp_core.models.shipped import SHIPPED
from mlp_core.training.batches import Batches
from mlp_core.training.presets import make_recipe
from mlp_core.training.recipe import SETTINGS, Recipe
from tests.every_kind import NASTY, small_set
from tests.helpers import finish, start, take, trained

BASIS = {
    **{"optimiser": "sgd", "learning_rate": 0.1, "schedule": "constant", "batch_size": 16},
    **{"epochs": 2, "repeats": 1, "depth": 2, "width": 8, "activation": "elu"},
    **{"batchnorm": False, "augmentation": "none", "device": "cpu"},
}
# Each changes how the basis trains. The options of a setting that has them are all tried too.
CHANGES = {
    **{"depth": 0, "width": 5, "widths": "6-3-9", "convex": True, "init_scale": 0.3},
    **{"batchnorm": True, "batchnorm_momentum": 0.5, "learning_rate": 0.03, "batch_size": 7},
    **{"epochs": 3, "repeats": 2, "weight_decay": 0.3, "l1": 0.02, "seed": 5, "init_beta": 0.5},
    **{"label_smoothing": 0.2, "train_size": 70, "label_noise": 0.4, "whitening": 4},
    **{"layernorm": True, "residual": True, "balance": True, "soft_clip": True},
}
ACTS_WITH = {"batchnorm_momentum": "batchnorm", "init_beta": "layernorm", "constraint": "convex"}
OWN_TEST = {
    "dropout",
    "mixup",
    "augmentation",
    "members",
    "gate",
    "fold",
    "start_from",
    "inputs",
}  # named in one below
ONLY_SPEED = {"device", "threads", "fused_batchnorm", "bfloat16"}
CASES = [*CHANGES.items()] + [
    (name, option)
    for name, setting in SETTINGS.items()
    for option in setting.options
    if name not in ONLY_SPEED | OWN_TEST
    and option != BASIS.get(name, make_recipe(MNIST, "bn-5", "original").settings[name])
]
EVERYTHING = {
    **{"optimiser": "muon", "learning_rate": 0.01, "schedule": "one-cycle", "convex": True},
    **{"weight_decay": 0.1, "l1": 0.001, "label_smoothing": 0.1, "repeats": 2, "balance": True},
    **{"label_noise": 0.2, "whitening": 6, "loss": "squared"},
}
each_library = pytest.mark.parametrize("network", ["bn-5", "numpy-mlp"])


def recipe_for(dataset, network="bn-5", **changes):
    return make_recipe(dataset, network, "original", **BASIS | changes)


def load_script(course, folder, edit=str):
    """What the program defines."""
    for name, content in script_files(course).items():
        (folder / name).write_bytes(content)
    assert_all_of_it_is_used(code := (folder / "train.py").read_text(encoding="ascii"))
    exec(edit(code), names := {"__file__": str(folder / "train.py"), "__name__": "train"})
    return SimpleNamespace(**names)


def saved_by_script(recipe, folder):
    load_script(Course(recipe, [], keeps_best=False), folder).main()
    return load_model(folder / "train-model.npz")


def distance(first, second):
    """Between two models' outputs, in the labels' deviations for a regression."""
    inputs, labels = load_split(second.dataset, "test")
    unit = 1 if second.dataset.classes else labels.std()
    return np.abs(first.logits(inputs) - second.logits(inputs)).max() / unit


def assert_all_of_it_is_used(code):
    body = ast.parse(code).body
    nodes = [node for statement in body for node in ast.walk(statement)]
    read = {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Load}
    read |= {ast.unparse(node.target) for node in nodes if isinstance(node, ast.AugAssign)}
    read |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    made = {node.id for node in nodes if isinstance(node, ast.Name)}
    made |= {node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    made |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    assert made - read <= {"_"}
    assert [line for line in code.splitlines() if len(line) > 100] == []


def test_every_setting_is_handled():
    """A new setting needs its lines in exports/script/program, and a value in CHANGES."""
    assert set(Recipe.__struct_fields__) - set(SETTINGS) == {"dataset", "architecture", "metric"}
    assert {name for name, _ in CASES} | ONLY_SPEED | OWN_TEST == set(SETTINGS)


@each_library
@pytest.mark.parametrize(("name", "value"), CASES)
def test_a_setting_does_what_it_does_in_the_app(workspace, tmp_path, network, name, value):
    dataset = small_set(workspace, "points")
    needed = {ACTS_WITH[name]: True} if name in ACTS_WITH else {}
    model = trained(recipe := recipe_for(dataset, network, **needed, **{name: value}))
    effect = distance(model, trained(recipe_for(dataset, network, **needed)))
    assert effect > 0.005
    # nn.BatchNorm1d trains with the biased variance, and the app with the unbiased one.
    is_close = network == "bn-5" and recipe.architecture.batchnorm
    assert distance(saved_by_script(recipe, tmp_path), model) < (effect / 4 if is_close else 1e-3)


@each_library
@pytest.mark.parametrize("depth", [0, 1, 3])
@pytest.mark.parametrize("kind", ["mirrored", "large"])
def test_all_settings_at_once(workspace, tmp_path, network, depth, kind):
    changes = EVERYTHING | {"depth": depth, "residual": depth > 1}
    changes |= {"balance": False, "label_smoothing": 0, "whitening": 2} if kind == "large" else {}
    recipe = recipe_for(small_set(workspace, kind), network, **changes)
    assert distance(saved_by_script(recipe, tmp_path), trained(recipe)) < 0.02


@each_library
def test_members_learn_each_on_its_own_and_are_averaged(workspace, tmp_path, network):
    recipe = recipe_for(small_set(workspace, "amounts"), network, members=3, whitening=2)
    script = load_script(Course(recipe, [], keeps_best=False), tmp_path)
    script.main()
    model, data = load_model(tmp_path / "train-model.npz"), script.load_data()
    assert distance(model.member(0), trained(recipe.changed({"members": 1}))) < 1e-3
    assert not np.allclose(*model.weights["linear1.weight"][1:], atol=0.01)
    answers = script.predict(script.train(data), data["x_test"], data)
    np.testing.assert_allclose(answers, model.predict(data["x_test"]), rtol=1e-5)


@each_library
@pytest.mark.parametrize("kind", ["points", "amounts"])
@pytest.mark.parametrize("more", [{}, {"optimiser": "muon", "l1": 0.01, "weight_decay": 0.2}])
def test_experts_and_their_gate_learn_as_in_the_app(workspace, tmp_path, network, kind, more):
    """The two draw the first weights in another order, so the program is given the app's."""
    experts = {"members": 3, "gate": True, "convex": True, "learning_rate": 0.02}
    recipe = recipe_for(small_set(workspace, kind), network, **experts, **more)
    first = initial_weights(recipe.architecture, recipe.seed)
    parts = [{name: w[k] for name, w in first.items() if "gate" not in name} for k in range(3)]
    parts += [{f"linear1.{name}": first[f"gate.{name}"] for name in ("weight", "bias")}]

    def initialise(weights, rng):
        for name, values in parts.pop(0).items():
            weights[name][:] = values

    script = load_script(Course(recipe, [], keeps_best=False), tmp_path)
    script.main.__globals__["initialise"] = initialise
    script.main()
    assert distance(load_model(tmp_path / "train-model.npz"), trained(recipe)) < 1e-3


def test_a_later_fold_trains_and_validates_on_its_own_examples(workspace, tmp_path):
    recipe = recipe_for(small_set(workspace, "table"), fold=3)
    assert distance(saved_by_script(recipe, tmp_path), trained(recipe)) < 1e-3
    with np.load(tmp_path / "train-data.npz") as data:
        np.testing.assert_array_equal(data["x_val"], recipe.split("validation").inputs)


@pytest.mark.parametrize("network", ["ioc-nn", "numpy-mlp"])
def test_start_from_goes_on_from_the_shipped_weights(workspace, tmp_path, network):
    shipped = load_model(f"mnist/{network}")
    same = {name: getattr(shipped.architecture, name) for name in ("depth", "width", "activation")}
    digits = small_set(workspace, "digits")
    recipe = recipe_for(digits, network, start_from=f"mnist/{network}", learning_rate=0.001, **same)
    model = trained(recipe)
    assert distance(saved_by_script(recipe, tmp_path), model) < 0.01 < distance(shipped, model)


@each_library
def test_dropout_drops_its_share_in_training_alone(workspace, tmp_path, network):
    recipe = recipe_for(small_set(workspace, "points"), network, dropout=0.3, depth=1, width=2000)
    script = load_script(Course(recipe, []), tmp_path)
    model, x = script.Model(script.make_network()), np.ones((1, recipe.dataset.in_size), np.float32)
    script.initialise(model.weights, np.random.default_rng(0))
    np.testing.assert_array_equal(model.outputs(x), model.outputs(x))
    before = model.weights["linear1.bias"].copy()
    model.learn(x, np.array([[1.0, 0.0]]), 0.1)
    assert np.mean(model.weights["linear1.bias"] == before) == pytest.approx(0.3, abs=0.04)


def drawn_by_both(recipe, folder):
    """An epoch's inputs and targets: the program's, and the app's."""
    script, batches = load_script(Course(recipe, []), folder), Batches(recipe, "cpu")
    ours, theirs = list(script.batches(script.load_data(), 0)), []
    for step in range(recipe.steps_per_epoch):
        x, _, targets = (each.numpy() for each in batches.draw(step))
        theirs.append((x, targets))
    return ([np.concatenate(part) for part in zip(*each, strict=True)] for each in (ours, theirs))


def test_mixup_blends_as_much_as_in_the_app(workspace, tmp_path):
    recipe = recipe_for(small_set(workspace, "points"), mixup=0.8, repeats=60)
    (x, targets), (apps_x, apps_targets) = drawn_by_both(recipe, tmp_path)
    assert targets.max(axis=1).mean() == pytest.approx(apps_targets.max(axis=1).mean(), abs=0.01)
    assert x.var() == pytest.approx(apps_x.var(), rel=0.05)
    assert x.var() < 0.8


@pytest.mark.parametrize("strength", [o for o in SETTINGS["augmentation"].options if o != "none"])
@pytest.mark.parametrize("kind", ["mnist", "photo", "mirrored"])
def test_augmentation_changes_pictures_as_much_as_in_the_app(workspace, tmp_path, kind, strength):
    """The examples come in the same order, so each can be held against its original."""
    dataset = MNIST if kind == "mnist" else small_set(workspace, kind)
    plain = recipe_for(dataset, train_size=40, repeats=100, batch_size=100, epochs=1)
    (x, _), (apps_x, _) = drawn_by_both(plain.changed({"augmentation": strength}), tmp_path)
    batches = Batches(plain, "cpu")
    original = np.concatenate([batches[step].x for step in range(plain.steps_per_epoch)])
    assert np.abs(x - original).mean() == pytest.approx(np.abs(apps_x - original).mean(), rel=0.06)
    _, (again, _) = drawn_by_both(plain.changed({"augmentation": strength, "seed": 1}), tmp_path)
    ours, apps, by_chance = (each.mean(axis=0) for each in (x, apps_x, again))
    assert np.abs(ours - apps).mean() < 2 * np.abs(by_chance - apps).mean()


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("kind", [*get_args(KindName), "amounts", "skewed"])
def test_it_lands_near_the_run_for_every_kind_of_data(workspace, tmp_path, capsys, kind, network):
    dataset = small_set(workspace, kind)
    short = {"epochs": 3, "repeats": 2, "batch_size": 32, "device": "cpu", "bfloat16": False}
    short |= {"augmentation": "none", "dropout": 0, "mixup": 0, "members": 1}  # drawn otherwise
    short |= {"inputs": "features", "batch_size": 10, "repeats": 4} if kind == "features" else {}
    run = finish(workspace, start(workspace, make_recipe(dataset, network, **short), NASTY))
    load_script(course_of_run(workspace.store, run), tmp_path).main()
    said = re.findall(r" (-?[\d.]+)(%?)\n", capsys.readouterr().out)
    *_, baseline, validation, test = (float(n) / (100 if share else 1) for n, share in said)
    assert (validation, test) == pytest.approx((run.best.val_score, run.best.test_score), abs=0.05)
    assert baseline == pytest.approx(run.baseline(), abs=1e-3)
    model = load_model(tmp_path / "train-model.npz")
    assert model.score(*load_split(dataset, "test")).value == pytest.approx(test, abs=1e-3)
    assert model.card.metrics.test_score == pytest.approx(test, abs=1e-3)
    assert "{{ 7" not in (tmp_path / "train.py").read_text(encoding="ascii")


@each_library
@pytest.mark.parametrize(
    ("added", "hidden"),
    [
        ("nn.Linear(8, 8), nn.ELU(),", [8, 8, 8]),
        ("nn.Linear(8, 5), nn.ELU(), nn.Linear(5, 8), nn.ELU(),", [8, 8, 5, 8]),
        ("nn.Linear(8, 8),", None),
        ("nn.ELU(),", None),
    ],
)
def test_a_layer_added_by_hand_is_saved_or_explained(
    workspace, tmp_path, capsys, network, added, hidden
):
    def edit(code):
        more = added.replace("nn.", "") if network == "numpy-mlp" else added
        return re.sub(r"(nn\.)?Linear\(8, 2\)", lambda last: more + last[0], code)

    recipe = recipe_for(small_set(workspace, "points"), network, optimiser="muon")
    script = load_script(Course(recipe, []), tmp_path, edit)
    script.main()
    assert ("cannot express" in capsys.readouterr().out) == (hidden is None)
    assert (tmp_path / "train-model.npz").exists() == (hidden is not None)
    if hidden:
        model, data = load_model(tmp_path / "train-model.npz"), script.load_data()
        outputs = script.train(data).outputs(script.standardise(data["x_test"], data))
        assert model.architecture.hidden == hidden
        np.testing.assert_allclose(model.logits(data["x_test"]), outputs, atol=1e-4)


def test_without_its_data_it_says_how_to_get_it(workspace, tmp_path):
    script = load_script(Course(recipe_for(small_set(workspace, "points")), []), tmp_path)
    (tmp_path / "train-data.npz").unlink()
    with pytest.raises(SystemExit, match=r"train-data\.npz .* Runs page"):
        script.main()


@pytest.mark.parametrize("which", ["best", "last"])
def test_it_repeats_a_change_of_rate_and_a_stop(workspace, tmp_path, which):
    recipe = recipe_for(small_set(workspace, "points"), "numpy-mlp", epochs=9, batchnorm=True)
    run = start(workspace, recipe)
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
    runpy.run_path(str(tmp_path / "again.py"), run_name="__main__")
    assert distance(load_model(tmp_path / "again-model.npz"), load_model(model_id)) < 0.02


@each_library
@pytest.mark.slow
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
    assert float(output.split()[-1][:-1]) == pytest.approx(100 * run.best.test_accuracy, abs=5)
    assert load_model(folder / "train-model.npz").architecture == recipe.architecture


@pytest.mark.parametrize("model_id", SHIPPED)
def test_a_shipped_model_has_its_program(model_id):
    model = load_model(model_id)
    code = training_script(course_of_model(model, model.dataset, finished=True))
    assert_all_of_it_is_used(code)
    assert f"EPOCHS = {model.card.recipe['epochs']}\n" in code


def test_a_plain_recipe_gives_a_short_program(workspace):
    code = training_script(Course(recipe_for(small_set(workspace, "table"), batchnorm=False), []))
    code = code.partition("# Saving it")[0]
    assert len([line for line in code.splitlines() if line]) < 135
    assert not re.search(
        "augment|dropout|muon|decay|noise|mixup|batchnorm|member", code, re.IGNORECASE
    )


def test_an_exported_file_gives_the_program_of_its_run(workspace, tmp_path):
    run = finish(workspace, start(workspace, recipe_for(small_set(workspace, "table"))))
    (tmp_path / "m.npz").write_bytes(export_model(model := load_model(run.id), "npz"))
    assert main(["export", str(tmp_path / "m.npz"), str(tmp_path / "it's é.py")]) == 0
    runpy.run_path(str(tmp_path / "it's é.py"), run_name="__main__")
    assert distance(load_model(tmp_path / "it's é-model.npz"), model) < 1e-3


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
