"""What the browser benchmarks share."""

import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from tests.browser.driver import Server, launch
from tests.helpers import wait_until

# From the last mouse or key release to the first frame in which the condition holds.
_ARM = """([condition, pause]) => {
    const holds = new Function(`return ${condition}`);
    window.stopwatch = new Promise((resolve, reject) => {
        setTimeout(reject, 60000, `never true: ${condition}`);
        let since;
        for (const name of ["mouseup", "keydown"]) {
            addEventListener(name, (event) => { since = event.timeStamp; }, true);
        }
        (function look() {
            if (since && holds()) resolve(performance.now() - since);
            else pause ? setTimeout(look, pause) : requestAnimationFrame(look);
        })();
    });
}"""


def milliseconds(page: Page, action: Callable[[], object], condition: str, pause: int = 0) -> float:
    """Timed inside the page, so that driving the browser adds nothing.

    For a long wait, give a `pause` between looks: asking for every frame keeps a browser busy.
    """
    page.evaluate(_ARM, [condition, pause])
    action()
    return float(page.evaluate("window.stopwatch"))


def spread(times: Sequence[float]) -> str:
    return f"median {np.median(times):.0f} ms, worst {max(times):.0f} ms of {len(times)}"


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch(playwright)


@contextmanager
def serving(*options: str, baseline: str = "") -> Iterator[Server]:
    """The app with an empty home folder, or a script from baselines/ with Streamlit's defaults."""
    script = Path(__file__).parent / "baselines" / f"{baseline}.py"
    private = ["--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false"]
    command = [sys.executable, "-m", "streamlit", "run", str(script), *private]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        settings = {"command": command, "cwd": home} if baseline else {}
        with Server(home, *options, PYTHONPATH=str(script.parents[2]), **settings) as server:
            yield server


def desktop(browser: Browser) -> Page:
    return browser.new_page(viewport={"width": 1440, "height": 900})


def wait_for_worker(server: Server) -> None:
    workers = wait_until(server.workers)
    wait_until(lambda: all(worker.cpu_percent(0.5) < 20 for worker in workers))
