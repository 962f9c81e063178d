"""The default run from Start until Chromium shows its end, against the same run unwatched.

Unwatched is `train_seconds` of `mlp-lab train`, which leaves out the start and the closing test.
"""

import time
from statistics import median

from benchmarks.sprint import ours
from benchmarks.stopwatch import chromium, desktop, milliseconds, serving, wait_for_worker
from tests.browser.driver import press, settle

ROUNDS = 5
STATUS = "document.querySelector('.lab-status')?.dataset.status"
ENDED = f"(window.began ||= {STATUS} == 'running') && {STATUS} == 'finished'"


def main() -> None:
    rounds = []
    with chromium() as browser, serving() as server, desktop(browser) as page:
        for seed in range(ROUNDS):
            page.goto(f"{server.url}/train?seed={seed}")
            settle(page)
            wait_for_worker(server)
            watched = milliseconds(page, lambda: press(page, "Start"), ENDED, 50) / 1000
            time.sleep(1)
            rounds.append((watched, ours("default", True, seed)[0]))
    watched, unwatched = map(median, zip(*rounds, strict=True))
    print(f"watched {watched:.2f} s, unwatched {unwatched:.2f} s: {watched / unwatched:.2f}×")


if __name__ == "__main__":
    main()
