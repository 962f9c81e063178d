"""The course, as a student follows it."""

import hashlib
import re

import msgspec
import pytest
from playwright.sync_api import expect

from mlp_core.experiments.lessons.files import lesson_files, load_lesson
from mlp_core.runs.limits import STORED_LIMIT
from mlp_core.runs.run import Group
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace, new_id
from mlp_core.training.trainer import Trainer
from mlp_core.ui.cookie import NAME as COOKIE
from tests.browser.driver import choose, press, settle
from tests.helpers import tiny

WILD = {"activation": "none", "depth": 2, "learning_rate": 100, "init_scale": 100, "epochs": 1}
LAPTOP = {"width": 1280, "height": 720}
BOTTOM = "(box) => box.getBoundingClientRect().bottom"


@pytest.fixture(scope="module")
def report():
    return next(r for r in Trainer(tiny()).run() if r.point.validation)


def as_if_run(workspace, lesson, report):
    """Finished runs with one borrowed epoch each, for tests of the page and not of the training."""
    group = Group(id=new_id(), kind="lesson", title=lesson.title)
    for run in workspace.start(lesson.named_recipes(), group, status="paused"):
        point = msgspec.structs.replace(report.point, step=run.recipe.total_steps)
        with workspace.store.writing() as tx:
            tx.add_report(run.id, msgspec.structs.replace(report, point=point))
            tx.put(run, status="finished", step=point.step)


def test_a_beginner_goes_from_the_first_screen_through_a_guess_to_the_next_lesson(visit, runs):
    page = visit()
    page.set_viewport_size(LAPTOP)
    link = page.get_by_role("link", name="Take the course")
    assert link.evaluate(BOTTOM) < page.get_by_role("radio", name="Draw").bounding_box()["y"]
    link.click()
    expect(page.locator("h2")).to_have_text("1. What one neuron can do")
    expect(page.locator(".lab-regions")).to_have_count(3)
    press(page, "All three")
    expect(page).to_have_url(re.compile("guess=all"))
    assert runs.runs() == []
    page.get_by_role("button", name="Run the experiment").dblclick(delay=60)
    reading = page.locator(".lab-reading")
    expect(reading).to_contain_text("You guessed “All three”. The runs say: “The first and the")
    expect(page.get_by_alt_text("The decision regions of")).to_have_count(3)
    assert len(runs.runs()) == 3
    settle(page)
    ends = page.evaluate("document.querySelector('.lab-chart').data.map((line) => line.y.at(-1))")
    assert ends == [run.checkpoints["last"].val_accuracy for run in runs.runs()[::-1]]
    for end in ends:
        expect(reading).to_contain_text(f"{end:.1%}")
    page.reload()
    expect(reading).to_contain_text("You guessed “All three”")
    press(page, "Next")
    expect(page.locator("h2")).to_have_text("2. Why xor needs a hidden layer")
    expect(page).to_have_url(re.compile("lesson=xor"))
    expect(page).not_to_have_url(re.compile("guess"))
    press(page, "What one neuron can do")
    expect(reading).to_contain_text("You guessed “All three”")
    press(page, "Open in Playground")
    expect(page).to_have_url(re.compile("playground.*shape=circle"))


def test_every_reading_is_in_view_and_a_failed_expectation_is_in_words(
    visit, runs, report, extractor
):
    lessons = [load_lesson(file) for file in lesson_files().values()]
    for lesson in lessons:
        as_if_run(runs, lesson, report)
    page = visit("lessons")
    page.set_viewport_size(LAPTOP)
    for lesson in lessons:
        if lesson.chapter != page.locator(".lab-menu [open] summary").last.inner_text():
            page.locator("summary", has_text=lesson.chapter).click()
        press(page, lesson.title)
        expect(page.locator("h2")).to_contain_text(lesson.title)
        settle(page)
        page.get_by_role("radio").last.click()
        expect(page.locator(".lab-reading")).to_contain_text(re.compile("Your? guess"))
        warning = page.get_by_role("alert")  # all the runs tie, which no lesson expects
        expect(warning).to_contain_text("The lesson expects the")
        expect(warning).not_to_contain_text("val_")
        bottom = page.locator(".lab-reading").evaluate(BOTTOM) - warning.bounding_box()["height"]
        assert bottom < LAPTOP["height"], lesson.title
    expect(page.get_by_role("button", name="Next")).to_have_count(0)


def test_lessons_lead_to_train_and_to_one_step_by_hand(visit, runs, report):
    as_if_run(runs, load_lesson(lesson_files()["overfitting"]), report)
    page = visit("lessons?lesson=overfitting")
    press(page, "Open in Train")
    expect(page.locator(".lab-text").filter(has=page.locator(".lab-status"))).to_contain_text("300")
    expect(page).to_have_url(re.compile("train.*train_size=300"))
    page = visit("lessons?lesson=backpropagation")
    press(page, "One step, by hand")
    press(page, "Forward")
    expect(page.locator(".lab-hand .working")).to_contain_text("sigmoid bends z")


def test_on_a_phone_the_list_is_a_dropdown_above_the_lesson(visit):
    page = visit("lessons", phone=True)
    expect(page.locator(".lab-menu")).to_be_hidden()
    expect(page.get_by_role("button", name="Run the experiment")).to_be_in_viewport()
    choose(page, "Lesson", "Why a non-linearity")
    expect(page.locator("h2")).to_have_text("3. Why a non-linearity")


def test_a_visitor_at_the_limit_is_told_which_runs_make_room(visit, server, report):
    page = visit("lessons?lesson=one-neuron", extra_http_headers={"x-forwarded-for": "127.0.0.1"})
    expect(page.locator("h2")).to_be_visible()
    (token,) = (cookie["value"] for cookie in page.context.cookies() if cookie["name"] == COOKIE)
    visitor = Workspace(Store(server.home), hashlib.sha256(token.encode()).hexdigest())
    as_if_run(visitor, load_lesson(lesson_files()["xor"]), report)
    visitor.start([("mine", tiny())] * (STORED_LIMIT - 3), status="paused")
    page.reload()
    expect(page.get_by_text("deletes #1, #2, #3, from “Why xor")).to_be_in_viewport()
    press(page, "Make room and run")
    expect(page.locator(".lab-reading")).to_be_visible()
    assert len(visitor.runs()) == STORED_LIMIT
    assert {run.lesson for run in visitor.runs()} == {"", "What one neuron can do"}
    for run in visitor.runs():
        visitor.delete(run.id)


def test_a_lesson_gives_no_reading_from_a_diverged_run(visit, runs, server):
    settings = "\n".join(f"{name} = {value!r}" for name, value in WILD.items())
    file = server.home / "lessons" / "wild.toml"
    file.parent.mkdir(exist_ok=True)
    words = "title = 'Wild'\nquestion = 'Well?'\nreading = '{a.val_accuracy}'"
    file.write_text(f"{words}\n[runs.a]\nname = 'A'\n[settings]\n{settings}", encoding="utf-8")
    page = visit("lessons?lesson=wild")
    press(page, "Run the experiment")
    expect(page.get_by_text("there is no reading")).to_be_visible()
    expect(page.get_by_text("What happened")).to_have_count(0)
    file.unlink()
