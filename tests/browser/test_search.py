"""A search on the Train page, and in the table of runs."""

import pandas as pd
from playwright.sync_api import expect

from mlp_core.experiments.search.results import combinations
from tests.browser.driver import choose, enter, press, settle

SMALL = "train?preset=original&depth=1&batchnorm=false&train_size=640&epochs=2&width=8"


def test_search_read_the_results_and_find_them_among_the_runs(visit, runs):
    page = visit(f"{SMALL}&activation=none")
    page.get_by_text("Search over settings").click()
    enter(page, "Learning rate: values", "0.01, fast")
    expect(page.get_by_role("alert")).to_contain_text("`learning_rate` must be a number")
    expect(page.get_by_role("button", name="Start")).to_be_disabled()
    enter(page, "Learning rate: values", "0.1, 0.001, 100")
    expect(page.locator(".lab-cost")).to_contain_text("9 runs: about")
    page.get_by_role("combobox", name="Settings to vary").fill("Batch")  # the list shows a part
    page.get_by_role("option", name="Batch size").click()
    page.keyboard.press("Escape")
    enter(page, "Batch size: values", "32, 1000")
    expect(page.locator(".lab-cost")).to_contain_text("left out: 3")
    assert runs.runs() == []
    press(page, "Start")
    winner = page.get_by_text("Winner: learning_rate=0.1 batch_size=32")
    expect(winner).to_be_in_viewport()
    expect(page.get_by_text("Only the winner is tested")).to_be_visible()
    ranked = combinations(runs.runs())
    first_column = page.locator(".lab-sheet td:first-child")
    outcomes = [cell.validation.show(cell.best_run.metric) for cell in ranked[:2]]
    outcomes += ["diverged"] + ["impossible"] * 3
    expect(first_column).to_have_text(outcomes)
    expect(page.locator(".annotation", has_text="impossible")).to_have_count(3)
    expect(page.locator(".legendtext")).to_have_text(["32", "1000"])
    choose(page, "What to plot", "Training loss, last epoch")
    expect(page.locator(".ytitle")).to_have_text("training loss")
    choose(page, "Chart of", "Heat map")
    expect(page.locator(".annotation", has_text="★")).to_have_count(1)
    page.locator(".lab-sheet").get_by_role("button", name="Learning rate").click()
    expect(first_column.first).to_have_text("diverged")
    page.reload()
    expect(first_column.first).to_have_text("diverged")
    with page.expect_download() as download:
        press(page, "Table (CSV)")
    table = pd.read_csv(download.value.path())
    assert (len(table), set(table.learning_rate[table.test_score.notna()])) == (9, {0.1})

    press(page, "Curves")
    expect(page.locator(".legendtext", has_text="3 seeds")).to_have_count(2)
    expect(page.locator(".legendtext", has_text="diverged")).to_have_count(3)
    expect(page.locator(".lab-sheet tbody tr")).to_have_count(10)
    page.get_by_text("Average over seeds").click()
    expect(page.get_by_text("the 8 best of 9")).to_be_visible()
    press(page, "Delete")
    press(page, "Delete for good")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    assert runs.runs() == []


def test_a_search_stops_and_resumes_and_start_stays_in_view(visit, runs):
    page = visit(SMALL.replace("epochs=2", "epochs=1000") + "&search=true&seeds=1")
    press(page, "Start")
    expect(page.get_by_text("so far").first).to_be_visible()
    press(page, "Stop")
    expect(page.get_by_role("alert")).to_contain_text("Resume goes on")
    assert {run.status for run in runs.runs()} == {"paused"}
    press(page, "Resume")
    expect(page.locator(".lab-text .lab-status")).to_have_text("running")
    runs.delete(runs.runs()[0].entry)
    expect(page.get_by_text("The search that was open here was deleted")).to_be_visible()
    for fold in page.locator("summary").all():
        fold.click()
    settle(page)
    page.get_by_label("Seed", exact=True).scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Start")).to_be_in_viewport()
