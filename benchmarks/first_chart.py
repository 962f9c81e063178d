"""The first page with charts. Each round has a new server and a new visitor.

The page is Results, or the one named: python -m benchmarks.first_chart BatchNorm
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from playwright.sync_api import Browser, Page

from benchmarks.pages import IDLE, until_redrawn
from benchmarks.stopwatch import chromium, desktop, milliseconds, serving, spread, wait_for_worker
from tests.browser.driver import draw, go_to, settle

ROUNDS = 5
DRAWN = f"document.querySelector('.lab-chart')?.data && {IDLE}"
NOTE_TIMES = f"""() => {{
    addEventListener("pointermove", (event) => {{ window.reached ??= event.timeStamp; }});
    const look = () => {DRAWN} ? (window.drawn = performance.now()) : requestAnimationFrame(look);
    look();
}}"""


def processor_clock(page: Page) -> Callable[[], float]:
    """From now on. Unlike the others, this figure holds on a busy machine."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable")

    def now() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(each["value"] for each in metrics if each["name"] == "ThreadTime")

    started = now()
    return lambda: now() - started


def one_round(browser: Browser, title: str) -> dict[str, float]:
    took = {}
    with serving() as server, desktop(browser) as page, desktop(browser) as other:
        page.goto(server.url)
        settle(page)
        wait_for_worker(server)
        stroke = partial(draw, page, [[(140, 50), (140, 230)]])
        answered = "document.querySelector('.lab-card[data-label]')"
        took["Predict's first answer, from pen-up"] = milliseconds(page, stroke, answered)
        settle(page)
        page.evaluate(NOTE_TIMES)
        worked = processor_clock(page)
        took[f"On to {title}, from the click"] = until_redrawn(page, partial(go_to, page, title))
        took["The same, from reaching the top bar"] = page.evaluate("drawn - reached")
        took["The same, in the page's processor time"] = worked()
        for visit in "first", "second":
            other.goto(f"{server.url}/{title.lower()}")
            drawn = other.wait_for_function(f"{DRAWN} && performance.now()").json_value()
            took[f"A link to it, {visit} visit, with Streamlit's own start"] = drawn
    return took


def main() -> None:
    times, title = defaultdict(list), sys.argv[1] if sys.argv[1:] else "Results"
    with chromium() as browser:
        for _ in range(ROUNDS):
            for what, took in one_round(browser, title).items():
                times[what].append(took)
    for what, each in times.items():
        print(f"{what}: {spread(each)}")


if __name__ == "__main__":
    main()
