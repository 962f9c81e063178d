"""How long pages and controls take in Chromium.

--crowded: among 1,000 stored runs, the newest of which has a million steps.
--large: on the pages that inspect a network, with three layers of 2,048 units.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from urllib.parse import urljoin

import msgspec
import numpy as np
from playwright.sync_api import Page

from benchmarks.stopwatch import chromium, desktop, milliseconds, serving, spread, wait_for_worker
from mlp_core.experiments.lessons.files import lesson_files
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.training.reports import Report
from mlp_core.ui.shell import PAGES
from tests.browser.driver import CHARTS_DRAWN, go_to, press, settle
from tests.helpers import finish, start, tiny

LARGE = {"depth": 3, "width": 2048, "epochs": 1}
STATUS = "document.querySelector('.lab-status')?.dataset"
LOSS = "document.querySelector('[data-chart=loss]')?.data?.[2].x"
IDLE = f"document.querySelector('[data-test-script-state=notRunning]') && {CHARTS_DRAWN}"
READING_ENDS = "document.querySelector('.lab-reading').getBoundingClientRect().bottom"
NOTICE_RERUN = """() => {
    window.ran = false;
    new MutationObserver((_, watcher) => { window.ran = true; watcher.disconnect(); })
        .observe(document.querySelector(".stApp"), { attributeFilter: ["data-test-script-state"] });
}"""


def crowd(store: Store) -> None:
    """Copies of one real run. The last has its history stretched to a million steps."""
    workspace = Workspace(store)
    real = finish(workspace, start(workspace))
    long = tiny(train_size=48_000, batch_size=48, epochs=1000)
    point, probe = store.history(real.id).points[-1], store.probes(real.id)[-1]
    replace, rng = msgspec.structs.replace, np.random.default_rng(0)
    with store.writing() as tx:
        for number in range(1, 1000):
            run = tx.add(replace(real, id=f"{number:010x}"))
            store.run_folder(run.id).symlink_to(store.run_folder(real.id))
        tx.put(run, recipe=long, step=long.total_steps)
        for step in range(200, long.total_steps + 1, 200):
            at = replace(point, step=step, validation=None if step % 1000 else point.validation)
            tx.add_report(run.id, Report(at, rng.exponential(size=200), replace(probe, step=step)))


def until_redrawn(page: Page, action: Callable[[], object]) -> float:
    page.evaluate(NOTICE_RERUN)
    took = milliseconds(page, action, f"ran && {IDLE}")
    settle(page)
    return took


def browse(page: Page) -> None:
    """Opens every page for the first time."""
    for title, *_ in list(PAGES.values())[::-1]:
        if title == "Playground":  # it plays on its own, and has a benchmark of its own
            continue
        opened = until_redrawn(page, partial(go_to, page, title))
        print(f"{title:12} opens in {opened:.0f} ms", *use_controls(page), sep="; ")


def use_controls(page: Page) -> list[str]:
    """Opens each tab for the first time, moves its sliders and flips one switch."""
    tabs, controls = [], []
    for place, tab in enumerate(page.get_by_role("tab").all() or [None]):
        tabs += [until_redrawn(page, tab.click)] if tab and place else []
        panel = page.get_by_role("tabpanel") if tab else page.get_by_test_id("stMain")
        for slider in panel.get_by_role("slider").all():
            controls.append(until_redrawn(page, partial(slider.press, "ArrowRight")))
        options = panel.locator('[data-testid="stCheckbox"] label, [aria-checked=false]')
        options = options.filter(has_not_text="CIFAR-10")
        if tab and options.count():
            controls.append(until_redrawn(page, options.last.click))
    return [f"{n}: {spread(t)}" for n, t in (("tabs", tabs), ("controls", controls)) if t]


def inspect_large(page: Page, store: Store) -> None:
    workspace = Workspace(store)
    recipes = {"free": tiny(**LARGE), "convex": tiny(**LARGE, convex=True, activation="elu")}
    runs = workspace.start(list(recipes.items()), status="paused")
    free, convex = (finish(workspace, run).id for run in runs)
    for path in (
        f"batchnorm?model={free}",
        f"convexity?convex={convex}&free={free}",
        f"fool?model={free}",
        f"compare?models={free}",
    ):
        started = time.perf_counter()
        page.goto(urljoin(page.url, path))
        settle(page)
        took = f"{path.partition('?')[0]:12} loads in {time.perf_counter() - started:.1f} s"
        print(took, *use_controls(page), sep="; ")


def train(page: Page) -> None:
    """A control's time runs until the page shows its result, which is after it took effect."""
    page.goto(urljoin(page.url, "train?epochs=40"))
    settle(page)
    page.wait_for_timeout(2000)

    def click(button: str, condition: str) -> float:
        took = milliseconds(page, partial(press, page, button), condition)
        page.wait_for_timeout(700)
        return took

    print(f"first point {click('Start', f'{LOSS}?.length && {STATUS}.status == `running`'):.0f} ms")
    page.evaluate(
        f"() => {{ window.seen = new Set(); setInterval(() => seen.add({LOSS}?.length), 20); }}"
    )
    page.wait_for_timeout(5000)
    print(f"{(page.evaluate('seen.size') - 1) / 5:.1f} updates a second")
    click("Stop", f"{STATUS}.status == 'stopped'")

    times: dict[str, list[float]] = {"Pause": [], "Step": [], "Resume": [], "Stop": []}
    for _ in range(4):
        settle(page)
        click("Start", f"{STATUS}.status == 'running'")
        times["Pause"].append(click("Pause", f"{STATUS}.status == 'paused'"))
        for button in ("Step", "Resume"):
            times[button].append(
                click(button, f"{STATUS}.step > {page.evaluate(STATUS + '.step')}")
            )
        times["Stop"].append(click("Stop", f"{STATUS}.status == 'stopped'"))
    for button, took in times.items():
        print(f"{button} shows after: {spread(took)}")


def lessons(page: Page) -> None:
    page.set_viewport_size({"width": 1280, "height": 720})
    for name in lesson_files():
        page.goto(urljoin(page.url, f"lessons?lesson={name}"))
        settle(page)
        started = time.perf_counter()
        press(page, "Run the experiment")
        page.wait_for_function(
            "document.body.innerText.includes('What happened')", polling=200, timeout=0
        )
        took = time.perf_counter() - started
        bottom = page.evaluate(READING_ENDS)
        print(f"lesson {name}: {took:.1f} s, and its reading ends {bottom:.0f} px down")


def main() -> None:
    with chromium() as browser, serving() as server, desktop(browser) as page:
        if crowded := "--crowded" in sys.argv:
            crowd(Store(server.home))
        page.goto(server.url)
        wait_for_worker(server)
        if "--large" in sys.argv:
            inspect_large(page, Store(server.home))
            return
        for part in (browse,) if crowded else (browse, train, lessons):
            part(page)


if __name__ == "__main__":
    main()
