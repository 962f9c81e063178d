"""The Playground in Chromium: time to first movement, frame rate, and the spiral over ten seeds.

Then `bn-5` with its default preset on `spiral`, as `mlp-lab train` trains it.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import psutil
from playwright.sync_api import Page

from benchmarks.harness import new_home
from benchmarks.stopwatch import chromium, milliseconds, serving, spread, wait_for_worker
from mlp_core.api import fit
from mlp_core.data.datasets import BUILT_IN, load_split
from mlp_core.experiments.film import FRAMES
from tests.browser.driver import Server, choose, enter, press, settle

SEEDS, GOAL, WITHIN_MS = 10, 97, 3000
STAGE = "document.querySelector('.lab-stage').dataset"
SOLVED = f"parseFloat(document.querySelector('.validation b').textContent) >= {GOAL}"
# Different frames shown a second until the film ends, and the longest wait for one.
FRAME_RATE = f"""() => new Promise((resolve) => {{
    const times = [];
    let shown;
    requestAnimationFrame(function look(now) {{
        if ({STAGE}.frame !== shown) times.push(now);
        shown = {STAGE}.frame;
        if (shown < {FRAMES - 1}) return requestAnimationFrame(look);
        const longest = Math.max(...times.slice(1).map((time, i) => time - times[i]));
        resolve([1000 * (times.length - 1) / (times.at(-1) - times[0]), longest]);
    }});
}})"""


def after(page: Page, action: Callable[[], object], condition: str) -> float:
    """Milliseconds until the condition holds for the training that the action starts."""
    before = page.evaluate(f"{STAGE}.setup")
    return milliseconds(page, action, f"{STAGE}.setup !== '{before}' && {condition}")


@contextmanager
def cpu_times(page: Page, server: Server) -> Iterator[None]:
    """Print what the block took. A busy machine hardly changes this."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def seconds() -> np.ndarray:
        metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        served = sum(psutil.Process(server.process.pid).cpu_times()[:2])
        return np.array([served, metrics["TaskDuration"]])

    before = seconds()
    yield
    print("  CPU: {:.2f} s on the server, {:.2f} s in the page".format(*seconds() - before))
    tools.detach()


def movement(page: Page) -> None:
    changes: list[Callable[[], object]] = [
        *(partial(press, page, shape) for shape in ("xor", "moons", "blobs")),
        *(partial(choose, page, "Activation", name) for name in ("ReLU", "sigmoid")),
        partial(choose, page, "Learning rate", "0.3"),
        page.get_by_label("Add a layer").click,
        page.get_by_label("More units in layer 1").click,
        page.get_by_text("Two networks").click,
    ]
    times = [after(page, change, f"{STAGE}.frame > 0") for change in changes]
    print(f"From a change, made while it plays, to movement: {spread(times)}")


def frame_rates(page: Page, server: Server) -> None:
    for example in ("BatchNorm or not", "A convex bowl", "The spiral"):
        with cpu_times(page, server):
            after(page, partial(press, page, example), f"{STAGE}.frame > 0")
            rate, longest = page.evaluate(FRAME_RATE)
            print(f"{example}: {rate:.1f} frames a second, longest wait {longest:.0f} ms")


def spiral(page: Page) -> None:
    page.get_by_test_id("stPopoverButton").click()
    settle(page)
    times = []
    for seed in range(1, SEEDS + 1):
        solved = f"({SOLVED} || {STAGE}.frame == {FRAMES - 1})"
        taken = after(page, partial(enter, page, "Seed", seed), solved)
        times.append(taken if page.evaluate(f"{STAGE}.frame < {FRAMES - 1}") else float("inf"))
    print(
        f"The spiral shows {GOAL}% on validation: {spread(times)}; "
        f"{sum(t <= WITHIN_MS for t in times)} seeds within {WITHIN_MS} ms"
    )


def bn_5() -> None:
    dataset, scores, began = BUILT_IN["spiral"], [], time.process_time()
    for seed in range(SEEDS):
        model = fit("spiral", model="bn-5", seed=seed, progress=False).model
        scores.append(model.accuracy(*load_split(dataset, "test")))
    print(
        f"bn-5 on spiral, {SEEDS} seeds: test accuracy {min(scores):.1%} to {max(scores):.1%}, "
        f"{(time.process_time() - began) / SEEDS:.1f} CPU s each"
    )


def main() -> None:
    with serving() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(120_000)
        page.goto(f"{server.url}/playground")
        settle(page)
        wait_for_worker(server)
        movement(page)
        frame_rates(page, server)
        spiral(page)
    with new_home():
        bn_5()


if __name__ == "__main__":
    main()
