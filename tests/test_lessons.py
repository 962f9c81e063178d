"""Lessons show what they say, and a teacher's mistake is named."""

import pytest

from mlp_core import LabError
from mlp_core.experiments.lessons import figures_of, lesson_files, load_lesson
from mlp_core.paths import ASSETS
from mlp_core.plots.base import Style
from mlp_core.plots.training import Curve, overlay_figure
from tests.helpers import finish, start, tiny

SOUND = """title = "Wide or narrow?"
question = "Does width help, café or not?"
reading = "Wide reaches {wide.val_accuracy}."
expect = ["wide.val_accuracy > narrow.val_accuracy + 0.01"]
[settings]
epochs = 1
[runs.narrow]
name = "Narrow"
settings = { width = 4 }
[runs.wide]
name = "Wide"
"""


@pytest.fixture
def file(home):
    (home / "lessons").mkdir(parents=True)
    return home / "lessons" / "width.toml"


@pytest.mark.parametrize("path", sorted(ASSETS.glob("lessons/*.toml")), ids=lambda path: path.stem)
def test_a_shipped_lesson_shows_what_it_says(path, workspace):
    """For the seed that users get. benchmarks/lessons.py tries several."""
    lesson, figures = load_lesson(path), {}
    for key in lesson.runs:
        run = finish(workspace, start(workspace, lesson.recipe(key)))
        figures |= figures_of(key, workspace.store.history(run.id))
    assert lesson.expect
    assert lesson.unmet(figures) == []
    assert "{" not in lesson.read(figures)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_teacher_adds_a_lesson_with_a_file(file, encoding, newline):
    file.write_text(SOUND, encoding, newline=newline)
    lesson = load_lesson(lesson_files()["width"])
    assert [lesson.recipe(run).architecture.width for run in lesson.runs] == [4, 100]
    figures = {"wide.val_accuracy": 0.9, "narrow.val_accuracy": 0.895}
    assert lesson.read(figures) == "Wide reaches 90.0%."
    assert lesson.unmet(figures) == lesson.expect


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ("title =", "titel =", "titel"),
        ('name = "Wide"', "", "name"),
        ("epochs = 1", "epocs = 1", "epocs"),
        ("epochs = 1", 'epochs = "many"', "epochs"),
        ("epochs = 1", "epochs = ", "line 6"),
        ("width = 4", "width = 0", r"runs\.narrow\.settings.*width"),
        ("width = 4", "batch_size = 1", r"runs\.narrow\.settings.*batches of at least two"),
        ("{wide.val", "{broad.val", "`reading` names broad"),
        (" > ", " is more than ", "`expect`"),
        ("café", "caf\udce9", "UTF-8"),
        ('"Wide"', "“Wide”", "line 11 has a curly quote"),
        ('"Wide"\n', '"Wide”', "line 11 has a curly quote"),
        ("epochs = 1", 'optimiser = "adam"', "one of sgd, momentum, adamw, muon"),
        ("[settings]", 'model = "bn5"\n[settings]', "one of single-layer, bn-5"),
        pytest.param("epochs = 1", "epochs = " + "[" * 5000, "nested too deeply", id="nesting"),
    ],
)
def test_a_mistake_is_named(file, right, wrong, named):
    file.write_text(SOUND.replace(right, wrong), "utf-8", "surrogateescape")
    with pytest.raises(LabError, match=f"width.toml.*{named}"):
        load_lesson(file)


def test_files_are_listed_in_order_and_none_hides_another(file):
    names = ["10-x.toml", "2-x.toml", "Mine.TOML", "._x.toml", "depth.toml", "3-y.toml"]
    for name in names:
        file.with_name(name).write_text(SOUND, "utf-8")
    listed = {name: path.name for name, path in lesson_files().items()}
    own = {"x-2": "2-x.toml", "y": "3-y.toml", "x": "10-x.toml", "Mine": "Mine.TOML"}
    assert list(listed.items())[-5:] == [*own.items(), ("depth", "depth.toml")]
    assert lesson_files()["depth-2"].parent == ASSETS / "lessons"


def test_a_reading_quotes_what_its_charts_draw(workspace):
    run = finish(workspace, start(workspace, tiny(epochs=3)))
    history = workspace.store.history(run.id)
    figures, curve = figures_of("a", history), Curve(Style("a", "red"), run.recipe, history, "a")
    for quantity in ("loss", "accuracy"):
        validation, training = overlay_figure([curve], quantity, False, True)["data"]
        assert validation["y"][-1] == figures[f"a.val_{quantity}"]
        assert training["y"][-1] == figures[f"a.train_{quantity}"]
    assert figures["a.val_accuracy"] == run.checkpoints["last"].val_accuracy
    assert figures["a.train_loss"] == pytest.approx(history.losses[-10:].mean(), rel=1e-5)
    assert load_lesson(lesson_files()["overfitting"]).charts == ["loss", "accuracy"]
