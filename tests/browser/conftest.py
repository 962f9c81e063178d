"""One Chromium and one server for the session. A test that needs its own server starts one."""

import pytest
from playwright.sync_api import expect, sync_playwright

from mlp_core.runs.own_data import OwnData
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from tests.browser.driver import Server, launch, settle

PATIENCE_MS = 60_000  # only keeps a broken test from hanging


@pytest.fixture(scope="session")
def browser(need):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        need(launched := launch(playwright), "Chromium, Chrome or Edge; see MLP_LAB_CHROMIUM")
        yield launched


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("served"), MLP_LAB_DATA="") as started:
        yield started


@pytest.fixture
def runs(server):
    """The shared server's workspace, emptied after the test."""
    workspace = Workspace(Store(server.home))
    yield workspace
    for run in workspace.runs():
        workspace.delete(run.id)


@pytest.fixture
def data(runs, server, monkeypatch):
    """The shared server's own data sets, removed after the test."""
    monkeypatch.setenv("MLP_LAB_HOME", str(server.home))
    own = OwnData(runs)
    yield own
    for dataset in own.shelf.datasets():
        own.shelf.remove(dataset.name)


@pytest.fixture
def visit(browser, request):
    """Opens a page as a new visitor. It must end with no crash, and ask nothing of other hosts."""
    pages, trouble = [], []

    def open_page(path="", on=None, phone=False, browser=browser, **options):
        url = (on or request.getfixturevalue("server")).url
        size = {"width": 390, "height": 844} if phone else {"width": 1440, "height": 900}
        context = browser.new_context(viewport=size, has_touch=phone, is_mobile=phone, **options)
        context.set_default_timeout(PATIENCE_MS)
        pages.append(page := context.new_page())
        page.on("pageerror", lambda error: trouble.append(error.message))
        page.on("request", lambda r: r.url.startswith((url, "data:", "blob:")) or trouble.append(r))
        page.goto(f"{url}/{path}")
        settle(page)
        return page

    yield open_page
    for page in pages:
        if not page.is_closed():
            crashed = page.get_by_test_id("stException").or_(page.get_by_text("went wrong here"))
            trouble += crashed.all_inner_texts()
        page.context.close()
    assert trouble == []
