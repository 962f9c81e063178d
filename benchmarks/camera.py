"""The camera in Chromium, with a file in its place.

`minute` goes from the empty Data page to three things recorded, trained and recognised. Each
button is held for two seconds, and a hand takes a second to change the thing. It then counts the
answers a second. It runs on features if MLP_LAB_EXTRACTOR names the extractor's folder, and else
on pixels. `digits` counts the answers a second for a digit on paper.

`sheets` needs no browser. It reads made-up sheets that are held up before the photos in a ZIP.
"""

import argparse
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.harness import DATA
from benchmarks.stopwatch import serving, wait_for_worker
from mlp_core.data.pictures import SUFFIXES, decode
from mlp_core.data.sources.shipped import MNIST
from mlp_core.ui.inputs.camera import subject_of
from tests.browser.driver import launch, press, settle
from tests.browser.webcam import FRAMES, Webcam, bursts, film_of, filmed, name_things, recognised
from tests.browser.webcam import record_button as button
from tests.pictures import DIGITS
from tests.scenes import THINGS, held_up, reading, sheet

HOLD_SECONDS, CHANGE_SECONDS, COUNT_SECONDS = 2, 1, 8
TAKES = 3
PATIENCE_MS = 180_000
WIDTHS, SHEETS = (260, 360, 480, 640), 50  # of a sheet, in a picture 640 wide; and of each width
ANSWERS = """async (seconds) => {
    const seen = new Set();
    addEventListener("lab-parts", () => seen.add(window.labRelay.answer.number));
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    return seen.size / seconds;
}"""


@contextmanager
def opened(path: str) -> Iterator[tuple[Page, Webcam]]:
    expect.set_options(timeout=PATIENCE_MS)
    with tempfile.TemporaryDirectory() as folder, serving() as server, sync_playwright() as driver:
        webcam = Webcam(Path(folder) / "camera.y4m")
        with launch(driver, *webcam.options) as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 720}, permissions=["camera"])
            page.set_default_timeout(PATIENCE_MS)
            page.goto(f"{server.url}/{path}")
            settle(page)
            wait_for_worker(server)
            yield page, webcam


def minute() -> None:
    films = {(name, n): film_of(name, n, FRAMES) for name in THINGS for n in range(TAKES + 1)}
    with opened("data") as (page, webcam):
        began = time.perf_counter()

        def lap(done: str) -> None:
            print(f"{time.perf_counter() - began:5.1f} s  {done}", flush=True)

        name_things(page)
        for take in range(TAKES):
            for name in THINGS:
                ready = time.perf_counter() + CHANGE_SECONDS
                webcam.show(page, films[name, take])
                time.sleep(max(0, ready - time.perf_counter()))
                button(page, name).click(delay=1000 * HOLD_SECONDS)
        expect(bursts(page, THINGS[-1])).to_have_count(TAKES)
        lap("recorded")
        page.locator(".st-key-train-own button").click()
        page.get_by_text("finished", exact=True).first.wait_for()
        lap("trained")
        press(page, "Try it")
        for name in THINGS:
            webcam.show(page, films[name, TAKES])
            recognised(page, name)
        lap(f"recognised, from {page.locator('.lab-received .lab-muted').inner_text()}")
        print(f"{page.evaluate(ANSWERS, COUNT_SECONDS):.1f} answers a second")


def digits() -> None:
    with opened("?input=Camera") as (page, webcam):
        webcam.show(page, filmed(sheet(DIGITS[4], 400, np.random.default_rng(0)), 0))
        recognised(page, "4")
        print(f"A digit on paper: {page.evaluate(ANSWERS, COUNT_SECONDS):.1f} answers a second")


def sheets(photos: Path) -> None:
    ways: dict[str, Callable[[Image.Image], Image.Image]] = {
        "as an upload": lambda frame: frame,
        "by the camera": lambda frame: subject_of(MNIST, frame),
    }
    with zipfile.ZipFile(photos) as archive:
        names = [name for name in archive.namelist() if name.lower().endswith(SUFFIXES)]
        for width in WIDTHS:
            rng, right = np.random.default_rng(width), dict.fromkeys(ways, 0)
            for place, name in enumerate(rng.choice(names, SHEETS)):
                held = sheet(DIGITS[place % 10], width, rng)
                scene = held_up(held, decode(archive.read(name)), rng)
                for way, first in ways.items():
                    right[way] += reading(scene, first) == str(place % 10)
            counts = ", ".join(f"{count} {way}" for way, count in right.items())
            print(f"Of {SHEETS} sheets {width} pixels wide, read right: {counts}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["minute", "digits", "sheets"])
    parser.add_argument("--photos", type=Path, default=DATA / "photos/flowers.zip")
    args = parser.parse_args()
    {"minute": minute, "digits": digits, "sheets": lambda: sheets(args.photos)}[args.what]()


if __name__ == "__main__":
    main()
