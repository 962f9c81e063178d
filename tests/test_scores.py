"""Scores in searches, tables and charts: by the run's own metric, and beside the baseline."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from mlp_core import load_model
from mlp_core.cli import main
from mlp_core.data.datasets import BUILT_IN, load_split
from mlp_core.data.sources.shipped import MNIST
from mlp_core.experiments.search import results
from mlp_core.experiments.search.measures import MEASURES
from mlp_core.experiments.search.plan import begin, make_plan
from mlp_core.experiments.search.tables import records, runs_csv
from mlp_core.models.model import Metrics
from mlp_core.plots.base import Style
from mlp_core.plots.search import heat_map, line_figure, plotted
from mlp_core.plots.training import Curve, overlay_figure, score_figure
from mlp_core.runs.own_data import OwnData
from mlp_core.training.presets import make_recipe
from mlp_core.ui.runs.overlay import seeds_together
from mlp_core.ui.runs.rows import BLANK, differing
from mlp_core.ui.train.links import recipe_from_link
from mlp_core.ui.widgets.sheet import Cell
from tests.helpers import drain, finish, start, tiny
from tests.test_splits import amounts

WAVE = BUILT_IN["wave-curve"]
QUICK = {"depth": 1, "width": 8, "batchnorm": False, "epochs": 3, "repeats": 2, "device": "cpu"}


def searched(workspace, lists, seeds=2, dataset=WAVE):
    runs = begin(workspace, make_plan(make_recipe(dataset, **QUICK), lists, seeds))
    drain(workspace.store)
    return workspace.entry(runs[0].entry)


def ended(run, score, **changes):
    best = Metrics(
        1, 1, score if run.dataset.classes else None, metric=run.metric_name, val_score=score
    )
    return replace(run, **{"status": "finished", "checkpoints": {"best": best}} | changes)


def r2(model, part):
    inputs, labels = load_split(WAVE, part)
    return 1 - np.mean((model.predict(inputs) - labels) ** 2) / labels.var()


def test_a_regression_is_searched_by_r2_and_its_csv_holds_every_measure(workspace):
    runs = searched(workspace, {"learning_rate": [1e-6, 0.03]})
    content = runs_csv(workspace.store, results.with_winners_tested(workspace, runs))
    table = pd.read_csv(io.BytesIO(content), dtype={"run": str})
    assert set(table.metric) == {"r2"} and table.val_accuracy.isna().all()
    assert table.test_score.notna().tolist() == (table.learning_rate == 0.03).tolist()
    for row in table.itertuples():
        best, last = load_model(row.run), load_model(f"{row.run}/last")
        assert row.val_score == pytest.approx(r2(best, "validation"), abs=1e-4)
        assert row.last_val_score == pytest.approx(r2(last, "validation"), abs=1e-4)
        assert row.val_loss == pytest.approx(best.score(*load_split(WAVE, "validation")).loss, 1e-3)
        losses = workspace.store.history(row.run).losses.reshape(3, -1)
        assert row.last_train_loss == pytest.approx(losses[-1].mean(), 1e-4)
        assert row.gap == pytest.approx(row.last_train_score - row.last_val_score)
        assert np.isnan(row.test_score) or row.test_score == pytest.approx(r2(best, "test"))
    first, second = records(workspace.store, runs)
    assert first["test_score"] == pytest.approx(table.test_score.mean())
    assert (first["metric"], first["val_accuracy"], second["test_score"]) == ("r2", None, None)


def test_the_command_names_the_metric_and_gives_the_baseline(workspace, capsys):
    search_id = searched(workspace, {"learning_rate": [1e-6, 0.03]}, seeds=1)[0].entry
    assert main(["search", "--resume", search_id]) == 0
    said = capsys.readouterr().out
    assert "validation R²" in said and said.count("(baseline ") == 2 and "%" not in said
    assert main(["search", "--resume", search_id, "--json"]) == 0
    keys = "settings runs val_accuracy val_accuracy_sd test_accuracy status message metric"
    assert set(keys.split()) <= json.loads(capsys.readouterr().out.splitlines()[0]).keys()


def test_any_measure_is_plotted_with_a_line_for_each_value_of_a_second_setting(workspace):
    lists = {"activation": ["relu", "tanh"], "label_noise": [0, 1]}
    ranked = results.combinations(searched(workspace, lists, 1, BUILT_IN["moons"]))
    for name in MEASURES:
        shown = plotted(workspace.store, ranked, name)
        lines = {t["name"]: t["y"] for t in line_figure(shown, *shown.names)["data"] if t["name"]}
        for cell in ranked:
            drawn = lines[cell.settings["activation"]][int(cell.settings["label_noise"])]
            assert drawn == cell.measure(workspace.store, name).mean
        assert np.isfinite(heat_map(shown, *shown.names)["data"][0]["z"]).all()


def test_a_search_over_random_labels_compares_like_with_like(workspace):
    lists = {"convex": [True, False], "label_noise": [0, 0.4, 0.8]}
    runs = begin(workspace, make_plan(tiny("ioc-nn"), lists, seeds=2))
    means = [0.90, 0.80, 0.60, 0.95, 0.80, 0.40]
    scores = [mean + shift for shift in (-0.01, 0.01) for mean in means]
    assert results.verdict(results.combinations(list(map(ended, runs, scores)))).endswith(
        "convex=false leads at label_noise=0; none leads beyond the seeds' spread at "
        "label_noise=0.4; convex=true leads at label_noise=0.8."
    )


def test_scores_below_zero_are_ranked_and_a_steered_run_is_not(workspace):
    plan = make_plan(make_recipe(WAVE, **QUICK), {"learning_rate": [0.1, 0.2, 0.3, 0.4]})
    a, b, c, d = begin(workspace, plan)
    runs = [ended(a, 0.9, rate_changes=[(5, 0.01)]), ended(b, -7), ended(c, -2), d]
    ranked = results.combinations(runs)
    assert [(cell.runs[0].id, cell.state) for cell in ranked] == [
        (c.id, "finished"),
        (b.id, "finished"),
        (a.id, "rate changed"),
        (d.id, "queued"),
    ]
    table = pd.read_csv(io.BytesIO(runs_csv(workspace.store, runs)))
    assert table.learning_rate.isna().tolist() == [True, False, False, False]
    assert table.rate_changes[0] == "0.01 after step 5"


def test_only_finished_runs_of_different_seeds_are_averaged(workspace):
    runs = [start(workspace, tiny(seed=seed)) for seed in (0, 0, 1, 2, 1, 3)]
    states = ["stopped", "finished", "finished", "running", "finished", "finished"]
    runs = [replace(run, status=state) for run, state in zip(runs, states, strict=True)]
    runs[-1] = replace(runs[-1], rate_changes=[(1, 0.5)])
    numbers = [[run.number for run in bundle] for bundle in seeds_together(runs)]
    assert numbers == [[1], [2, 3], [4], [5], [6]]


def test_a_curve_of_a_rare_class_is_of_balanced_accuracy_beside_a_half(workspace, tmp_path):
    rng = np.random.default_rng(0)
    rare = np.arange(600) % 20 == 0
    frame = pd.DataFrame({"x": rng.normal(size=600) + rare, "y": np.where(rare, "fraud", "fine")})
    frame.to_csv(tmp_path / "rare.csv", index=False)
    assert main(["data", "add", "rare", str(tmp_path / "rare.csv"), "--label", "y"]) == 0
    assert main(["train", "--dataset", "rare", "--epochs", "2", "--set", "depth=1"]) == 0
    (run,) = workspace.runs()
    curve = Curve(Style("a", "red"), run.recipe, workspace.store.history(run.id), "a")
    last = run.checkpoints["last"]
    assert last.val_score != last.val_accuracy
    for figure in score_figure(curve), overlay_figure([[curve]], run.metric_name, False, False):
        assert figure["data"][-1]["y"][-1] == last.val_score
        assert "balanced accuracy" in figure["layout"]["yaxis"]["title"]["text"]
        assert figure["layout"]["annotations"][0]["text"].startswith("baseline 50.0%")


def test_a_far_baseline_is_named_and_does_not_flatten_the_chart(workspace):
    run = finish(workspace, start(workspace))
    curve = Curve(Style("a", "red"), run.recipe, workspace.store.history(run.id), "a")
    near, far = (overlay_figure([[curve]], "accuracy", False, False, low) for low in (0, 0.5))
    assert near["layout"]["shapes"][0]["y0"] == run.baseline("validation")
    assert "shapes" not in far["layout"] and far["layout"]["annotations"][0]["text"].endswith("↓")


def test_of_many_differences_the_table_shows_those_that_tell_the_rows_apart():
    alike = {heading: Cell(0) for heading in "abcdefgh"} | {"unused": Cell(1), "seed": Cell(0)}
    other = {heading: Cell(1) for heading in "abcdefgh"} | {"unused": BLANK, "seed": Cell(0)}
    assert differing([alike, alike]) == []
    assert differing([alike, other, other | {"seed": Cell(1)}]) == [*"abcd", "seed"]


@pytest.mark.parametrize(
    ("model", "changes", "name"),
    [
        ("bn-5", {}, "bn-5"),
        ("bn-5", {"members": 4}, "bn-5 of 4 members"),
        ("bn-5", {"depth": 1, "width": 8, "batchnorm": False}, "MLP 8"),
        ("bn-5", {"layernorm": True, "residual": True}, "MLP 5×100 LayerNorm residual"),
        ("ioc-nn", {"widths": "8-4"}, "MLP 8-4 convex"),
        ("single-layer", {}, "single-layer"),
    ],
)
def test_a_network_bears_a_known_name_only_if_it_has_those_layers(model, changes, name):
    assert make_recipe(MNIST, model, **changes).architecture.name == name


def test_the_train_page_starts_with_the_recipe_that_suits_the_data(workspace):
    for dataset in MNIST, WAVE, OwnData(workspace).add("amounts", amounts(200)):
        assert recipe_from_link(dataset, {})[0] == make_recipe(dataset)


def test_a_setting_applies_only_where_it_has_a_meaning():
    def applying(*basis):
        names = "loss", "balance", "augmentation", "constraint", "layernorm", "residual", "dropout"
        return set(filter(make_recipe(*basis).applies, names))

    of_digits, of_depth = {"loss", "balance", "augmentation"}, {"layernorm", "residual", "dropout"}
    assert applying(MNIST, "single-layer") == of_digits
    assert applying(MNIST, "ioc-nn") == {*of_digits, "constraint", "dropout"}
    assert applying(WAVE, "bn-5") == of_depth
