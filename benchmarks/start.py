"""Server start to a canvas that has answered, against Streamlit starting and importing torch."""

import time
from statistics import median

from playwright.sync_api import Browser

from benchmarks.stopwatch import chromium, desktop, serving
from tests.browser.driver import draw

STARTS = 7


def seconds_to_start(browser: Browser, baseline: str) -> float:
    with desktop(browser) as page:
        started = time.perf_counter()
        with serving(baseline=baseline) as server:
            page.goto(server.url)
            if not baseline:
                page.wait_for_function("document.querySelector('.lab-card') && window.labPen")
                draw(page, [[(140, 50), (140, 230)]])
            page.wait_for_function(
                f"document.querySelector('{'h1' if baseline else '.lab-card[data-label]'}')"
            )
            return time.perf_counter() - started


def main() -> None:
    with chromium() as browser:
        rounds = [
            [seconds_to_start(browser, b) for b in ("", "import_torch")] for _ in range(STARTS)
        ]
    ours, baseline = map(median, zip(*rounds, strict=True))
    print(
        f"ours {ours:.2f} s, baseline {baseline:.2f} s ({ours / baseline:.2f}×), median of {STARTS}"
    )


if __name__ == "__main__":
    main()
