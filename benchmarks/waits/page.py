"""The waits in the app."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Page

from benchmarks.harness import timed
from benchmarks.stopwatch import chromium, desktop, serving, wait_for_worker
from benchmarks.waits import inputs
from tests.browser.driver import choose, go_to, press, settle, upload

PATIENCE_MS = 600_000

Timer = Callable[[str], AbstractContextManager[None]]


@contextmanager
def opened(path: str) -> Iterator[tuple[Page, Timer]]:
    """A wait ends when the page has been at rest for a quarter of a second."""
    with serving() as server, chromium() as browser, desktop(browser) as page:
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{server.url}/{path}")
        settle(page)
        wait_for_worker(server)

        def cpu_seconds() -> float:
            processes = psutil.Process(server.process.pid), *server.workers()
            return sum(sum(process.cpu_times()[:2]) for process in processes)

        @contextmanager
        def waiting(what: str) -> Iterator[None]:
            with timed(what, cpu_seconds):
                yield
                settle(page)

        yield page, waiting


def on_the_page(file: Path) -> None:
    is_table = file.suffix == ".csv"
    view = f"A+table&label={inputs.LABEL}" if is_table else "Pictures"
    with opened(f"data?new=true&view={view}") as (page, waiting):
        with waiting("upload and look"):
            upload(page, file.name, file.read_bytes())
            if is_table:
                choose(page, "Column to predict", inputs.LABEL)
            page.get_by_label("Name of the data set").wait_for()
        with waiting("import"):
            press(page, "Keep this table" if is_table else "Import")
            (train := page.locator(".st-key-train-own button")).wait_for()
        with waiting("train"):
            train.click()
            page.locator(".lab-status[data-status=finished]").wait_for()
        with waiting("Predict"):
            page.locator("[class*=st-key-try-] button").click()
            page.locator(".lab-card").first.wait_for()
        press(page, "Upload")
        settle(page)
        if is_table:
            with waiting("predict all"):
                upload(page, file.name, file.read_bytes())
                page.get_by_text("Download all the answers").wait_for()
            with waiting("download the answers"):
                _download(page, "Download all the answers")
        else:
            with zipfile.ZipFile(file) as archive, waiting("predict one"):
                upload(page, "picture.jpg", archive.read(archive.namelist()[0]))
                page.locator(".lab-card[data-label]").wait_for()
        for title in "Activations", "Compare", "Data", "Runs":
            with waiting(title):
                go_to(page, title)
                page.locator("h1", has_text=title).wait_for()
        with waiting("hand-in"):
            _hand_in(page)
        press(page, "Download")
        press(page, "train.py")
        settle(page)
        with waiting("export .py"):
            _download(page, "Download the code and its data")


def checking_hand_ins(students: int) -> None:
    """The homework is a small network on MNIST."""
    settings = "depth=1&width=32&epochs=2&train_size=1024&augmentation=none"
    with opened(f"train?{settings}") as (page, waiting):
        press(page, "Start")
        page.locator(".lab-status[data-status=finished]").wait_for()
        go_to(page, "Runs")
        settle(page)
        content = inputs.homework(_hand_in(page), students)
        press(page, "Check hand-ins")
        page.locator("h1", has_text="Class").wait_for()
        settle(page)
        with waiting(f"check them, {len(content) / 2**20:.0f} MB"):
            upload(page, "submissions.zip", content)
            (summary := page.get_by_text(re.compile(r"\d+ measured"))).wait_for()
        assert f"{students} hand-ins: {students * 7 // 10} measured" in summary.inner_text()
        with waiting("download the table"):
            _download(page, "Table (CSV)")


def _hand_in(page: Page) -> bytes:
    press(page, "Hand-in")
    press(page, "Make the ZIP")
    content = _download(page, "Download the ZIP")
    page.keyboard.press("Escape")
    return content


def _download(page: Page, button: str) -> bytes:
    with page.expect_download() as download:
        press(page, button)
    return download.value.path().read_bytes()
