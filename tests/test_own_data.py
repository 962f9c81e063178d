"""A user's own data sets: split fairly, never lost, and never changed under a run."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlp_core import LabError, load_model
from mlp_core.analysis.evaluation import evaluate
from mlp_core.data import shelf, splits
from mlp_core.data.collection import FREE
from mlp_core.data.datasets import is_available, load_split
from mlp_core.data.description import PARTS
from mlp_core.exports import FORMATS, export_model, loading_code
from mlp_core.models.architecture import NETWORKS
from mlp_core.models.files import from_bytes
from mlp_core.runs import limits
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.registry import run_model
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.training.batches import Batches
from tests.helpers import brief, finish, start, symbols

EXTRA = symbols("z", seed=9).stored


@pytest.fixture
def data(workspace):
    return OwnData(workspace)


def contents(collection):
    return [{row.tobytes() for row in collection.stored[rows]} for rows in splits.deal(collection)]


def test_the_split_is_stratified_and_does_not_depend_on_the_order():
    collection = symbols(each=40).with_examples("rare", EXTRA[:3])
    counts = [np.bincount(collection.labels[rows]).tolist() for rows in splits.deal(collection)]
    assert counts == [[28, 28, 28, 1], [6, 6, 6, 1], [6, 6, 6, 1]]
    turned = replace(collection, stored=collection.stored[::-1], labels=collection.labels[::-1])
    assert contents(turned) == contents(collection)


@given(
    st.lists(st.tuples(st.integers(0, 9), st.sampled_from("ab"), st.integers(FREE, 2)), max_size=40)
)
def test_every_example_is_dealt_once_and_copies_never_straddle_parts(rows):
    collection = symbols(classes=())
    for row, label, part in rows:
        collection = collection.with_examples(label, [EXTRA[row]], part)
    assert sorted(np.concatenate(splits.deal(collection))) == list(range(len(rows)))
    train, validation, test = contents(collection)
    assert not (train & validation or train & test or validation & test)


def test_a_given_test_set_is_kept_and_validation_comes_from_the_rest():
    collection = symbols(each=20).with_examples("a", EXTRA[:4], splits.TEST)
    train, validation, test = splits.deal(collection)
    assert (len(train), len(validation), sorted(test)) == (51, 9, [60, 61, 62, 63])


def test_a_small_set_is_called_small_and_an_unfinished_one_does_not_train(data, workspace):
    small, unfinished = data.add("small", symbols()), data.add("new", symbols(each=2))
    assert "3 test images" in splits.cautions(small, [10, 10, 10])[0]
    large = data.add("large", symbols(each=250))
    assert splits.cautions(large, [250] * 3) == []
    assert f"only 20 images of {large.classes[1]}" in splits.cautions(large, [365, 20, 365])[0]
    with pytest.raises(LabError, match="at least 3 different examples"):
        start(workspace, brief(unfinished))


@pytest.mark.parametrize("model", NETWORKS)
@pytest.mark.parametrize(("kind", "count"), [("ink", 2), ("photo", 100)])
def test_every_network_trains_is_evaluated_and_exports(
    data, workspace, kind, count, model, tmp_path, monkeypatch
):
    dataset = data.add("mine", symbols([f"<{i}>\n'" for i in range(count)], 4, kind=kind))
    recipe = brief(
        dataset, model, batch_size=count, optimiser="adamw", learning_rate=0.001, epochs=6, width=64
    )
    run = finish(workspace, start(workspace, recipe))
    trained, (inputs, _) = load_model(run.id), load_split(dataset, "test")
    assert (run.status, trained.logits(inputs).shape) == ("finished", (count, count))
    assert evaluate(trained).accuracy == run.best.test_accuracy > 0.6
    monkeypatch.chdir(tmp_path)
    for kind in (kind for kind in FORMATS if kind != "onnx" or find_spec("onnxruntime")):
        (tmp_path / f"m.{kind}").write_bytes(export_model(trained, kind))
        exec(loading_code(trained, f"m.{kind}"), names := {})
        np.testing.assert_allclose(names["logits"](inputs), trained.logits(inputs), atol=1e-3)
        assert names["classes"] == list(dataset.classes)


def test_augmentation_mixes_no_digits_into_anyones_symbols(data):
    collection = symbols("01")
    dark = replace(collection, stored=collection.stored // 25)
    x, labels, _ = Batches(brief(data.add("mine", dark), augmentation="full"), "cpu")[0]
    assert labels.max() <= 1
    assert x.max() < 0.1


def test_an_edit_never_changes_what_a_run_trained_or_was_tested_on(data, workspace):
    first = data.add("mine", symbols())
    run = workspace.start([("paused", brief(first))], status="paused")[0]
    before = [load_split(first, part).inputs.copy() for part in PARTS]
    unused = data.edit("mine", lambda kept: kept.without_class("a").with_examples("z", EXTRA))
    latest = data.edit("mine", lambda kept: kept.with_class_renamed("b", "bee").without([0]))
    assert (latest.classes, data.find("MINE")) == (("bee", "c", "z"), latest)
    assert [is_available(version) for version in (first, unused, latest)] == [True, False, True]
    np.testing.assert_array_equal(np.concatenate(before), data.shelf.dealt(first).inputs)
    assert finish(workspace, run).status == "finished"
    assert load_model(run.id).dataset.classes == ("a", "b", "c")


def test_deleting_names_the_runs_and_their_models_still_predict(data, workspace, home):
    dataset = data.add("mine", symbols())
    run, inputs = start(workspace, brief(dataset)), load_split(dataset, "test").inputs
    with pytest.raises(LabError, match="Stop run #1 first"):
        data.remove("mine")
    run = finish(workspace, run)
    logits = load_model(run.id).logits(inputs)
    assert data.remove("mine") == [run]
    assert not list((home / "datasets").rglob("*.*"))
    np.testing.assert_array_equal(load_model(run.id).logits(inputs), logits)
    with pytest.raises(LabError, match="were deleted"):
        start(workspace, run.recipe)


def test_a_kill_during_an_edit_leaves_the_version_before(data, monkeypatch):
    dataset, write = data.add("mine", symbols()), shelf.write_atomically

    def die_before_the_description(path, content):
        if path.name == shelf.CURRENT:
            raise SystemExit
        write(path, content)

    monkeypatch.setattr(shelf, "write_atomically", die_before_the_description)
    with pytest.raises(SystemExit):
        data.edit("mine", lambda kept: kept.without([0]))
    assert data.shelf.collection(data.find("mine")).counts == [10, 10, 10]
    assert data.shelf.datasets() == [dataset]


def test_edits_from_several_tabs_all_arrive(data):
    data.add("mine", symbols())
    with ThreadPoolExecutor(5) as tabs:
        list(
            tabs.map(lambda x: data.edit("mine", lambda kept: kept.with_examples("a", [x])), EXTRA)
        )
    assert data.shelf.collection(data.find("mine")).counts == [20, 10, 10]


def test_a_damaged_data_set_is_named_and_leaves_the_others(data, home):
    bad = data.add("bad", symbols())
    next(home.rglob("*.npz")).write_bytes(b"PK damaged")
    good = data.add("good", symbols(seed=1))
    with pytest.raises(LabError, match="file of bad is damaged"):
        load_split(bad, "train")
    data.remove("bad")
    assert data.shelf.datasets() == [good]


def test_visitors_data_is_private_even_when_a_model_changes_hands():
    mine, theirs = Workspace(Store(), "a"), Workspace(Store(), "b")
    dataset = OwnData(mine).add("secret", symbols())
    run = finish(mine, start(mine, brief(dataset)))
    file = export_model(run_model(mine.store, run), "safetensors")
    with pytest.raises(LabError, match="no data set"):
        OwnData(theirs).find("secret")
    passed_on, brought_back = (w.add_model("m", from_bytes(file)) for w in (theirs, mine))
    assert not is_available(passed_on.dataset)
    assert passed_on.best.test_accuracy is None
    assert (brought_back.dataset, brought_back.best.test_accuracy) == (
        dataset,
        run.best.test_accuracy,
    )


def test_data_counts_towards_a_visitors_disk(monkeypatch):
    monkeypatch.setattr(limits, "DISK_LIMIT_MB", 3)
    visitor = Workspace(Store(), "a")
    dataset = OwnData(visitor).add("two megabytes", symbols(each=900))
    for more in (
        lambda: OwnData(visitor).add("b", symbols(each=900)),
        lambda: start(visitor, brief(dataset)),
    ):
        with pytest.raises(LabError, match="3 MB of disk"):
            more()
    OwnData(visitor).edit("two megabytes", lambda kept: kept.without([0]))


@pytest.mark.parametrize(
    ("name", "cause"),
    [(" ", "needs a name"), ("MNIST", "already"), ("Mine", "already"), ("../x", "cannot hold")],
)
def test_a_name_that_cannot_be_had_is_refused(data, name, cause):
    data.add("mine", symbols())
    with pytest.raises(LabError, match=cause):
        data.add(name, symbols())


@pytest.mark.parametrize("name", ["CON", "..", "a\\b:*?", "é😀 <b>", "e\u0301"])
def test_a_name_is_text_and_never_a_path(data, home, name):
    dataset = data.add(name, symbols())
    assert data.find(name) == dataset
    assert all(path.name.isascii() for path in home.rglob("*"))


def test_more_classes_than_the_limit_are_refused():
    with pytest.raises(LabError, match="100 classes"):
        symbols(map(str, range(101)), 1)
