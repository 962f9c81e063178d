"""A browser that falls behind the server runs several calls of a component one after another."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import go_to, press, settle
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
