"""The course, as a student follows it."""

import re

from playwright.sync_api import expect

from tests.browser.driver import press, settle

WILD = {"activation": "none", "depth": 2, "learning_rate": 100, "init_scale": 100, "epochs": 1}


def test_a_lesson_has_a_link_and_quotes_its_own_runs(visit, runs):
    page = visit("lessons")
    press(page, "BatchNorm survives a high rate")
    expect(page).to_have_url(re.compile("lesson=batchnorm-high-rate"))
    page = visit("lessons?lesson=batchnorm-high-rate")
    press(page, "Run the experiment")
    reading = page.get_by_role("status").filter(has_text="What happened")
    expect(reading).to_be_visible()
    expect(reading).to_contain_text(f"{runs.runs()[0].checkpoints['last'].val_accuracy:.1%}")
    expect(page.locator(".legendtext")).to_have_count(2)
    ends = "document.querySelector('.lab-chart').data.map((line) => line.y.at(-1))"
    settle(page)
    for end in page.evaluate(ends):
        expect(reading).to_contain_text(f"{end:.1%}")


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
