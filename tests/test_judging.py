"""What Compare measures, against scikit-learn and SciPy."""

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import inspection, metrics
from sklearn.base import BaseEstimator
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression, Ridge

from mlp_core import LabError, load_model
from mlp_core.analysis import evaluation, statistics, threshold
from mlp_core.analysis.importance import permutation_importance
from mlp_core.analysis.linear import linear_model
from mlp_core.data.datasets import load_split
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.exports import export_model, loading_code
from mlp_core.exports.script.course import course_of_run
from mlp_core.models.shipped import SHIPPED_NAMES
from mlp_core.runs.own_data import OwnData
from mlp_core.training.scoring import baseline, metric_for
from mlp_core.ui.compare import measures
from tests.helpers import brief, finish, start, trained
from tests.judged import parcels
from tests.test_adversarial import choice_of
from tests.test_cli import lab  # noqa: F401

# ruff: noqa: F811


def shelved(workspace, label):
    return OwnData(workspace).add("parcels", parcels(label))


@given(st.integers(0, 1000))
def test_precision_recall_and_f1(seed):
    labels, answers = np.random.default_rng(seed).integers(4, size=(2, 8))
    ours = statistics.class_scores(statistics.confusion_matrix(labels, answers, 4))
    theirs = metrics.precision_recall_fscore_support(
        labels, answers, labels=range(4), zero_division=np.nan
    )
    np.testing.assert_allclose(ours, theirs[:3])


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("decimals", [0, 9], ids=["ties", "no ties"])
def test_the_curves_of_a_threshold(positive, decimals):
    rng = np.random.default_rng(0)
    labels = (rng.random(300) < 0.2).astype(int)
    logits = (rng.normal(size=(300, 2)) + np.eye(2)[labels]).round(decimals)
    found, truth = threshold.sweep(logits, labels, positive), labels == positive
    leads = logits[:, positive] - logits[:, 1 - positive]
    assert found.roc_area == pytest.approx(metrics.roc_auc_score(truth, leads))
    assert found.average_precision == pytest.approx(metrics.average_precision_score(truth, leads))
    x, y, _ = metrics.roc_curve(truth, leads, drop_intermediate=False)
    ours = np.unique(np.c_[found.false_alarms, found.recall], axis=0)
    np.testing.assert_allclose(ours, np.c_[x, y], atol=1e-12)
    (as_it_is,) = found.confusions[found.log_odds == 0]
    expected = metrics.confusion_matrix(truth, logits.argmax(axis=1) == positive)
    assert as_it_is.tolist() == expected.tolist()
    answers = leads > found.log_odds[found.best(found.f1)]
    precision, recall, _ = metrics.precision_recall_curve(truth, leads)
    most = (2 * precision * recall / (precision + recall + 1e-30)).max()
    assert metrics.f1_score(truth, answers) == pytest.approx(most)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"members": 3},
        {"members": 2, "gate": True},
        {"depth": 0, "activation": "none", "soft_clip": True},
    ],
)
def test_a_kept_threshold_is_a_plain_model_that_exports(workspace, settings, tmp_path, monkeypatch):
    dataset = shelved(workspace, "lost")
    model = trained(brief(dataset, batchnorm=False, repeats=1, batch_size=64, **settings))
    positive, (inputs, labels) = (
        threshold.positive_class(dataset),
        load_split(dataset, "validation"),
    )
    assert dataset.classes[positive] == "lost"
    found = threshold.sweep(model.logits(inputs), labels, positive)
    log_odds = float(found.log_odds[10])
    expected = model.predict_proba(inputs)[:, positive] > threshold.probability_of(log_odds)
    assert expected.sum() == found.confusions[10, :, 1].sum() > 0
    run = workspace.add_model("kept", threshold.with_threshold(model, positive, log_odds))
    kept = load_model(run.id)
    assert run.state == "added"
    assert ((kept.predict(inputs) == "lost") == expected).all()
    assert threshold.threshold_of(kept) == (positive, log_odds)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.npz").write_bytes(export_model(kept, "npz"))
    exec(loading_code(kept, "m.npz"), names := {})
    assert ((names["logits"](inputs).argmax(axis=1) == positive) == expected).all()
    with pytest.raises(LabError, match="threshold"):  # the code would train one without it
        course_of_run(workspace.store, run)


def test_no_bias_makes_a_threshold_behind_tanh(workspace):
    model = trained(brief(shelved(workspace, "lost"), "single-layer", repeats=1, batch_size=64))
    with pytest.raises(LabError, match="tanh"):
        threshold.with_threshold(model, 0, 1.0)


def test_the_calibration_error():
    rng = np.random.default_rng(0)
    confidence = rng.uniform(0.5, 1, 500)
    correct = rng.random(500) < confidence**2
    right, sure = calibration_curve(correct, confidence, n_bins=10)
    expected = np.average(abs(right - sure), weights=np.histogram(confidence, 5, (0.5, 1))[0])
    bins = statistics.reliability(confidence, correct)
    assert statistics.calibration_error(bins) == pytest.approx(expected)


def test_the_interval_of_balanced_accuracy_holds_it_19_times_in_20():
    rng, counts, recalls = np.random.default_rng(0), np.array([400, 12, 0]), [0.97, 0.7, 0]
    held = []
    for right in rng.binomial(counts, recalls, (2000, 3)):
        confusion = np.diag(right) + np.roll(np.diag(counts - right), 1, axis=1)
        low, high = statistics.balanced_interval(confusion)
        held.append(low <= 0.835 <= high)
    assert 0.93 < np.mean(held) < 0.98


def test_the_interval_of_r2():
    labels, noise = np.random.default_rng(0).normal(size=(2, 200))
    pair = labels, labels + noise / 2

    def r2(labels, answers, axis):
        return 1 - ((labels - answers) ** 2).mean(axis) / labels.var(axis)

    theirs = stats.bootstrap(pair, r2, paired=True, method="percentile", rng=0).confidence_interval
    assert statistics.r2_interval(pair[1], labels) == pytest.approx(tuple(theirs), abs=0.01)


@pytest.mark.parametrize("count", [4, 12, 600])
def test_the_permutation_test(count):
    leads = np.random.default_rng(count).standard_t(3, count) + count**-0.5
    theirs = stats.permutation_test([leads], np.sum, permutation_type="samples", rng=0).pvalue
    assert statistics.permutation_test(leads) == pytest.approx(theirs, abs=0.025)
    assert statistics.permutation_test(0 * leads) == 1


@pytest.mark.parametrize("label", ["lost", "speed", "price"])
def test_the_linear_model_is_scikit_learns(workspace, label):
    dataset = shelved(workspace, label)
    model, (inputs, labels) = (
        linear_model(dataset, metric_for(dataset)),
        load_split(dataset, "train"),
    )
    x = model.standardise(inputs)
    if label == "price":
        np.testing.assert_allclose(model.predict(inputs), Ridge().fit(x, labels).predict(x))
    else:
        theirs = LogisticRegression(class_weight="balanced" if label == "lost" else None, tol=1e-8)
        expected = theirs.fit(x, labels).predict_proba(x)
        np.testing.assert_allclose(model.predict_proba(inputs), expected, atol=3e-3)


def test_permutation_importance_is_scikit_learns(workspace):
    dataset = shelved(workspace, "price")
    model, rows = linear_model(dataset, "r2"), load_split(dataset, "validation")

    class Columns(BaseEstimator):
        def fit(self, x, y):
            return self

        def score(self, x, y):
            inputs = np.c_[x[:, :3], np.eye(3)[x[:, 3].astype(int)]]
            return metrics.r2_score(y, model.predict(inputs))

    columns = np.c_[rows.inputs[:, :3], rows.inputs[:, 3:].argmax(axis=1)]
    theirs = inspection.permutation_importance(
        Columns(), columns, rows.labels, n_repeats=100, random_state=0
    )
    ours = permutation_importance(model, rows, model.task, 100).mean(axis=1)
    np.testing.assert_allclose(ours, theirs.importances_mean, rtol=0.08, atol=0.002)
    assert dataset.columns[ours.argmin()].name == "shelf"


def test_a_regression_is_evaluated_and_exported_with_its_figures(workspace, lab, tmp_path):
    dataset = shelved(workspace, "price")
    run = finish(workspace, start(workspace, brief(dataset, repeats=1, batch_size=64)))
    assert lab("export --evaluate", run.id, "m.npz")[0] == 0
    model, (inputs, labels) = load_model(tmp_path / "m.npz"), load_split(dataset, "test")
    stored = msgspec.convert(model.card.evaluation, evaluation.RegressionEvaluation)
    mean = np.full(len(labels), load_split(dataset, "train").labels.mean())
    scorers = metrics.r2_score, metrics.root_mean_squared_error, metrics.mean_absolute_error
    for found, answers in (stored.test, model.predict(inputs)), (stored.baseline, mean):
        expected = [scorer(labels, answers) for scorer in scorers]
        assert msgspec.structs.astuple(found) == pytest.approx(expected, rel=1e-5)


def test_balanced_accuracy(workspace):
    dataset = shelved(workspace, "lost")
    model = trained(brief(dataset, repeats=1, batch_size=64))
    found = evaluation.evaluate(model)
    for score, part in (found.balanced_accuracy, "test"), (found.train_balanced_accuracy, "train"):
        inputs, labels = load_split(dataset, part)
        answers = model.logits(inputs).argmax(axis=1)
        assert score == pytest.approx(metrics.balanced_accuracy_score(labels, answers))


def test_shipped_models_know_their_baseline_without_the_examples():
    for dataset, expected in (MNIST, baseline(MNIST, "accuracy")), (CIFAR10, 0.1):
        for name in SHIPPED_NAMES[dataset]:
            assert evaluation.baseline_of(load_model(f"{dataset.name}/{name}")) == expected


def test_a_model_of_a_later_fold_is_judged_on_rows_that_it_did_not_train_on(workspace):
    recipe = brief(shelved(workspace, "lost"), fold=3, repeats=1, batch_size=64)
    run = finish(workspace, start(workspace, recipe))
    choice, (inputs, labels) = choice_of(run), recipe.split("validation")
    expected = threshold.sweep(
        choice.model.logits(inputs), labels, threshold.positive_class(run.dataset)
    )
    np.testing.assert_allclose(measures.sweep_of(choice).log_odds, expected.log_odds)
    assert workspace.add_model("a copy", choice.model).best.val_score == pytest.approx(
        run.best.val_score
    )
