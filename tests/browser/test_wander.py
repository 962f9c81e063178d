"""Looking never changes a run."""

import random

import pytest
from playwright.sync_api import expect

from mlp_core.runs.registry import run_model
from mlp_core.training.trainer import Trainer
from mlp_core.ui.shell import PAGES
from tests.browser.driver import go_to, press
from tests.helpers import assert_same_weights, start, tiny, wait_until

# Long enough to outlast the wandering on any machine. The test stops them.
LINK = "train?preset=original&epochs=1000&width=8&depth=2&batch_size=2000&augmentation=full"
KEEP_SOCKETS = """window.sockets = [];
window.WebSocket = class extends WebSocket {
    constructor(...given) { super(...given); sockets.push(this); }
};"""


def other_page(page, rng):
    go_to(page, rng.choice([title for title, *_ in PAGES.values()]))


def other_tab(page, rng):
    if tabs := page.get_by_role("tab").all_inner_texts():
        page.get_by_role("tab", name=rng.choice(tabs)).click()


def second_window(page, rng):
    second = page.context.new_page()
    second.goto(page.url)
    second.wait_for_selector("h1")
    second.wait_for_timeout(800)
    second.close()


def reconnect(page, rng):
    count = page.evaluate("sockets.map((socket) => socket.close()).length")
    page.wait_for_function(f"sockets.length > {count} && sockets.at(-1).readyState == 1")


def back(page, rng):
    if page.evaluate("navigation.canGoBack"):
        page.go_back()


def reload(page, rng):
    page.reload()


def train_and_reload(page, rng):
    go_to(page, "Train")
    expect(page.locator(".lab-status")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Change the learning rate")).to_have_value("0.1")


MOVES = [other_page, other_tab, second_window, reconnect, back, reload, train_and_reload]


@pytest.mark.parametrize("seed", [0])
def test_after_wandering_the_weights_are_those_of_unwatched_runs(visit, runs, seed):
    rng, page = random.Random(seed), visit()
    page.context.add_init_script(KEEP_SOCKETS)
    page.goto(page.url + LINK)
    press(page, "Start")
    expect(page.locator(".lab-status")).to_have_attribute("data-status", "running")
    start(runs, tiny("ioc-nn", train_size=48_000, batch_size=2000, epochs=1000), "beside it")
    before = runs.runs()
    for move in [train_and_reload, *rng.sample(MOVES * 3, 3 * len(MOVES))]:
        move(page, rng)
        page.wait_for_selector("h1")
        page.wait_for_timeout(rng.choice([50, 700, 700]))
    page.close()
    for run in before:
        assert runs.get(run.id).status in ("running", "finished")
        runs.stop(run.id)
    wait_until(lambda: all(run.status in ("stopped", "finished") for run in runs.runs()))
    for old, run in zip(before, runs.runs(), strict=True):
        assert (run.name, run.rate_changes, run.new_rate) == (old.name, [], None)
        unwatched = Trainer(old.recipe)
        for _ in range(run.step):
            unwatched.take_step()
        assert_same_weights(run_model(runs.store, run, "last"), unwatched.model())
