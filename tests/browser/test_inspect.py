"""The controls of the inspection and Compare pages."""

import re

from playwright.sync_api import expect

from tests.browser.driver import choose, go_to, press
from tests.helpers import start, tiny, wait_until


def test_batch_mates_change_the_answer_and_a_batch_of_one_is_explained(visit):
    page = visit("batchnorm?view=Train+or+evaluate")
    expect(page.get_by_text("Training mode: 7")).to_be_visible()
    choose(page, "Batch-mates", "all of class 7")
    expect(page.get_by_text(re.compile("Training mode: [^7]"))).to_be_visible()
    page.get_by_role("slider").press("Home")
    expect(page.get_by_text("no answer for a batch of one")).to_be_visible()


def test_running_statistics_are_live_for_a_run_in_progress(visit, runs):
    visit()  # starts the worker
    run = start(runs, tiny(train_size=48_000, batch_size=8, epochs=300))
    wait_until(lambda: runs.get(run.id).checkpoints)
    page = visit("batchnorm?view=Convergence")
    steps = "document.querySelector('[data-chart=converging-mean]')?.data?.[0].x.at(-1)"
    shipped_steps = page.evaluate(steps)
    choose(page, "Model with BatchNorm", "a run")
    page.wait_for_function(f"{steps} != {shipped_steps}")
    page.wait_for_function(f"{steps} > {runs.get(run.id).step}")


def test_silencing_units_changes_the_answer(visit):
    page = visit("activations?model=numpy-mlp")
    page.locator('[data-pick="1-3"]').click()
    expect(page.get_by_text("Layer 1, unit 4.")).to_be_visible()
    press(page, "Silence this unit")
    expect(page.get_by_text("With 1 silenced")).to_be_visible()
    for count in (11, 21):
        press(page, "10 most helpful")
        expect(page.get_by_text(f"With {count} silenced")).to_be_visible()
    expect(page.locator("[data-answer]")).not_to_have_attribute("data-answer", "7")
    expect(visit("activations?model=numpy-mlp").locator("[data-answer]")).to_have_attribute(
        "data-answer", "7"
    )
    press(page, "Restore all")
    expect(page.locator("[data-answer]")).to_have_attribute("data-answer", "7")


def test_violations_are_counted(visit):
    page = visit("convexity?view=Count+violations")
    press(page, "more pairs")
    convex, free = page.locator("tr").nth(1), page.locator("tr").nth(2)
    expect(convex.locator("td")).to_have_text(["ioc-nn", "10,000", "0", "0.0%"])
    expect(free.locator("td").nth(2)).not_to_have_text("0")


def test_a_cell_of_the_confusion_matrix_leads_to_its_images_and_on_to_predict(visit):
    page = visit("compare?view=Confusions")
    page.locator('.lab-matrix [data-pick="35"]').click()
    expect(page.get_by_text("Labelled 3, answered 5")).to_be_visible()
    count = int(page.locator('.lab-matrix [data-pick="35"]').inner_text())
    expect(page.locator(".lab-gallery button")).to_have_count(count)
    page.locator(".lab-gallery button").first.click()
    expect(page.locator('[data-model="single-layer"]')).to_have_attribute("data-label", "5")
    expect(page.locator('[data-model="single-layer"]')).to_contain_text("✗ wrong")
    go_to(page, "BatchNorm")
    expect(page.locator("h1")).to_have_text("BatchNorm")
    expect(page.locator(".lab-received")).to_contain_text("labelled 3")
