"""Start the app and drive it in Chromium. The benchmarks use this too."""

import os
import re
import shutil
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress
from functools import reduce
from itertools import count
from pathlib import Path

import psutil
from playwright.sync_api import Error, Locator

from mlp_core.ui.shell import PAGES
from tests.helpers import ROOT, wait_until

CHROMIUM = os.environ.get("MLP_LAB_CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
# The same engine without a browser's windows around it, which cost a sixth of each visit.
SHELL = None if os.environ.get("MLP_LAB_CHROMIUM") else shutil.which("chromium-headless-shell")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
CHARTS_DRAWN = """[...document.querySelectorAll('[class*="st-key-chart-"]')]
    .every((box) => box.querySelector(".lab-chart")?.data)"""
# Streamlit holds a change back for up to 200 ms, so a page must be seen idle twice, further apart.
SETTLED = f"""(wait) => {{
    const isRunning = !document.querySelector('[data-test-script-state="notRunning"]');
    const isLoading = document.querySelector('[data-testid="stSkeleton"]');
    if (isRunning || isLoading || !document.querySelector("h1") || !{CHARTS_DRAWN}) return false;
    return performance.now() - (window[`idle ${{wait}}`] ??= performance.now()) > 250;
}}"""
STANDS_STILL = """async () => {
    const ends = (animation) => isFinite(animation.effect.getComputedTiming().endTime);
    await Promise.allSettled(document.getAnimations().filter(ends).map((each) => each.finished));
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
}"""

_waits = count()


class Server:
    """The app in a process of its own, on a free loopback port."""

    def __init__(self, home, *options, command=None, cwd=ROOT, port=0, output=None, **environment):
        with socket.create_server(("127.0.0.1", port)) as probe:
            self.port = probe.getsockname()[1]
        self.url, self.home = f"http://127.0.0.1:{self.port}", Path(home)
        settings = {
            "MLP_LAB_HOME": str(home),
            "STREAMLIT_SERVER_PORT": str(self.port),
            "STREAMLIT_SERVER_HEADLESS": "true",
            "STREAMLIT_BROWSER_SERVER_ADDRESS": "127.0.0.1",  # or it asks the web for its address
        }
        self.process = subprocess.Popen(
            [*(command or [sys.executable, "-m", "streamlit", "run", "app.py"]), *options],
            cwd=cwd,
            env=os.environ | settings | environment,
            stdout=output or subprocess.DEVNULL,
        )
        try:
            wait_until(self._answers)
        except BaseException:
            self.stop()
            raise

    def _answers(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), direct.open(f"{self.url}/_stcore/health", timeout=5):
            return True

    def workers(self):
        return [p for p in psutil.Process(self.process.pid).children() if is_alive(p)]

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def launch(playwright, *options):
    """None without a browser. On Windows and macOS, Playwright knows where to find one."""
    if path := os.environ.get("MLP_LAB_FIREFOX"):  # see tools/firefox.py
        return playwright.firefox.launch(channel="moz-firefox", executable_path=path)
    if path := (SHELL if not options else None) or CHROMIUM:
        return playwright.chromium.launch(executable_path=path, args=[*QUIET, *options])
    for channel in ("chrome", "msedge"):
        with suppress(Error):
            return playwright.chromium.launch(channel=channel, args=[*QUIET, *options])
    return None


def settle(page):
    """Wait until the script has run and every chart is drawn."""
    page.wait_for_function(SETTLED, arg=next(_waits), polling=25)


def draw(page, strokes, frame=None):
    canvas = (frame or page).locator("canvas.upper-canvas")
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    for (x, y), *rest in strokes:
        page.mouse.move(box["x"] + x, box["y"] + y)
        page.mouse.down()
        for x, y in rest:
            page.mouse.move(box["x"] + x, box["y"] + y, steps=4)
        page.mouse.up()


def press(page, name):
    """Click a button, a tab, a link or one of a row of options."""
    roles = ("button", "tab", "radio", "link")
    ending = re.compile(f"(^| ){re.escape(name)}$")  # an icon's name may come first
    reduce(Locator.or_, (page.get_by_role(role, name=ending) for role in roles)).first.click()


def go_to(page, title):
    """Click a page in the top bar, opening its group first if it is in one."""
    if group := next(group for name, _, group in PAGES.values() if name == title):
        page.get_by_test_id("stTopNavSection").filter(has_text=group, visible=True).click()
    links = page.get_by_test_id("stTopNavDropdownLink" if group else "stTopNavLink")
    links.filter(has=page.get_by_text(title, exact=True), visible=True).click()


def choose(page, label, option):
    choose_in(page, page.get_by_role("combobox", name=label), option)


def choose_in(page, box, option):
    """A scroll closes the list, so any that brings it into view must be over before it opens."""
    box.hover()
    page.evaluate(STANDS_STILL)
    box.click()
    page.get_by_role("option", name=option).first.click()


def enter(page, label, value):
    field = page.get_by_label(label, exact=True)
    field.fill(str(value))
    field.press("Enter")


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
