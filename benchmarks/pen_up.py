"""Pen-up to all answers updated, in Chromium: ours, and a canvas with three Plotly bar charts.

The first stroke is drawn as soon as the page of a new server has settled.
"""

from functools import partial

import numpy as np
from playwright.sync_api import Browser

from benchmarks.stopwatch import chromium, desktop, milliseconds, serving, spread
from tests.browser.driver import draw, settle

SERVERS, STROKES = 5, 8
ANSWERS = {  # something for each answer that changes with every stroke
    "": "[...document.querySelectorAll('.lab-card')].map((card) => card.innerHTML)",
    "plotly_bars": "[...document.querySelectorAll('.js-plotly-plot')]"
    ".map((chart) => chart.querySelector('.point path') && chart.data[0].name)",
}


def strokes_on_new_server(browser: Browser, baseline: str, seed: int) -> list[float]:
    rng, answers, times = np.random.default_rng(seed), ANSWERS[baseline], []
    changed = f"{answers}.filter((now, i) => now && now != before[i]).length == before.length"
    with serving(baseline=baseline) as server, desktop(browser) as page:
        page.goto(server.url)
        page.wait_for_selector("canvas.upper-canvas")
        page.wait_for_function(f"{answers}.filter(Boolean).length >= 3")
        settle(page)
        for _ in range(STROKES):
            page.evaluate(f"window.before = {answers}")
            stroke = rng.uniform(40, 240, (1, 5, 2)).tolist()
            times.append(milliseconds(page, partial(draw, page, stroke), changed))
            page.wait_for_timeout(500)
    return times


def main() -> None:
    with chromium() as browser:
        times = np.array(
            [[strokes_on_new_server(browser, b, seed) for b in ANSWERS] for seed in range(SERVERS)]
        )
    for title, part in ("first stroke", times[..., :1]), ("later strokes", times[..., 1:]):
        ours, baseline = part[:, 0].ravel().tolist(), part[:, 1].ravel().tolist()
        ratio = np.median(baseline) / np.median(ours)
        print(f"{title}: ours {spread(ours)}; baseline {spread(baseline)}; {ratio:.1f}×")


if __name__ == "__main__":
    main()
