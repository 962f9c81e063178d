"""BatchNorm, Convexity, Fool it and Compare in Chromium, with three layers of 2,048 units.

Each tab is opened for the first time, and then each of its sliders and switches is moved. A time
runs until every chart is drawn. The server's share of it is given as CPU time.
"""

import time
from collections.abc import Callable
from functools import partial

import psutil
from playwright.sync_api import Page

from benchmarks.pages import until_redrawn
from benchmarks.stopwatch import chromium, desktop, serving
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from tests.browser.driver import settle
from tests.helpers import finish, tiny

LARGE = {"depth": 3, "width": 2048, "epochs": 1}
SWITCHES = '[data-testid="stCheckbox"] label, [role="radio"][aria-checked=false]'
Time = tuple[float, float]  # in ms: on the clock, and of the server's CPU


def timed(page: Page, server: psutil.Process, action: Callable[[], object]) -> Time:
    before = sum(server.cpu_times()[:2])
    return until_redrawn(page, action), 1000 * (sum(server.cpu_times()[:2]) - before)


def report(what: str, times: list[Time]) -> None:
    if times:
        wall, cpu = map(max, zip(*times, strict=True))
        print(f"  {what:44} {wall:5.0f} ms, server {cpu:5.0f} ms", flush=True)


def browse(page: Page, server: psutil.Process, url: str) -> None:
    measure = partial(timed, page, server)
    before, started = sum(server.cpu_times()[:2]), time.perf_counter()
    page.goto(url)
    settle(page)
    took = time.perf_counter() - started, sum(server.cpu_times()[:2]) - before
    print(page.locator("h1").inner_text())
    report("Loading the page", [(1000 * took[0], 1000 * took[1])])
    if not (tabs := page.get_by_role("tab").all()):
        report("The slider", [measure(partial(page.get_by_role("slider").press, "ArrowRight"))])
        page.get_by_role("combobox", name="Make it say").click()
        report("Another class", [measure(page.get_by_role("option", name="3").click)])
    for place, tab in enumerate(tabs):
        report(f"{tab.inner_text()}, at first", [measure(tab.click)] if place else [])
        panel = page.get_by_role("tabpanel", name=tab.inner_text())
        times = [measure(partial(s.press, "ArrowRight")) for s in panel.get_by_role("slider").all()]
        if (switches := panel.locator(SWITCHES)).count():
            times.append(measure(switches.last.click))
        report(f"{tab.inner_text()}, its slowest control", times)


def browse_all(page: Page, server: psutil.Process, url: str, free: str, convex: str) -> None:
    for path in (
        f"batchnorm?model={free}",
        f"convexity?convex={convex}&free={free}",
        f"fool?model={free}",
        f"compare?models={free}",
    ):
        browse(page, server, f"{url}/{path}")


def main() -> None:
    with serving() as server, chromium() as browser:
        workspace = Workspace(Store(server.home))
        recipes = {"free": tiny(**LARGE), "convex": tiny(**LARGE, convex=True, activation="elu")}
        runs = workspace.start(list(recipes.items()), status="paused")
        free, convex = (finish(workspace, run).id for run in runs)
        print(f"{recipes['free'].architecture.parameter_count:,} parameters")
        browse_all(desktop(browser), psutil.Process(server.process.pid), server.url, free, convex)


if __name__ == "__main__":
    main()
