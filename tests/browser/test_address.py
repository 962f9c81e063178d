"""What is chosen stays chosen, and what is gone is said to be gone."""

import re
from contextlib import ExitStack
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from mlp_core.runs.limits import QUEUE_LIMIT
from tests.browser.driver import choose, enter, go_to, press, settle, upload
from tests.helpers import finish, take, tiny

WILD = {"activation": "none", "depth": 2, "learning_rate": 100, "init_scale": 100, "epochs": 1}


def stored(runs, name="mine", **settings):
    return finish(runs, runs.start([(name, tiny(**settings))], status="paused")[0])


def query(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def is_chosen(page, option):
    expect(page.get_by_role("radio", name=option, exact=True)).to_be_checked()


def shows_model(page, label, text):
    expect(page.get_by_role("combobox", name=label, exact=True)).to_have_value(re.compile(text))


def test_the_data_set_goes_from_page_to_page_and_one_click_is_one_step_back(visit):
    page = visit("?dataset=cifar10")
    go_to(page, "Compare")
    expect(page.locator("td", has_text="60.26%")).to_be_visible()
    is_chosen(page, "CIFAR-10 photos")
    go_to(page, "Lessons")
    expect(page).to_have_url(re.compile("lessons.*dataset=cifar10"))
    page.go_back()
    expect(page.locator("td", has_text="60.26%")).to_be_visible()
    press(page, "MNIST digits")
    expect(page.locator("td", has_text="60.26%")).to_have_count(0)
    page.go_back()
    is_chosen(page, "CIFAR-10 photos")
    page.go_back()
    expect(page.locator("h1")).to_have_text("Predict")
    is_chosen(page, "CIFAR-10 photos")


def test_model_tab_layer_and_unit_outlast_a_tab_change_a_reload_back_and_a_link(visit, runs):
    run = stored(runs)
    page = visit("batchnorm?view=One+unit")
    choose(page, "Model with BatchNorm", "mine")
    press(page, "3")
    enter(page, "Unit", 7)
    expect(page).to_have_url(re.compile("unit=7"))
    chosen = {"view": "One unit", "model": run.id, "layer": "3", "unit": "7"}

    def still_chosen(page):
        expect(page.get_by_label("Unit", exact=True)).to_have_value("7")
        is_chosen(page, "3")
        shows_model(page, "Model with BatchNorm or LayerNorm", "best · mine")
        assert query(page) == chosen

    press(page, "Shifted inputs")
    expect(page.get_by_text("Brightness")).to_be_visible()
    page.go_back()
    still_chosen(page)
    page.reload()
    still_chosen(page)
    go_to(page, "Results")
    expect(page.locator("h1")).to_have_text("Results")
    go_to(page, "BatchNorm")
    still_chosen(page)
    still_chosen(visit(page.url.split("/", 3)[3]))


@pytest.mark.parametrize(
    "path", ["batchnorm?model=", "compare?models=bn-5,", "?also=", "runs?view=Download&download="]
)
def test_a_run_deleted_elsewhere_does_not_turn_into_another(visit, runs, path):
    run, _ = stored(runs), stored(runs, "another")
    page = visit(path + run.id)
    expect(page.get_by_role("alert")).to_have_count(0)
    runs.delete(run.id)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("deleted")
    expect(page.locator(".lab-chart")).to_have_count(0)
    expect(page.get_by_role("button", name="Download the model")).to_have_count(0)


def test_a_model_that_does_not_suit_the_page_is_not_called_deleted(visit):
    alert = visit("batchnorm?model=numpy-mlp").get_by_role("alert")
    expect(alert).to_contain_text("is not the model with BatchNorm that is needed here")


def test_the_last_checkpoint_stays_chosen_when_it_becomes_the_best(visit, runs):
    run = runs.start([("live", tiny())], status="paused")[0]
    job = take(runs, run)
    for _ in range(13):
        job.advance(0)
    page = visit(f"activations?model={run.id}/last")
    while job.advance():
        pass
    assert len({metrics.step for metrics in runs.get(run.id).checkpoints.values()}) == 1
    runs.rename(run.id, "renamed")
    press(page, "Projection")
    shows_model(page, "Model", "last · renamed")
    assert query(page)["model"] == f"{run.id}/last"


def test_the_open_run_outlasts_a_reload_and_a_newer_run(visit, runs):
    stored(runs, "older")
    page = visit("train")
    stored(runs, "newer")
    page.reload()
    expect(page.locator(".st-key-watch")).to_contain_text("older")
    runs.delete(query(page)["run"])
    page.reload()
    expect(page.get_by_text("was deleted")).to_be_visible()
    press(page, "Open my newest run")
    expect(page.locator(".st-key-watch")).to_contain_text("newer")
    press(page, "CIFAR-10 photos")
    expect(page.locator(".st-key-watch")).to_contain_text("No run yet")
    press(page, "MNIST digits")
    expect(page.locator(".st-key-watch")).to_contain_text("newer")


def test_a_mistake_of_ones_own_run_opens_with_that_run(visit, runs):
    run = stored(runs)
    page = visit(f"compare?view=Confusions&models=bn-5,{run.id}&model={run.id}")
    page.locator(".lab-gallery button").first.click()
    expect(page.locator(f'[data-model="{run.id}"]')).to_contain_text("✗ wrong")
    page.reload()
    expect(page.locator(f'[data-model="{run.id}"]')).to_contain_text("✗ wrong")
    page.go_back()
    shows_model(page, "Model", "mine")


def test_a_diverged_run_is_marked_and_shows_what_it_recorded(visit, runs, monkeypatch):
    monkeypatch.setattr("mlp_core.runs.job.FIRST_SECONDS", 600)  # however slow the computer
    run = stored(runs, **WILD)
    assert (run.diverged, run.checkpoints) == (True, {})
    expect(visit("train").locator(".lab-status")).to_have_text("diverged")
    page = visit("batchnorm?view=Convergence")
    choose(page, "Model with BatchNorm", "diverged")
    steps = "document.querySelector('[data-chart=converging-mean]')?.data?.[0].x.at(-1)"
    page.wait_for_function(f"{steps} == {run.step}")
    page = visit(f"activations?view=Layer+health&model={run.id}")
    expect(page.get_by_role("alert")).to_contain_text("diverged before its first checkpoint")
    expect(page.locator("[data-chart=updates-0]")).to_be_visible()


def test_a_refused_resume_says_why_and_the_message_goes_with_the_next_click(visit, runs):
    run = runs.start([("waiting", tiny())], status="paused")[0]
    page = visit("train")
    with ExitStack() as held:  # a full queue: runs that are held elsewhere
        for number in range(QUEUE_LIMIT):
            held.enter_context(runs.store.lock(f"other{number}"))
        with runs.store.writing() as tx:
            for number in range(QUEUE_LIMIT):
                tx.put(run, id=f"other{number}", owner="others", status="running")
        press(page, "Resume")
        expect(page.get_by_role("alert")).to_contain_text("queue is full")
        with runs.store.writing() as tx:
            tx.db.execute("DELETE FROM runs WHERE owner = 'others'")
    choose(page, "Network", "ioc-nn")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_an_upload_error_does_not_outlast_its_file(visit):
    page = visit("?input=Upload")
    upload(page, "notes.png", b"not a picture")
    expect(page.get_by_role("alert")).to_contain_text("not a picture")
    go_to(page, "Results")
    expect(page.locator("h1")).to_have_text("Results")
    go_to(page, "Predict")
    expect(page.locator("input[type=file]")).to_be_attached()
    settle(page)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_runs_that_differ_only_in_threads_are_not_called_the_same(visit, runs):
    stored(runs), stored(runs, threads=2)
    expect(visit("runs").locator(".lab-table th")).to_have_text(["Where they differ", "Threads"])
