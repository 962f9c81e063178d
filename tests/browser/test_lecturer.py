"""A lecture from both sides: the secret link, sharing, the room's guesses and a hand-in."""

import re

from playwright.sync_api import expect

from mlp_core.experiments.lessons.files import own_lessons
from mlp_core.runs.classroom import Classroom
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from tests.browser.driver import Server, go_to, press, settle, upload
from tests.browser.test_pages import faults_and_barriers, look_at_every_tab
from tests.every_kind import COLLECTIONS
from tests.test_sharing import LESSON

VISITOR = {"extra_http_headers": {"X-Forwarded-For": "127.0.0.1"}}


def class_link(page):
    return page.get_by_test_id("stTopNavLink").filter(has_text="Class", visible=True)


def test_a_lecture(visit, home, tmp_path):
    log = tmp_path / "output"
    with log.open("w") as output, Server(home, output=output) as server:
        student = visit("class?view=Check+hand-ins#secret=guessed", server, **VISITOR)
        expect(student.get_by_role("alert")).to_contain_text("not this server's secret")
        expect(student.get_by_role("tab").or_(class_link(student))).to_have_count(0)

        path, secret = re.search(r"/(class#secret=(\S+))", log.read_text()).groups()
        lecturer = visit(path, server, **VISITOR)
        expect(lecturer.locator(".lab-join b")).to_have_text(server.url.removeprefix("http://"))
        expect(class_link(lecturer)).to_have_count(1)
        assert secret not in lecturer.url + lecturer.content()
        (owner,) = Classroom(Store()).lecturers()
        OwnData(Workspace(Store(), owner)).add("birds", COLLECTIONS["table"]())

        press(lecturer, "Share")
        lecturer.get_by_text("Keep its test split back").click()
        press(lecturer, "Share the data set")
        expect(lecturer.get_by_text("test split kept back")).to_be_visible()
        upload(lecturer, "ours.toml", LESSON.encode())
        expect(lecturer.get_by_text("on the Lessons page")).to_be_visible()
        lecturer.goto(f"{server.url}/class?view=Guesses&lesson=ours")
        expect(lecturer.locator(".lab-room p")).to_contain_text("0 guessed, 0 finished")

        student.goto(f"{server.url}/lessons?lesson=ours")
        press(student, "B ends best")
        expect(lecturer.locator("[data-choice=b] b")).to_have_text("1")
        press(student, "Run the experiment")
        expect(lecturer.locator(".lab-room p")).to_contain_text("1 guessed, 1 finished")
        expect(lecturer.locator(".lab-room .right, .lab-reading")).to_have_count(0)
        press(lecturer, "Show the answer")
        expect(lecturer.locator(".lab-room .right").first).to_be_visible()
        for answer, count in ("Keep it", 1), ("Reset for good", 0):
            press(lecturer, "Reset for the next class")
            press(lecturer, answer)
            expect(lecturer.get_by_role("dialog")).to_have_count(0)
            expect(lecturer.locator(".lab-room p")).to_contain_text(f"{count} guessed, {count} fin")
        expect(lecturer.locator(".lab-room .right, .lab-reading")).to_have_count(0)

        press(lecturer, "Share")
        press(lecturer, "Share the model")
        expect(lecturer.get_by_text("Class #1")).to_be_visible()
        press(lecturer, "Check hand-ins")
        student.goto(f"{server.url}/compare?dataset=birds+(class)")
        expect(student.get_by_text("Class #1").first).to_be_visible()
        go_to(student, "Data")
        expect(student.get_by_text("cannot be changed")).to_be_visible()
        expect(student.get_by_role("button", name="Delete")).to_have_count(0)
        go_to(student, "Runs")
        settle(student)
        press(student, "Hand-in")
        student.get_by_label("Your name").fill("Ada <b>")
        student.get_by_label("Your written answer").fill("B, by luck.")
        press(student, "Hand it in")
        expect(student.get_by_text("Your lecturer has it.")).to_be_visible()
        expect(lecturer.locator("tr", has_text="1. Ada <b>")).to_contain_text("B, by luck.")
        press(lecturer, "Join")
        settle(lecturer)
        look_at_every_tab(lecturer, faults_and_barriers)
        assert log.read_text().count(secret) == 1
        stored = (file.read_bytes() for file in home.rglob("*") if file.is_file())
        assert not any(secret.encode() in content for content in stored)
        for page in student, lecturer:
            page.goto("about:blank")

    with Server(home, port=server.port):
        lecturer.goto(f"{server.url}/runs?view=Check+hand-ins")
        expect(lecturer.locator("tr", has_text="1. Ada <b>")).to_contain_text("B, by luck.")
        press(lecturer, "Share")
        lecturer.locator(".st-key-withdraw-ours-toml button").click()
        press(lecturer, "Withdraw for good")
        expect(lecturer.get_by_text("ours.toml")).to_have_count(0)
        assert own_lessons() == []
        press(lecturer, "Join")
        press(lecturer, "Sign out")
        expect(lecturer.get_by_role("tab").or_(class_link(lecturer))).to_have_count(0)
        lecturer.evaluate("(secret) => { location.hash = `secret=${secret}`; }", secret)
        expect(lecturer.get_by_role("alert")).to_contain_text("a new one each time it starts")
        assert secret not in lecturer.url
