"""One step in numbers, in the Playground and on the Train page."""

import re

import pytest
from playwright.sync_api import expect

from mlp_core.data.datasets import BUILT_IN
from mlp_core.runs.registry import run_model
from mlp_core.training.trainer import Trainer
from tests.browser.driver import choose, press
from tests.helpers import assert_same_weights, tiny
from tests.test_by_hand import assert_adds_up

LINK = "playground?view=One+step,+by+hand"
LAPTOP = {"width": 1280, "height": 720}


def advance(page, button, stage):
    press(page, button)
    expect(page.locator(".lab-hand")).to_have_attribute("data-stage", str(stage))
    for line in page.locator(".lab-hand .line").all_inner_texts():
        assert_adds_up(line.split(" = "))
    box = page.locator(".lab-hand").bounding_box()
    assert box["y"] + box["height"] <= LAPTOP["height"]


def test_a_whole_step_stays_in_view_survives_a_reload_and_leads_to_the_next(visit, runs):
    page = visit(f"{LINK}&hand_layers=3-2")
    page.set_viewport_size(LAPTOP)
    for stage, button in enumerate(["Forward"] * 3 + ["Backward"] * 3, start=1):
        advance(page, button, stage)
    expect(page.locator(".lab-hand .network")).not_to_contain_text("?")
    weight = page.get_by_role("button", name="The weight from h2 to h4")
    weight.locator(".weight").click()
    expect(page.locator(".lab-hand h2")).to_have_text("The weight from h2 to h4")
    advance(page, "Update", 7)
    working = page.locator(".lab-hand .working").text_content()
    assert "They agree" in working
    page.reload()
    expect(page.locator(".lab-hand .working")).to_have_text(working)
    new = weight.locator(".moved").text_content()
    advance(page, "Next step", 0)
    expect(weight.locator(".weight")).to_have_text(new)
    expect(page.locator(".lab-hand .points")).to_contain_text("Step 2")
    page.locator('[data-pick="point-5"]').click()
    expect(page).to_have_url(re.compile("hand_point=5"))
    choose(page, "Hidden units", "2, then 2")
    expect(page.locator(".lab-hand .points")).to_contain_text("Step 1")
    assert runs.runs() == []


def test_a_senseless_link_starts_afresh_and_a_blow_up_is_explained(visit):
    page = visit(f"{LINK}&hand_stage=99&hand_steps=x&hand_pick=weight-9-9-9&hand_rate=nan")
    expect(page.locator(".lab-hand")).to_have_attribute("data-stage", "0")
    steps = ",".join(f"{point}_3" for point in range(20))
    page = visit(f"{LINK}&hand_activation=none&hand_layers=3-2&hand_steps={steps}")
    expect(page.get_by_text("have blown up")).to_be_visible()
    press(page, "Reset")
    expect(page.locator(".lab-hand")).to_be_visible()


@pytest.mark.parametrize(
    ("dataset", "part", "count"), [("mnist", ".pictures img", 24), ("xor", "td", 24)]
)
def test_step_shows_the_step_just_taken_and_changes_nothing(visit, runs, dataset, part, count):
    recipe = tiny(dataset=BUILT_IN[dataset], optimiser="adamw", learning_rate=0.01, dropout=0.1)
    run = runs.start([("a run", recipe)], status="paused")[0]
    page = visit(f"train?run={run.id}")
    expect(page.locator(".lab-step")).to_contain_text("Step 1 comes next")
    for step in 1, 2:
        press(page, "Step")
        expect(page.locator(".lab-step")).to_contain_text(f"Step {step}, just taken")
    expect(page.locator(f".lab-step {part}")).to_have_count(count)
    page.reload()
    expect(page.locator(".lab-step")).to_contain_text("Step 3 comes next")
    unwatched = Trainer(recipe)
    for _ in range(2):
        unwatched.take_step()
    assert_same_weights(run_model(runs.store, runs.get(run.id), "last"), unwatched.model())
    press(page, "Resume")
    expect(page.locator(".lab-step")).to_have_count(0)
