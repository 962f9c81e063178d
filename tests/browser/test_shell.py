"""The shell on a projector and on a phone, and the pages by keyboard."""

import re

from playwright.sync_api import expect

from mlp_core.ui.shell import PAGES
from tests.browser.driver import press, settle
from tests.helpers import symbols

FINGER = 30  # pixels
HAS_RING = "getComputedStyle(document.activeElement).outlineStyle !== 'none'"
TOO_SMALL = """(least) => [...document.querySelectorAll("a[href], button")]
    .map((control) => [control, control.getBoundingClientRect()])
    .filter(([, { width, height, right }]) => right > 0 && width && Math.min(width, height) < least)
    .map(([control]) => control.ariaLabel ?? control.textContent)"""


def test_the_top_bar_fits_a_projector(visit):
    page = visit("data")
    page.set_viewport_size({"width": 1024, "height": 768})
    settle(page)
    shown = {"visible": True}
    links = page.get_by_test_id("stTopNavLink").filter(**shown)
    expect(links).to_contain_text([title for title, _, group in PAGES.values() if not group])
    groups = page.get_by_test_id("stTopNavSection").filter(**shown)
    expect(groups).to_have_text([re.compile("Look inside"), re.compile("Compare")])


def test_on_a_phone_the_page_list_closes_and_a_finger_hits_every_button(visit):
    page = visit("data", phone=True)
    for title, ready in ("Playground", ".lab-stage .unit"), ("Lessons", "[role=radio]"):
        page.get_by_test_id("stExpandSidebarButton").tap()
        link = page.get_by_test_id("stSidebarNavLink").filter(has_text=title)
        assert link.bounding_box()["height"] >= FINGER
        link.tap()
        expect(link).not_to_be_in_viewport()
        expect(page.locator("h1")).to_have_text(title)
        settle(page)
        expect(page.locator(ready).first).to_be_visible()
        assert page.evaluate(TOO_SMALL, FINGER) == []


def test_one_step_by_keyboard(visit):
    page = visit("playground?view=One+step,+by+hand&hand_stage=4")
    weight = page.get_by_role("button", name="The weight from x to h2")
    weight.press("Enter")
    expect(page.locator(".lab-hand h2")).to_have_text("The weight from x to h2")
    expect(weight).to_be_focused()
    page.locator('[data-pick="point-5"]').press("Space")
    expect(page).to_have_url(re.compile("hand_point=5"))


def test_a_class_says_how_much_it_shows_and_is_weeded_by_keyboard(visit, data):
    data.add("marks", symbols("abcdefghijk", each=17))
    page = visit("data?dataset=marks")
    expect(page.get_by_text("Classes 1 to 10 of 11")).to_be_visible()
    row = page.locator('section[data-class="a"]')
    expect(row).to_contain_text("15 of 17")
    row.get_by_role("button", name="Add to a").focus()
    page.keyboard.press("Tab")
    for left in "15 of 16", "a15":
        assert page.evaluate(HAS_RING)
        page.keyboard.press("Enter")
        expect(row).to_contain_text(left)
        settle(page)
        expect(row.get_by_role("button", name="Remove this a").first).to_be_focused()
    press(page, "Put it back")
    expect(row).to_contain_text("15 of 16")
