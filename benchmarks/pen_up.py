"""The pen in Chromium: from pen-up to all answers, and answers a second while it moves.

The baseline for pen-up is a canvas with three Plotly bar charts, or the app in another checkout.
The first stroke is drawn as soon as the page of a new server has settled. The pen lifts at once
after its last move, so a request for the moving pen may still be under way; with --rest
it stands still for a moment first.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.stopwatch import chromium, milliseconds, serving, spread, wait_for_worker
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from tests.browser.driver import Server, settle
from tests.helpers import finish, tiny

STROKES, STROKE_SECONDS, LONG_STROKE_SECONDS = 8, 0.5, 4
MOVES_A_SECOND = 60
PATIENCE_MS = 120_000
WIDE = "2048-2048-2048"
CARDS = "[...document.querySelectorAll('.lab-card')].map((card) => card.innerHTML)"
CHARTS = """[...document.querySelectorAll('.js-plotly-plot')]
    .map((chart) => chart.querySelector('.point path') && chart.data[0].name)"""

# Counts the updates of an element, and times each move of the pen until the next frame.
WATCH = """(selector) => {
    const seen = (window.seen = { updates: 0, lags: [] });
    const all = { subtree: true, childList: true, attributes: true };
    new MutationObserver(() => seen.updates++).observe(document.querySelector(selector), all);
    addEventListener("pointermove", ({ timeStamp }) => {
        requestAnimationFrame(() => seen.lags.push(performance.now() - timeStamp));
    }, true);
}"""

Start = Callable[[], AbstractContextManager[Server]]


@contextmanager
def checkout(folder: Path) -> Iterator[Server]:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        Server(home, cwd=folder, PYTHONPATH=str(folder.resolve())) as server,
    ):
        yield server


def opened(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(PATIENCE_MS)
    page.goto(url)
    page.wait_for_selector("canvas.upper-canvas")
    return page


def write(page: Page, corners: np.ndarray, seconds: float, rest: float = 0) -> None:
    """One stroke, at the pace of a hand."""
    box = page.locator("canvas.upper-canvas").bounding_box()
    assert box is not None
    corners = corners + np.array([box["x"], box["y"]])
    page.mouse.move(*corners[0].tolist())
    page.mouse.down()
    began, times = time.perf_counter(), np.linspace(0, seconds, len(corners))
    for due in np.linspace(0, seconds, round(seconds * MOVES_A_SECOND)):
        time.sleep(max(0, began + due - time.perf_counter()))
        page.mouse.move(*(float(np.interp(due, times, axis)) for axis in corners.T))
    time.sleep(rest)
    page.mouse.up()


def pen_ups(browser: Browser, start: Start, answers: str, seed: int, rest: float) -> list[float]:
    rng, times = np.random.default_rng(seed), []
    changed = f"{answers}.filter((now, i) => now && now != before[i]).length == before.length"
    done = f"!window.labPen?.isWaiting?.() && {changed}"  # not just the moving pen's answer
    with start() as server, opened(browser, server.url) as page:
        page.wait_for_function(f"{answers}.filter(Boolean).length >= 3")
        settle(page)
        for _ in range(STROKES):
            page.evaluate(f"window.before = {answers}")
            stroke = partial(write, page, rng.uniform(40, 240, (5, 2)), STROKE_SECONDS, rest)
            times.append(milliseconds(page, stroke, done))
            page.wait_for_timeout(300)
    return times


def while_moving(page: Page, selector: str) -> str:
    settle(page)
    page.evaluate(WATCH, selector)
    began = time.perf_counter()
    write(page, np.random.default_rng(0).uniform(40, 240, (16, 2)), LONG_STROKE_SECONDS)
    seen, seconds = page.evaluate("window.seen"), time.perf_counter() - began
    return (
        f"{seen['updates'] / seconds:.1f} answers a second; "
        f"95% of moves reach a frame within {np.percentile(seen['lags'], 95):.0f} ms"
    )


def clicks_on_units(page: Page) -> str:
    times = []
    for layer in 1, 2, 3:
        for unit in 1, 2:
            click = page.locator(f'.units [data-pick="{layer}-{unit}"]').click
            words = f"Layer {layer}, unit {unit + 1}."
            shown = f"document.querySelector('.lab-working').textContent.includes('{words}')"
            idle = "document.querySelector('[data-test-script-state=notRunning]')"
            times.append(milliseconds(page, click, f"{shown} && {idle}"))
            settle(page)
    return spread(times)


def report_moving(browser: Browser) -> None:
    with serving() as server:
        runs = Workspace(Store(server.home))
        wide = finish(runs, runs.start([("wide", tiny(widths=WIDE))], status="paused")[0])
        for title, path, selector in (
            ("Predict", "", ".lab-cards"),
            ("Activations", "activations", ".lab-network"),
            (f"Activations, {WIDE}", f"activations?model={wide.id}", ".lab-network"),
        ):
            with opened(browser, f"{server.url}/{path}") as page:
                page.wait_for_selector(selector)
                wait_for_worker(server)
                print(f"{title}: {while_moving(page, selector)}", flush=True)
                if path:
                    print(f"  a click on a unit: {clicks_on_units(page)}", flush=True)


def report_pen_up(browser: Browser, against: Path | None, servers: int, rest: float) -> None:
    other: Start = (
        partial(checkout, against) if against else partial(serving, baseline="plotly_bars")
    )
    rivals: list[tuple[Start, str]] = [(serving, CARDS), (other, CARDS if against else CHARTS)]
    times = np.array(
        [[pen_ups(browser, *r, seed, rest) for r in rivals] for seed in range(servers)]
    )
    for title, part in ("first stroke", times[..., :1]), ("later strokes", times[..., 1:]):
        ours, baseline = part[:, 0].ravel().tolist(), part[:, 1].ravel().tolist()
        ratio = np.median(baseline) / np.median(ours)
        print(f"{title}: ours {spread(ours)}; baseline {spread(baseline)}; {ratio:.1f}×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="another checkout, as the baseline")
    parser.add_argument("--servers", type=int, default=3, help="of each, for pen-up")
    parser.add_argument("--rest", type=float, default=0, help="seconds before the pen lifts")
    parser.add_argument("--only", choices=["moving", "pen-up"])
    args = parser.parse_args()
    with chromium() as browser:
        if args.only != "pen-up":
            report_moving(browser)
        if args.only != "moving":
            report_pen_up(browser, args.against, args.servers, args.rest)


if __name__ == "__main__":
    main()
