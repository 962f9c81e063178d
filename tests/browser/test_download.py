"""Getting CIFAR-10 through the page, from a server on loopback."""

import socket
import sys

import pytest
from playwright.sync_api import expect

from mlp_core.data.sources.cifar import FILES
from tests.browser.driver import Server, go_to, press, settle
from tests.hub import CONTENT, DIGEST, LABELS, Hub

BUTTON = "Download CIFAR-10 (144 MB)"
APP = """
import numpy
from mlp_core.analysis.familiarity import Neighbours
from mlp_core.cli import main
from mlp_core.data.sources import cifar, download
download.SHA256 = dict.fromkeys(cifar.FILES, {digest!r})
download.TRIES, download.TIMEOUT = 2, 600  # a test may stall the download
cifar.ROWS = dict.fromkeys(cifar.FILES, {rows})
Neighbours.nearest = lambda *_: numpy.arange(4)  # it knows the real examples, and not these
main(["serve"])
"""


def app(home, url):
    code = APP.format(digest=DIGEST, rows=len(LABELS))
    return Server(home, command=[sys.executable, "-c", code], HF_ENDPOINT=url, no_proxy="127.0.0.1")


@pytest.fixture
def hub():
    with Hub() as started:
        yield started


def test_a_download_outlives_clicks_and_a_reload_and_every_page_follows_it(visit, home, hub):
    with app(home, hub.url) as server:
        page = visit("?dataset=cifar10", on=server)
        hub.statuses = [403]
        press(page, BUTTON)
        expect(page.get_by_role("alert")).to_contain_text("HTTP 403")
        hub.flowing.clear()
        press(page, BUTTON)
        progress = page.get_by_text("Downloading the train images")
        expect(progress).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)
        page.locator("[data-pick='3']").click()
        expect(page.get_by_text("pixels of test image 4")).to_be_visible()
        go_to(page, "Lessons")
        expect(page.locator("h1")).to_have_text("Lessons")
        page.goto(f"{server.url}/?dataset=cifar10")
        expect(progress).to_be_visible()
        page.reload()
        expect(progress).to_be_visible()
        other = visit("train?dataset=cifar10", on=server)
        expect(other.get_by_text("Downloading the train images")).to_be_visible()
        expect(other.locator(".st-key-start button")).to_be_disabled()
        expect(page.locator("[data-pick]")).to_have_count(20)
        hub.flowing.set()
        expect(page.locator("[data-pick]")).to_have_count(len(LABELS))
        expect(page.locator(".st-key-cifar-offer")).to_have_count(0)
        expect(other.locator(".st-key-start button")).to_be_enabled()
    assert hub.requests == [(FILES[part], 0) for part in ("train", "train", "test")]


def test_a_damaged_file_is_named_and_the_samples_stay_until_a_download_mends_it(visit, home, hub):
    (home / "cifar10").mkdir(parents=True)
    (home / "cifar10" / FILES["train"]).write_bytes(CONTENT)
    (home / "cifar10" / FILES["test"]).write_bytes(CONTENT[:5000])
    with app(home, hub.url) as server:
        page = visit("convexity?dataset=cifar10", on=server)
        expect(page.locator(".lab-chart").first).to_be_visible()
        for path, content in {
            "batchnorm?": ".lab-chart",
            "activations?": ".lab-received",
            "compare?": ".lab-table",
            "compare?view=Galleries&": "[data-pick]",
            "?": ".lab-card[data-label]",
        }.items():
            page.goto(f"{server.url}/{path}dataset=cifar10")
            settle(page)
            expect(page.locator(content).first).to_be_visible()
            expect(page.get_by_role("alert")).to_contain_text(f"{FILES['test']} is damaged")
        expect(page.locator("[data-pick]")).to_have_count(20)
        press(page, BUTTON)
        expect(page.locator("[data-pick]")).to_have_count(len(LABELS))
        expect(page.get_by_role("alert")).to_have_count(0)
    assert hub.requests == [(FILES["test"], 0)]


def test_with_no_network_the_download_says_where_the_files_go(visit, home):
    with socket.socket() as dead_end:  # bound but not listening, so it refuses at once
        dead_end.bind(("127.0.0.1", 0))
        with app(home, f"http://127.0.0.1:{dead_end.getsockname()[1]}/") as server:
            page = visit("?dataset=cifar10", on=server)
            press(page, BUTTON)
            expect(page.get_by_role("alert")).to_contain_text("could not be reached")
            expect(page.get_by_role("alert")).to_contain_text(f"put them in {home / 'cifar10'}")
            expect(page.locator(".lab-card[data-label]")).to_have_count(5)
