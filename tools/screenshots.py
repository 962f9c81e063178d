"""Renew the pictures in docs/images."""

from playwright.sync_api import Page

from benchmarks.stopwatch import chromium, desktop, serving
from mlp_core.paths import APP_ROOT
from tests.browser.driver import draw, go_to, press, settle
from tests.pictures import DIGITS

THREE = [(88, 72), (108, 52), (138, 44), (168, 54), (180, 80), (166, 110), (128, 132), (164, 138)]
THREE += [(188, 162), (190, 196), (168, 226), (130, 238), (96, 230), (78, 212)]
SEARCH = (
    "search=true&preset=original&depth=1&batchnorm=false&optimiser=adamw&epochs=2&batch_size=256"
    "&vary=learning_rate,width&list.learning_rate=0.001,0.01,0.1&list.width=16,64,256"
)


def save(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    page.wait_for_timeout(1000)
    settle(page)
    page.screenshot(path=APP_ROOT / "docs" / "images" / f"{name}.png")


def visit(page: Page, *steps: str) -> None:
    """A page of the top bar, then what to press on it."""
    for place, step in enumerate(steps):
        (press if place else go_to)(page, step)
        page.wait_for_timeout(1000)
        settle(page)


def draw_a_dataset(page: Page) -> None:
    symbols = {"hook": DIGITS[7], "ring": DIGITS[0], "wave": [THREE]}
    visit(page, "Data")
    page.get_by_label("Classes, with commas").fill(", ".join(symbols))
    press(page, "Start drawing")
    press(page, "Clear")
    for name, strokes in symbols.items():
        for count, slant in enumerate((-0.25, -0.1, 0, 0.1, 0.25), start=1):
            settle(page)
            draw(page, [[(x + slant * (140 - y), y) for x, y in stroke] for stroke in strokes])
            page.get_by_label(f"Add to {name}").click()
            page.get_by_label(f"Remove this {name}").nth(count - 1).wait_for()


def train_and_search(page: Page, url: str) -> None:
    for settings in "learning_rate=0.004", "batchnorm=false", "":
        page.goto(f"{url}/train?{settings}")
        press(page, "Start")
        page.locator(".lab-status[data-status=running]").wait_for()
        page.locator(".lab-status[data-status=finished]").wait_for()
    save(page, "train")
    visit(page, "Runs")
    save(page, "runs")
    page.goto(f"{url}/train?{SEARCH}")
    press(page, "Start")
    page.get_by_text("Winner:").wait_for(timeout=120_000)
    save(page, "search")


def main() -> None:
    with chromium() as browser, serving() as server, desktop(browser) as page:
        page.set_viewport_size({"width": 1280, "height": 720})
        page.goto(server.url)
        settle(page)
        draw(page, [THREE])
        save(page, "predict")
        for steps in ("BatchNorm", "One unit"), ("Activations",), ("Convexity",), ("Compare",):
            visit(page, *steps)
            save(page, steps[0].lower())
        visit(page, "Fool it")
        save(page, "fool")
        train_and_search(page, server.url)
        page.goto(f"{server.url}/lessons?lesson=batchnorm-rescue")
        press(page, "Run the experiment")
        page.get_by_text("What happened").wait_for(timeout=120_000)
        save(page, "lessons")
        visit(page, "Playground", "The spiral")
        page.wait_for_timeout(5000)
        save(page, "playground")
        draw_a_dataset(page)
        save(page, "data")


if __name__ == "__main__":
    main()
