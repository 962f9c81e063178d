"""Compare's threshold, columns and errors, and amounts and whole tables on Predict."""

import re

from playwright.sync_api import expect

from mlp_core.data.datasets import load_split
from mlp_core.runs.registry import run_model
from tests.browser.driver import choose, press, settle, upload
from tests.helpers import brief, finish, tiny
from tests.judged import parcels, parcels_csv

UNUSUAL = {"members": 2, "batchnorm": False, "layernorm": True, "residual": True, "depth": 2}


def stored(runs, recipe, name="mine"):
    return finish(runs, runs.start([(name, recipe)], status="paused")[0])


def run_on(runs, data, label):
    dataset = data.add(label, parcels(label))
    return stored(runs, brief(dataset, repeats=2, batch_size=64, **UNUSUAL))


def test_a_threshold_is_dragged_kept_once_and_used_on_predict(visit, runs, data):
    run = run_on(runs, data, "lost")
    page = visit("compare?dataset=lost")
    rows = page.locator(".lab-table").first.locator("tr")
    expect(rows).to_contain_text(["balanced accuracy", "mine", "Logistic", "commonest class50.00%"])
    press(page, "Threshold")
    keep, counts = page.locator(".keep"), page.locator(".lab-threshold td b")
    expect(keep).to_be_disabled()
    box = page.locator("[data-curve=roc]").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 20, box["y"] - 20, steps=3)
    expect(counts).to_have_text(["0", "81", "0", "9"])  # before the button is let go
    page.mouse.move(box["x"] + box["width"] / 2, box["y"], steps=3)
    page.mouse.up()
    expect(page).to_have_url(re.compile("log_odds=-"))
    shown = counts.all_inner_texts()
    page.reload()
    expect(counts).to_have_text(shown)
    keep.dblclick()
    expect(page.get_by_text("Kept as #")).to_be_visible()
    (kept,) = (other for other in runs.runs() if other.id != run.id)
    answers = run_model(runs.store, kept).predict(load_split(run.dataset, "validation").inputs)
    assert (answers == "lost").sum() == int(shown[1]) + int(shown[3])
    press(page, "Try it on Predict")
    expect(page.locator(f'[data-model="{kept.id}"]')).to_contain_text("Its threshold for lost")


def test_a_regression_has_its_own_tabs_cards_and_answered_table(visit, runs, data):
    run_on(runs, data, "price")
    page = visit("compare?view=Calibration")
    choose(page, "Data set", "price")
    expect(page.get_by_text("The Calibration tab is for classes")).to_be_visible()
    expect(page.get_by_role("tab")).to_have_text(["Summary", "Errors", "Columns"])
    expect(page.get_by_role("row", name="Always the mean")).to_contain_text("$")
    press(page, "Columns")
    expect(page.locator("[data-chart=columns] .ytick").last).to_have_text("shelf")
    press(page, "Errors")
    expect(page.locator("[data-chart=residuals] .point")).to_have_count(90)
    page.locator(".lab-gallery button").first.click()
    expect(page.locator(".lab-card[data-value]")).to_contain_text(re.compile(r"\$[\d.]+ too"))
    press(page, "Upload")
    upload(page, "new.csv", parcels_csv("price", 7, seed=1))
    expect(page.get_by_text("on 7 labelled; always the mean")).to_be_visible()
    with page.expect_download() as download:
        press(page, "Download all the answers")
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert (len(lines), lines[0]) == (8, "weight,distance,shelf,carrier,price,answer in $,note")


def test_on_a_phone_a_long_name_cuts_no_answer_short(visit, runs):
    run = stored(runs, tiny(), "a name that goes on for much longer than any phone is wide")
    page = visit(f"?input=Gallery&also={run.id}", phone=True)
    cells = page.locator(".lab-strip .network")
    expect(cells).to_have_count(5)
    settle(page)
    assert cells.evaluate_all("(all) => all.every((cell) => cell.scrollWidth <= cell.clientWidth)")
