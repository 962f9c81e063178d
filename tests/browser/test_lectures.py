"""The plan of three lectures, followed link by link."""

import re
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from tests.browser.driver import settle
from tests.helpers import ROOT


def test_every_link_opens_what_it_names_and_the_searches_are_within_a_visitors_limits(
    visit, server, runs
):
    plan = (ROOT / "docs" / "lectures.md").read_text(encoding="utf-8")
    student, lecturer = visit(extra_http_headers={"X-Forwarded-For": "127.0.0.1"}), visit()
    for link in re.findall(r"\(http://localhost:8501/(.+?)\)", plan):
        page = lecturer if link.startswith("class") else student
        page.goto(f"{server.url}/{link}")
        settle(page)
        asked, shown = urlsplit(f"/{link}"), urlsplit(page.url)
        assert shown.path == asked.path
        assert set(parse_qsl(asked.query)) <= set(parse_qsl(shown.query))
        expect(page.get_by_role("alert")).to_have_count(0)
        if view := dict(parse_qsl(asked.query)).get("view"):
            expect(page.get_by_role("tab", selected=True)).to_have_text(view)
        if "search=true" in link:
            expect(page.locator(".lab-cost")).to_contain_text(" runs: ")
            expect(page.locator(".lab-cost")).not_to_contain_text("limit")
            expect(page.get_by_role("button", name="Start")).to_be_enabled()
