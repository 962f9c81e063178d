"""Small sets are ranked by five-fold cross-validation."""

import csv
import io
import statistics
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from mlp_core import LabError
from mlp_core.data.datasets import BUILT_IN, load_split
from mlp_core.data.folds import FOLDS, load_fold, suits_folds
from mlp_core.data.splits import VALIDATION
from mlp_core.experiments.search import results
from mlp_core.experiments.search.plan import begin, make_plan
from mlp_core.experiments.search.tables import records, runs_csv
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.registry import run_model
from tests.every_kind import small_set
from tests.helpers import brief, drain, symbols

EACH_FOLD = range(1, FOLDS + 1)
RATES = {"learning_rate": [0.001, 0.03]}


def rows(dataset, part, fold=1):
    inputs, labels = load_fold(dataset, part, fold)
    return [(row.tobytes(), label) for row, label in zip(inputs, labels.tolist(), strict=True)]


@pytest.mark.parametrize("kind", ["table", "amounts", "ink", "points", "features"])
def test_each_example_validates_once_and_never_where_it_trains(workspace, kind):
    dataset = small_set(workspace, kind)
    held = [rows(dataset, "validation", fold) for fold in EACH_FOLD]
    pool = rows(dataset, "train") + rows(dataset, "validation")
    assert Counter(row for own in held for row in own) == Counter(pool)
    for fold, own in zip(EACH_FOLD, held, strict=True):
        train = rows(dataset, "train", fold)
        assert len(train) == dataset.train_size
        assert set(train) <= set(pool) - set(own)
        assert rows(dataset, "test", fold) == rows(dataset, "test")


def test_the_folds_have_each_class_alike(workspace):
    dataset = OwnData(workspace).add("symbols", symbols(each=37))
    counts = [np.bincount(load_fold(dataset, "validation", fold).labels) for fold in EACH_FOLD[1:]]
    assert np.ptp(counts, axis=0).max() == 1


def test_a_burst_stays_in_one_fold(workspace):
    collection = symbols(each=40)
    collection = replace(collection, bursts=1 + np.arange(120) // 4)
    dataset = OwnData(workspace).add("bursts", collection)
    burst = dict(zip(map(bytes, collection.stored), collection.bursts, strict=True))
    for fold in EACH_FOLD:
        train, held = (load_fold(dataset, part, fold).inputs for part in ("train", "validation"))
        assert {burst[bytes(x)] for x in train}.isdisjoint(burst[bytes(x)] for x in held)
    assert suits_folds(dataset)


def test_no_folds_for_a_large_set_a_tiny_one_a_chosen_validation_or_a_deleted_set(workspace):
    own, chosen = OwnData(workspace), symbols(each=40)
    chosen.given[::7] = VALIDATION
    gone = own.add("gone", symbols(each=40, seed=1))
    assert suits_folds(gone)
    own.remove("gone")
    unfit = [BUILT_IN["spiral"], own.add("tiny", symbols(each=3)), own.add("chosen", chosen), gone]
    assert not any(map(suits_folds, unfit))
    assert "not cross-validated" in brief(unfit[0], fold=2).problems()[0]


def test_a_search_ranks_by_the_mean_of_its_folds_and_tests_the_first(workspace):
    dataset, store = small_set(workspace, "table"), workspace.store
    search_id = begin(workspace, make_plan(brief(dataset, repeats=1), RATES, seeds=2))[0].entry
    drain(store)
    runs = workspace.entry(search_id)
    assert len(runs) == runs[0].search.size == 2 * 2 * FOLDS
    best = results.winner(ranked := results.combinations(runs))
    scores = {seed: [] for seed in (0, 1)}
    for run in best.runs:
        inputs, labels = load_fold(dataset, "validation", run.fold)
        scores[run.recipe.seed].append(run_model(store, run).accuracy(inputs, labels))
    means = list(map(statistics.fmean, scores.values()))
    assert best.validation == pytest.approx((statistics.fmean(means), statistics.stdev(means)))

    first, test = [run for run in best.runs if run.fold == 1], load_split(dataset, "test")
    tested = statistics.fmean(run_model(store, run).accuracy(*test) for run in first)
    record = records(store, runs)[0]
    assert best.best_run in first
    assert (record["runs"], record["folds"]) == ([run.id for run in first], FOLDS)
    assert (record["val_score"], record["test_score"]) == pytest.approx(
        (best.validation[0], tested)
    )
    assert "in five-fold cross-validation" in results.findings(store, ranked)[1]
    table = csv.DictReader(io.StringIO(runs_csv(store, runs).decode("utf-8-sig")))
    assert Counter(row["fold"] for row in table) == dict.fromkeys("12345", 4)


def test_a_search_that_folds_would_take_past_the_limit_goes_without(workspace):
    basis = brief(small_set(workspace, "table"))
    assert [make_plan(basis, RATES, seeds, "visitor").folds for seeds in (10, 11)] == [FOLDS, 1]
    with pytest.raises(LabError, match="its own folds"):
        make_plan(basis.changed({"fold": 2}), RATES)
