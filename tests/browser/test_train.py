"""Live training and the Runs page."""

import re

import pytest
from playwright.sync_api import expect

from mlp_core import load_model
from tests.browser.driver import Server, choose, draw, enter, is_alive, press, settle, upload
from tests.helpers import assert_same_weights, finish, tiny, trained, wait_until
from tests.pictures import DIGITS

LONG = "train?preset=original&epochs=900"
LOSS = "document.querySelector('[data-chart=loss]')"


def has_status(page, status):
    expect(page.locator(".lab-status")).to_have_attribute("data-status", status)


def open_run(page, name):
    """While another run is being drawn, its box stands beside the old one for a moment."""
    page.locator(".lab-sheet").get_by_role("button", name=name).click()
    boxes = """[...document.querySelectorAll('input[aria-label="Name"]')]"""
    page.wait_for_function(f"name => {boxes}.map((box) => box.value).join('|') == name", arg=name)
    settle(page)


def step_of(page):
    return int(page.locator(".lab-status").get_attribute("data-step"))


def wait_for_updates(page, count):
    for _ in range(count):
        last = f"{LOSS}?.data?.[2].x.at(-1)"
        page.wait_for_function(f"{last} > {page.evaluate(last) or 0}")


def test_live_charts_do_not_flicker_and_keep_zoom_and_hidden_traces(visit, runs):
    page = visit(LONG)
    press(page, "Start")
    wait_for_updates(page, 2)
    page.evaluate(
        f"""() => {{
            const chart = {LOSS};
            window.blankFrames = 0;
            (function look() {{
                const drawn = chart.isConnected && chart.querySelector(".scatterlayer path");
                if (!drawn || !chart.checkVisibility({{ opacityProperty: true }})) blankFrames++;
                requestAnimationFrame(look);
            }})();
        }}"""
    )
    chart = page.locator("[data-chart=loss]")
    chart.evaluate("chart => chart.scrollIntoView({ block: 'center' })")
    box = chart.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 30, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 150, box["y"] + 150, steps=5)
    page.mouse.up()
    page.wait_for_function(f"{LOSS}.layout.xaxis.range[1] < 600")
    chart.locator(".legendtoggle").first.click()
    page.wait_for_function(f"{LOSS}.data[0].visible == 'legendonly'")
    view = f"[{LOSS}.layout.xaxis.range, {LOSS}.layout.yaxis.range, {LOSS}.data[0].visible]"
    before = page.evaluate(view)
    assert before[0][1] < 600
    wait_for_updates(page, 6)
    press(page, "Pause")
    has_status(page, "paused")
    press(page, "Resume")
    wait_for_updates(page, 2)
    press(page, "Stop")
    has_status(page, "stopped")
    settle(page)
    assert page.evaluate(view) == before
    assert page.evaluate("blankFrames") == 0


def test_steering_a_run_that_outlives_the_page(visit, runs):
    page = visit(LONG)
    press(page, "Start")
    has_status(page, "running")
    page.reload()
    has_status(page, "running")
    has_status(visit("train"), "running")
    press(page, "Pause")
    has_status(page, "paused")
    paused_at = step_of(page)
    enter(page, "Change the learning rate", 0.5)
    wait_until(lambda: runs.runs()[0].new_rate)
    press(page, "Step")
    expect(page.locator(".lab-status")).to_have_attribute("data-step", str(paused_at + 1))
    has_status(page, "paused")
    assert runs.store.history(runs.runs()[0].id).points[-1].learning_rate == 0.5
    press(page, "Stop")
    has_status(page, "stopped")
    expect(page.get_by_text("Best on validation")).to_be_visible()


def test_settings_live_in_the_url_and_what_cannot_work_is_explained(visit):
    page = visit("train")
    page.locator("summary", has_text="Network").click()
    enter(page, "Hidden layers", 2)
    expect(page).to_have_url(re.compile("depth=2"))
    expect(page.get_by_text("90,010 parameters")).to_be_visible()
    page.get_by_text("Convex", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("tanh is not convex")
    expect(page.get_by_role("button", name="Start")).to_be_disabled()
    choose(page, "Activation", "elu")
    expect(page).to_have_url(re.compile("activation=.*elu"))
    shared = visit(page.url.split("/", 3)[3])
    expect(shared.get_by_text(re.compile("2 hidden layers of 100 .*Convex"))).to_be_visible()
    choose(shared, "Network", "numpy-mlp")
    expect(shared.get_by_text("50,890 parameters")).to_be_visible()


def test_train_a_net_then_draw_for_it(visit, runs):
    page = visit("train?preset=sprint", phone=True)
    press(page, "Start")
    expect(page.locator(".lab-chart").first).to_be_in_viewport()
    press(page, "Draw for it")
    expect(page.locator(".lab-card")).to_have_count(5)
    settle(page)
    draw(page, DIGITS[3])
    expect(page.locator(f'[data-model="{runs.runs()[0].id}"]')).to_have_attribute("data-label", "3")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_start_hides_the_settings_that_scroll_behind_it(visit, scheme):
    page = visit("train", phone=True, color_scheme=scheme)
    colour = page.locator(".stApp").evaluate("app => getComputedStyle(app).backgroundColor")
    assert colour.startswith("rgb(")  # opaque
    expect(page.locator(".st-key-starting")).to_have_css("background-color", colour)


def test_overlay_rename_download_upload_delete_and_repeat(visit, runs):
    recipes = [("narrow", tiny()), ("wide", tiny(width=40))]
    narrow, wide = (finish(runs, run) for run in runs.start(recipes, status="paused"))
    page = visit("runs")
    expect(page.locator(".legendtext")).to_have_count(2)
    expect(page.locator(".lab-table th")).to_have_text(["Where they differ", "Units a layer"])
    page.get_by_text("Training curves too").click()
    for old, new in ("narrow", "narrower"), ("wide", "broad"):
        open_run(page, old)
        enter(page, "Name", new)
        expect(page.locator(".lab-sheet td", has_text=new)).to_be_visible()
    expect(page.locator(".legendtext")).to_have_text([re.compile("broad"), re.compile("narrower")])
    expect(page.get_by_label("Training curves too")).to_be_checked()
    with page.expect_download() as download:
        press(page, "Metrics (CSV)")
    assert len(download.value.path().read_text().splitlines()) == 21

    press(page, "Download")
    expect(page.locator("code")).to_contain_text("broad-best.safetensors")
    with page.expect_download() as download:
        press(page, "Download the model")
    assert download.value.suggested_filename == f"run{wide.number}-broad-best.safetensors"
    assert_same_weights(load_model(download.value.path()), trained(wide.recipe))
    press(page, "Upload")
    upload(page, "cut.safetensors", download.value.path().read_bytes()[:999])
    expect(page.get_by_role("alert")).to_contain_text("damaged")
    upload(page, "back.safetensors", download.value.path().read_bytes())
    expect(page.get_by_text("was added to your runs")).to_be_visible()
    assert runs.runs()[0].best.test_accuracy == wide.best.test_accuracy

    press(page, "Your runs")
    for name in ("back", "broad"):  # quickly, one after the other
        page.get_by_role("checkbox", name=name).uncheck()
    expect(page.get_by_text("1 ticked")).to_be_visible()
    press(page, "Delete")
    press(page, "Keep it")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert runs.get(narrow.id)
    press(page, "Delete")
    press(page, "Delete for good")
    expect(page.locator("td", has_text="narrow")).to_have_count(0)
    assert [run.name for run in runs.runs()] == ["back", "broad"]
    expect(page.get_by_text("0 ticked")).to_be_visible()
    press(page, "Repeat with changes")
    expect(page).to_have_url(re.compile("train.*width=40"))


def test_a_run_survives_kills_of_the_worker_and_the_server(visit, home, workspace):
    link = "train?preset=original&epochs=150&train_size=3200&width=16&device=cpu"
    with Server(home) as server:
        page = visit(link, on=server)
        press(page, "Start")
        wait_for_updates(page, 2)
        for worker in server.workers():
            worker.kill()
        has_status(page, "interrupted")
        press(page, "Resume")
        has_status(page, "running")
        workers = server.workers()
        page.close()
    wait_until(lambda: workers and not any(map(is_alive, workers)))
    with Server(home) as server:
        page = visit("train", on=server)
        has_status(page, "interrupted")
        press(page, "Resume")
        wait_until(lambda: workspace.runs()[0].status == "finished", patience=900)  # 15,000 steps
        has_status(page, "finished")
    (run,) = workspace.runs()
    assert_same_weights(load_model(f"{run.id}/last"), trained(run.recipe))
