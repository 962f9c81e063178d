"""What Train and Runs say of a run's scores, and which run the other pages offer."""

import re

import pandas as pd
from playwright.sync_api import expect

from mlp_core.data.datasets import BUILT_IN, load_split
from mlp_core.numbers import amount
from mlp_core.runs.job import Job
from tests.browser.driver import choose, go_to, press, settle
from tests.helpers import brief, finish, tiny
from tests.test_splits import amounts


def train(runs, name, recipe):
    return finish(runs, runs.start([(name, recipe)], status="paused")[0])


def test_a_regression_is_watched_beside_predicting_the_mean_and_fits_720_px(visit, runs):
    page = visit("train?dataset=wave-curve&model=numpy-mlp&epochs=1000&repeats=100")
    page.set_viewport_size({"width": 1280, "height": 720})
    press(page, "Start")
    train_y, y = (load_split(BUILT_IN["wave-curve"], p).labels for p in ("train", "validation"))
    guessed = amount(((y - train_y.mean()) ** 2).mean() ** 0.5)
    expect(page.locator(".lab-tiles")).to_contain_text(re.compile(f"R².*RMSE.*baseline {guessed}"))
    dots = page.wait_for_function("document.querySelector('[data-chart=amounts]')?.data?.[1].x")
    assert dots.json_value() == y.tolist()
    expect(page.locator("[data-chart=loss]")).to_be_in_viewport(ratio=1)
    press(page, "Stop")
    expect(page.locator(".lab-table tr").last).to_contain_text("Baseline: always the mean")
    expect(page.locator("[data-chart=loss]")).to_be_in_viewport(ratio=1)


def test_runs_names_each_metric_and_shows_few_columns(visit, data, runs):
    weights = train(runs, "weights", brief(data.add("amounts", amounts(200))))
    (steered,) = runs.start([("small", tiny(depth=1, width=8, batchnorm=False))], status="paused")
    job = Job(runs.store, steered.id, ("paused",))
    job.advance(0)
    runs.set_learning_rate(steered.id, 0.5)
    while job.advance():
        pass
    train(runs, "convex", tiny("ioc-nn", width=64))
    page = visit(f"runs?runs={weights.id},{steered.id}&show=accuracy&run={weights.id}")
    rows = page.locator(".lab-sheet tbody tr")
    expect(rows.nth(1)).to_contain_text(re.compile("rate changed.*11.35%.*MLP 8.*0.1 → 0.5"))
    expect(rows.nth(2)).to_contain_text(
        re.compile(f"{weights.metric.show(weights.best.val_score, 2)}.*R²")
    )
    expect(page.locator(".lab-sheet th button")).to_have_count(12)
    expect(page.get_by_text("each run's best epoch")).to_be_visible()
    expect(page.locator(".ytitle")).to_have_text(["validation R²", "validation accuracy"])
    with page.expect_download() as download:
        press(page, "Metrics (CSV)")
    r2 = pd.read_csv(download.value.path()).val_r2.max()
    assert abs(r2 - weights.best.val_score) < 1e-4


def test_predict_and_download_go_on_to_the_run_just_trained_or_ticked(visit, data, runs):
    recipe = brief(data.add("amounts", amounts(200)))
    first = train(runs, "first", recipe)
    page = visit("?dataset=amounts")
    expect(page).to_have_url(re.compile(f"also={first.id}"))
    go_to(page, "Runs")
    press(page, "Download")
    expect(page.locator("code")).to_contain_text("first-best")
    go_to(page, "Train")
    expect(page.get_by_role("button", name="Start")).to_be_visible()
    second = train(runs, "second", recipe)
    go_to(page, "Predict")
    expect(page).to_have_url(re.compile(f"also={second.id}%2C{first.id}"))
    go_to(page, "Runs")
    expect(page.locator("code")).to_contain_text("second-best")
    press(page, "Your runs")
    for count in (1, 2):
        page.get_by_role("checkbox", name="first").click()
        expect(page.get_by_text(f"{count} ticked")).to_be_visible()
    press(page, "Download")
    expect(page.locator("code")).to_contain_text("first-best")
    go_to(page, "Predict")
    expect(page).to_have_url(re.compile(f"also={first.id}%2C{second.id}"))


def test_a_diverged_runs_weights_are_named_as_from_before(visit, runs):
    (run,) = runs.start([("wild", tiny(activation="none", batchnorm=False))], status="paused")
    job = Job(runs.store, run.id, ("paused",))
    while not job.run.checkpoints:
        job.advance(0)
    runs.set_learning_rate(run.id, 100)
    while job.advance():
        pass
    assert job.run.diverged
    page = visit(f"?input=Gallery&image=1&also={run.id}")
    words = f"step {job.run.best.step}, before it diverged"
    expect(page.locator(f'[data-model="{run.id}"]')).to_contain_text(words)


def test_a_setting_is_shown_where_it_applies(visit):
    page = visit("train?dataset=wave-curve&model=bn-5")
    labels = page.get_by_test_id("stExpander").get_by_test_id("stWidgetLabel")
    for fold in page.locator("summary").all():
        fold.click()
    settle(page)
    shown = set(labels.all_inner_texts())
    assert {"LayerNorm", "Residual", "Members"} <= shown
    assert not {"Constraint", "Loss", "Balance the classes", "Augmentation"} & shown
    choose(page, "Network", "ioc-nn")
    expect(labels.filter(has_text="Constraint")).to_have_count(1)
    expect(labels.filter(has_text="Residual")).to_have_count(0)
