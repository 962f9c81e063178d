"""The exercise form of train.py: what it leaves out, and what its check says of mistakes."""

import ast
import re
import runpy

import pytest

from mlp_core import load_model
from mlp_core.cli import main
from mlp_core.data.datasets import BUILT_IN
from mlp_core.exports.script import assembling, writing
from mlp_core.exports.script.course import Course
from mlp_core.exports.script.saving import script_files
from mlp_core.models.activations import ACTIVATIONS
from mlp_core.training.presets import make_recipe

SMALL = {"epochs": 3, "repeats": 5, "depth": 2, "width": 16, "optimiser": "adamw"}
SMALL |= {"learning_rate": 0.02, "batch_size": 32, "residual": True, "activation": "tanh"}


@pytest.fixture
def report(tmp_path, monkeypatch, capsys):
    """What the check says of each part, in a program that is blank, or solved and then edited."""

    def run(edit=None, dataset="xor", **changes):
        if edit:
            monkeypatch.setattr(writing, "blanked", edit)
        recipe = make_recipe(BUILT_IN[dataset], "bn-5", "original", **SMALL | changes)
        for name, content in script_files(Course(recipe, [], is_exercise=True)).items():
            (tmp_path / name).write_bytes(content)
        try:
            runpy.run_path(str(tmp_path / "train.py"), run_name="__main__")
        except SystemExit as stop:
            assert "once every part is right" in str(stop)
        return dict(re.findall(r"(?m)^(\w+)  +(.*)", capsys.readouterr().out))

    return run


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_as_downloaded_it_says_what_to_write_and_holds_no_solution(report, tmp_path, activation):
    said = report(
        activation=activation, layernorm=activation == "elu", batchnorm=activation != "elu"
    )
    assert said["Linear"] == "Linear.forward is not written yet"
    assert all(re.search("not written|checked once", words) for words in said.values())
    program = (tmp_path / "train.py").read_text(encoding="ascii")
    assert not re.search(r"torch$|x_hat|@ self|self\.slope =|softmax\(outputs\)", program, re.M)
    assert not (tmp_path / "train-model.npz").exists()


@pytest.mark.parametrize(
    "changes",
    [
        {"dropout": 0.1},
        {"loss": "squared", "activation": "gelu", "batchnorm": False, "layernorm": True},
        {"dataset": "bump-curve", "activation": "relu", "members": 2, "soft_clip": True},
    ],
)
def test_solved_it_passes_and_trains_a_model_that_opens(report, tmp_path, changes):
    assert set(report(str, **changes).values()) == {"right"}
    metrics = load_model(str(tmp_path / "train-model.npz")).card.metrics
    assert metrics.test_score > metrics.baseline_score + 0.2


@pytest.mark.parametrize(
    ("right", "wrong", "part", "words"),
    [
        ("x @ self.weight.T + self.bias", "x @ self.weight.T", "Linear", "forward gives wrong"),
        ("delta.T @ self.x,", "self.x.T @ delta,", "Linear", "gradient for weight"),
        ("self.x, delta.sum(", "self.x, delta.mean(", "Linear", "gradient for bias"),
        ("return delta @ self.weight", "return delta @ self.weight.T", "Linear", "ValueError"),
        ("1 - y**2", "1 - y", "Tanh", "gradient for the inputs"),
        ("delta - shift / len(delta) -", "delta -", "BatchNorm1d", "gradient for the inputs"),
        ("self.running_mean +=", "_ =", "BatchNorm1d", "forward gives wrong"),
        ("reversed(self)", "self", "Sequential", "ValueError"),
        ("delta + super()", "super()", "Residual", "gradient for the inputs"),
        ("- targets) / len(outputs)", "- targets)", "loss", "not its gradient"),
        ("np.log(softmax", "np.log2(softmax", "loss", "wrong value"),
    ],
)
def test_a_mistake_is_blamed_on_its_own_layer_alone(report, right, wrong, part, words):
    said = report(lambda program: program.replace(right, wrong))
    assert [name for name in said if not said[name].startswith(("right", "checked"))] == [part]
    assert words in said[part]


def test_the_command_writes_it_for_any_network(tmp_path):
    assert main(["export", "mnist/single-layer", str(tmp_path / "a.npz"), "--exercise"]) != 0
    assert main(["export", "mnist/single-layer", str(tmp_path / "a.py"), "--exercise"]) == 0
    assert 'NotImplementedError("loss_slope")' in (tmp_path / "a.py").read_text(encoding="ascii")


def test_a_parse_that_another_thread_spoils_is_tried_again(monkeypatch):
    faults, sound = [SystemError("AST constructor recursion depth mismatch")], ast.parse

    def spoilt(source):
        if faults:
            raise faults.pop()
        return sound(source)

    with monkeypatch.context() as patch:
        patch.setattr(ast, "parse", spoilt)
        assert len(assembling.parse("a = 1").body) == 1 and not faults
