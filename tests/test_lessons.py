"""Lessons show what they say, and a teacher's mistake is named."""

import re
from itertools import groupby

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from mlp_core import LabError
from mlp_core.data.datasets import BUILT_IN, load_split
from mlp_core.data.description import REACH
from mlp_core.experiments.lessons.attempts import SPARE, begin, in_the_way, latest
from mlp_core.experiments.lessons.claims import parse_claim, parts_of, results_of
from mlp_core.experiments.lessons.files import lesson_files, load_lesson
from mlp_core.paths import ASSETS
from mlp_core.plots.base import POINT_COLOURS, Style
from mlp_core.plots.lessons import lesson_figure
from mlp_core.plots.training import Curve, overlay_figure
from mlp_core.runs.limits import STORED_LIMIT
from mlp_core.runs.registry import run_model
from mlp_core.runs.run import Group
from mlp_core.runs.workspace import Workspace
from mlp_core.ui.kit.regions import region_pixels
from mlp_core.ui.playground import links as playground
from mlp_core.ui.train.links import link_to, recipe_from_link
from tests.helpers import ROOT, finish, start, tiny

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
ON_XOR = 'dataset = "xor"\npoints = '
GUESS = '[guesses.a]\ntext = "A"\nright_if = '


@pytest.fixture
def file(home):
    (home / "lessons").mkdir(parents=True)
    return home / "lessons" / "width.toml"


@pytest.mark.parametrize("path", sorted(ASSETS.glob("lessons/*.toml")), ids=lambda path: path.stem)
@pytest.mark.slow
def test_a_shipped_lesson_shows_what_it_says(path, workspace):
    """For the seed that users get. benchmarks/lessons.py tries several."""
    lesson, results, curves = load_lesson(path), {}, []
    for key in lesson.runs:
        run = finish(workspace, start(workspace, lesson.recipe(key)))
        curves.append(Curve(Style(key, "red"), run.recipe, workspace.store.history(run.id), key))
        results |= results_of(key, curves[-1].history, run.recipe.metric)
    assert lesson.expect
    assert lesson.unmet(results) == []
    assert "{" not in lesson.read(results)
    assert len(lesson.guesses) > 2
    assert len(lesson.right_choices(results)) == 1
    charts = {chart: lesson_figure(lesson, curves, chart, results) for chart in lesson.charts}
    for name in lesson.quotes:
        chart = charts[parts_of(name)[2]]
        low, high = chart["layout"]["yaxis"].get("range", (0, np.inf))
        assert low < results[name] <= high
        assert any(results[name] in line["y"] for line in chart["data"])
    if path.stem.endswith("overfitting"):
        axis = charts["loss"]["layout"]["yaxis"]
        assert "type" not in axis
        assert results["few.val_loss"] - results["few.best_val_loss"] > np.ptp(axis["range"]) / 7


def test_the_course_has_its_order_and_chapters():
    chapters = [
        ["one-neuron", "xor", "non-linearity", "curve"],
        ["learning-rate", "optimisers", "backpropagation", "zero-start"],
        ["depth", "overfitting", "overfitting-cures", "rare-class"],
        ["batchnorm-rescue", "batchnorm-high-rate", "tiny-batches", "layernorm", "residual"],
        ["convexity", "label-noise"],
        ["features"],
    ]
    files = lesson_files()
    found = groupby(files, lambda name: load_lesson(files[name]).chapter)
    assert [list(names) for _, names in found] == chapters


def test_a_lesson_finds_the_runs_that_it_made_under_another_number(workspace):
    lesson = load_lesson(lesson_files()["depth"])
    group = Group(id="abc shipped/07-depth.toml", kind="lesson", title=lesson.title)
    workspace.start(lesson.named_recipes(), group, status="paused")
    assert len(latest(workspace, lesson)) == 3


def test_with_a_rare_class_both_accuracies_are_what_scikit_learn_finds(workspace):
    recipe = load_lesson(lesson_files()["rare-class"]).recipe("balanced", epochs=2)
    run = finish(workspace, start(workspace, recipe))
    results = results_of("a", workspace.store.history(run.id), recipe.metric)
    inputs, labels = load_split(recipe.dataset, "validation")
    answers = run_model(workspace.store, run, "last").logits(inputs).argmax(axis=1)
    assert labels.mean() == pytest.approx(0.05)
    assert results["a.val_accuracy"] == pytest.approx(accuracy_score(labels, answers))
    balanced = balanced_accuracy_score(labels, answers)
    assert results["a.val_balanced_accuracy"] == pytest.approx(balanced)


def test_a_link_carries_every_setting_of_a_shipped_run():
    for lesson in map(load_lesson, lesson_files().values()):
        for key, (_, recipe) in zip(lesson.runs, lesson.named_recipes(), strict=True):
            if recipe.dataset.cloud:
                (opened,) = playground.read_link(playground.link_to(recipe)).recipes
                assert opened.dataset == recipe.dataset
                for name in {*lesson.settings, *lesson.runs[key].settings}:
                    assert opened.settings[name] == recipe.settings[name]
                assert opened.architecture.hidden == recipe.architecture.hidden
                assert recipe.repeats == 1
            else:
                assert recipe_from_link(recipe.dataset, link_to(recipe, "original"))[0] == recipe


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_teacher_adds_a_lesson_with_a_file(file, encoding, newline):
    file.write_text(SOUND, encoding, newline=newline)
    lesson = load_lesson(lesson_files()["width"])
    assert [lesson.recipe(run).architecture.width for run in lesson.runs] == [4, 100]
    results = {"wide.val_accuracy": 0.9, "narrow.val_accuracy": 0.895}
    assert lesson.read(results) == "Wide reaches 90.0%."
    assert lesson.unmet(results) == [
        "The lesson expects the final validation accuracy of “Wide” to be more than 1 percentage "
        "point above the final validation accuracy of “Narrow”, but they are 90.0% and 89.5%."
    ]
    assert lesson.verdict("wide", results) == "Your guess, “Wide ends best”, was right."
    assert lesson.verdict(None, results) == "The runs say: “Wide ends best”."


def test_the_example_in_the_manual_loads(file):
    manual = (ROOT / "docs" / "lessons.md").read_text(encoding="utf-8")
    examples = re.findall("```toml\n(.*?)```", manual, re.DOTALL)
    assert examples
    for example in examples:
        file.write_text(example, "utf-8")
        assert load_lesson(file).choices


@pytest.mark.parametrize(
    ("claim", "holds", "words"),
    [
        ("a.val_loss > b.val_loss", True, "be above the final validation loss of “B”, but they"),
        ("a.val_loss>b.val_loss+.3", False, "be more than 0.3 above the"),
        ("b.val_loss > a.val_loss - 0.3", True, "be less than 0.3 below the"),
        ("b.val_loss < a.val_loss - 0.3", False, "be more than 0.3 below the"),
        ("a.val_loss < b.val_loss + 0.3", True, "be less than 0.3 above the"),
        ("a.train_accuracy < 0.6", False, "be below 60.0%, but it is 75.0%."),
        ("a.train_accuracy > 0.6", True, "training accuracy of “A” to be above 60.0%"),
    ],
)
def test_a_claim_is_judged_and_said_in_words(claim, holds, words):
    results = {"a.val_loss": 0.5, "b.val_loss": 0.25, "a.train_accuracy": 0.75}
    assert parse_claim(claim).holds(results) == holds
    assert words in parse_claim(claim).failure(results, {"a": "A", "b": "B"})


def test_the_runs_decide_how_a_guess_fared():
    lesson = load_lesson(lesson_files()["xor"])
    results = {"none.val_accuracy": 0.5, "one.val_accuracy": 0.7, "four.val_accuracy": 1}
    assert lesson.verdict("one", results) == "You guessed “One”. The runs say: “Four will do”."
    assert lesson.verdict("one", results | {"one.val_accuracy": 1}).endswith("was right.")
    assert lesson.verdict("one", dict.fromkeys(results, 0.9)).endswith("None of the guesses fits.")


def test_a_lesson_chooses_its_points(file):
    text = SOUND.replace("[settings]", 'dataset = "spiral"\npoints = { classes = 3 }\n[settings]')
    file.write_text(text + 'points = { shape = "blobs", noise = 0.5, features = ["xy"] }', "utf-8")
    narrow, wide = (recipe.dataset for _, recipe in load_lesson(file).named_recipes())
    assert (narrow.name, narrow.out_size, narrow.in_size) == ("spiral", 3, 2)
    assert (wide.name, wide.out_size, wide.in_size, wide.cloud.noise) == ("blobs", 3, 3, 0.5)
    assert load_lesson(lesson_files()["xor"]).dataset_for("one") == BUILT_IN["xor"]


def test_regions_have_x_to_the_right_and_y_upwards():
    def by_quarter(places):
        return np.eye(4)[(places[:, 0] > 0) + 2 * (places[:, 1] > 0)]

    corners = region_pixels(by_quarter, REACH)[[-1, -1, 0, 0], [0, -1, 0, -1], :3]
    assert ["#" + bytes(colour).hex() for colour in corners] == list(POINT_COLOURS)


def follow(visitor, lesson, course):
    """As the page does it, with no training. Returns the runs that had to go."""
    going = in_the_way(visitor, lesson, course)
    begin(visitor, lesson, going)
    for run in latest(visitor, lesson):
        visitor.store.update(run.id, status="finished")
    return going


def test_a_visitor_follows_the_course_twice_and_loses_no_run_of_their_own(workspace, extractor):
    visitor = Workspace(workspace.store, "a visitor")
    course = [load_lesson(file) for file in lesson_files().values()]
    assert not any(follow(visitor, lesson, course) for lesson in course[:10])
    renamed = latest(visitor, course[0])[0]
    visitor.rename(renamed.id, "worth keeping")
    own = visitor.start([("mine", tiny())], status="paused")[0]
    follow(visitor, course[8], course)
    assert {run.lesson for run in follow(visitor, course[10], course)} == {course[8].title}
    for lesson in course[11:] + course:
        follow(visitor, lesson, course)
        assert len(latest(visitor, lesson)) == len(lesson.runs)
        assert len(visitor.runs()) <= STORED_LIMIT - SPARE
    assert {renamed.id, own.id} <= {run.id for run in visitor.runs()}


def test_nothing_is_deleted_in_vain_or_at_this_computer(workspace):
    visitor, lesson = Workspace(workspace.store, "a visitor"), load_lesson(lesson_files()["xor"])
    for someone in visitor, workspace:
        follow(someone, lesson, [lesson])
        someone.start([("mine", tiny())] * (STORED_LIMIT - 3), status="paused")
    assert in_the_way(workspace, lesson, [lesson]) == []
    going = in_the_way(visitor, lesson, [lesson])
    assert going == latest(visitor, lesson)
    for run in visitor.runs()[:2]:
        visitor.resume(run.id)
    with pytest.raises(LabError, match="at a time"):
        begin(visitor, lesson, going)
    assert latest(visitor, lesson) == going
    visitor.rename(going[0].id, "worth keeping")
    assert in_the_way(visitor, lesson, [lesson]) == []


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ("title =", "titel =", "no field `titel`. Did you mean `title`"),
        ('"Wide or narrow?"', "3", '`title` must be a "text" in quotes'),
        ('"Wide or narrow?"', '""', "`title` must not be empty"),
        ('"Wide or narrow?"', "Wide", "line 1 needs a value .* It reads: title = Wide"),
        ('narrow?"', "narrow?", "line 1 leaves a text open"),
        ("café", r"C:\data", "line 2 has a backslash"),
        ("epochs = 1", "epochs = 1\nepochs = 2", "line 7 sets something that is set already"),
        ("epochs = 1", "learning_rate = 0,1", "line 6 .*0.5 with a point"),
        ("epochs = 1", "epochs: 1", "line 6 must look like name = value"),
        ("width = 4 }", "width = 4", "line 9 lacks a closing bracket"),
        ('"Wide"\n', '"Wide"\nchart = "loss"', "`runs.wide.chart`.*above the first"),
        ("[settings]", "lowest_accuracy = 80\n[settings]", "`lowest_accuracy` must be below 1"),
        ("[settings]", "by_hand = { activation = 1 }\n[settings]", "activation` must be one of"),
        ("[settings]", "[runs]\na.name = 'A'\nb.name = 'B'\nc.name = 'C'\n[settings]", "at most 4"),
        ("[settings]", ON_XOR + "{ features = ['z'] }\n[settings]", "`features` must be one of"),
        ("[settings]", ON_XOR + "{ features = 'xy' }\n[settings]", "`features` must be a list"),
        ("[settings]", GUESS + "[1]\n[settings]", "each entry of `guesses.a.right_if` must be a"),
        ('name = "Wide"', "", "`runs.wide.name` is missing"),
        ("epochs = 1", "epocs = 1", "epocs"),
        ("epochs = 1", 'epochs = "many"', "epochs"),
        ("epochs = 1", "epochs = ", "line 6"),
        ("width = 4", "width = 0", r"runs\.narrow\.settings.*width"),
        ("width = 4", "batch_size = 1", r"runs\.narrow\.settings.*batches of at least two"),
        ("{wide.val", "{broad.val", "`reading` names broad"),
        (" > ", " is more than ", "`expect`"),
        ("[settings]", "points = { noise = 0.2 }\n[settings]", "`points`.*one of circle, xor"),
        ("[settings]", 'dataset = "wave-curve"\n[settings]', "`chart` must be one of loss, r2"),
        ("{wide.val_accuracy", "{wide.val_r2", "`reading` names wide.val_r2"),
        ("[settings]", ON_XOR + "{ nois = 0.2 }\n[settings]", "no `nois`"),
        ("[settings]", ON_XOR + "{ noise = 7 }\n[settings]", "`points`.*`noise` must be at most 1"),
        ("[settings]", ON_XOR + "{ classes = 3 }\n[settings]", "at most 2 classes"),
        ("[settings]", ON_XOR + "{ shape = [1] }\n[settings]", "`shape` must be one of"),
        ("[settings]", 'open = "broad"\n[settings]', "`open` must be one of narrow, wide"),
        ("[settings]", GUESS + '["b.val_loss < 1"]\n[settings]', "a.right_if` names b.val"),
        ("[settings]", GUESS + '["yes"]\n[settings]', "a.right_if`.*no claim"),
        ("[settings]", ON_XOR + '{ shape = "wave-curve" }\n[settings]', "`shape` must be one of"),
        ("café", "caf\udce9", "UTF-8"),
        ('"Wide"', "“Wide”", "line 11 has a curly quote"),
        ('"Wide"\n', '"Wide”', "line 11 has a curly quote"),
        ("epochs = 1", 'optimiser = "adam"', "one of sgd, momentum, adamw, muon"),
        ("[settings]", 'model = "bn5"\n[settings]', "`model` must be one of .*single-layer"),
        pytest.param("epochs = 1", "epochs = " + "[" * 5000, "nested too deeply", id="nesting"),
    ],
)
def test_a_mistake_is_named(file, right, wrong, named):
    file.write_text(SOUND.replace(right, wrong), "utf-8", "surrogateescape")
    with pytest.raises(LabError, match=f"width.toml.*{named}") as refusal:
        load_lesson(file)
    assert not re.search(r"Expected|Object|Invalid (?!setting)|\$|column", str(refusal.value))


def test_a_copied_lesson_opens_unanswered(workspace, file):
    original = lesson_files()["xor"]
    follow(workspace, lesson := load_lesson(original), [lesson])
    for name in "mine.toml", original.name:
        file.with_name(name).write_bytes(original.read_bytes())
        copy = load_lesson(file.with_name(name))
        assert latest(workspace, copy) == []
    follow(workspace, copy, [copy])
    assert latest(workspace, copy) != latest(workspace, lesson) != []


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
    results, curve = (
        results_of("a", history, "accuracy"),
        Curve(Style("a", "red"), run.recipe, history, "a"),
    )
    for quantity in ("loss", "accuracy"):
        validation, training = overlay_figure([[curve]], quantity, False, True)["data"]
        assert validation["y"][-1] == results[f"a.val_{quantity}"]
        assert training["y"][-1] == results[f"a.train_{quantity}"]
    assert results["a.val_accuracy"] == run.checkpoints["last"].val_accuracy
    assert results["a.train_loss"] == pytest.approx(history.losses[-10:].mean(), rel=1e-5)
    assert load_lesson(lesson_files()["overfitting"]).charts == ["loss", "accuracy"]
