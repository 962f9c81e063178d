"""A browser that falls behind the server runs several calls of a component one after another."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.driver import choose, go_to, press, settle
from tests.browser.test_train import LONG, step_of, wait_for_updates
from tests.helpers import wait_until

# Streamlit makes a module of each component. Those with the given text in them wait for `release`.
HOLD = """(text) => {
    window.held = new Promise((resolve) => (window.release = resolve));
    window.Blob = class extends Blob {
        constructor(parts, options) {
            const waits = options?.type === "text/javascript" && parts[0].includes(text);
            super(waits ? ["await window.held;", ...parts] : parts, options);
        }
    };
    window.removed = [];
    const remove = Element.prototype.remove;
    Element.prototype.remove = function () {
        if (this.matches(`.${text}`)) removed.push(text);
        remove.call(this);
    };
}"""


@pytest.fixture
def held(visit):
    def open_page(path, class_name):
        page = visit("runs")
        page.add_init_script(f"({HOLD})({class_name!r})")
        page.goto(page.url.partition("/runs")[0] + f"/{path}")
        return page

    return open_page


def test_a_live_chart_is_built_once(held, runs):
    page = held(LONG, "lab-chart")
    settle(page)
    press(page, "Start")
    seen = set()
    wait_until(lambda: seen.add(step_of(page)) or len(seen) > 3)
    page.evaluate("release()")
    wait_for_updates(page, 2)
    assert page.evaluate("removed") == []


def test_the_playground_is_built_once_and_leaves_with_its_page(held, runs):
    page = held("playground?epochs=10", "lab-stage")
    settle(page)
    press(page, "The spiral")
    expect(page.get_by_role("button", name="The spiral", pressed=True)).to_be_visible()
    settle(page)
    page.evaluate("release()")
    expect(page.locator(".lab-stage")).to_be_visible()
    assert page.evaluate("removed") == []
    go_to(page, "Runs")
    page.wait_for_function("removed.length > 0")


def test_values_that_a_live_chart_sends_late_are_no_choices(visit, server, runs):
    """Each refresh takes every widget's value along, even one that has since been replaced."""
    page, late, sent = visit("runs"), None, []

    def connect(browser):
        app = browser.connect_to_server()
        browser.on_message(lambda message: (sent.append(message), app.send(message)))
        app.on_message(lambda m: browser.send(m) if late is None else late.append((browser, m)))

    page.route_web_socket("**/stream", connect)
    page.goto(f"{server.url}/{LONG}")
    press(page, "Start")
    wait_for_updates(page, 2)
    late = []
    choose(page, "Preset", "sprint")
    sent.clear()
    wait_until(lambda: page.evaluate("1") and len(sent) > 5)
    while late:
        browser, message = late.pop(0)
        browser.send(message)
    late = None
    expect(page).to_have_url(re.compile("preset=sprint"))
    wait_for_updates(page, 3)
    page.get_by_text("Loss on a log scale").click()
    expect(page).to_have_url(re.compile("log=false"))
    page.get_by_text("Search over settings").click()
    expect(page).to_have_url(re.compile("search=true"))
    assert "epochs" not in page.url and "learning_rate" not in page.url
