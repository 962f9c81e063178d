"""Serving: on loopback, to a class, and from an installed wheel."""

import subprocess
import sys
import zipfile

import psutil
from playwright.sync_api import expect

from tests.browser.driver import Server, draw, go_to, press
from tests.helpers import COMMAND, ROOT, finish, start
from tests.pictures import DIGITS


def listens_on(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    return {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN}


def test_visitors_to_a_shared_server_have_private_workspaces(visit, home, workspace):
    finish(workspace, start(workspace, name="the teacher's"))
    with Server(home, command=[*COMMAND, "serve", "--host", "0.0.0.0"]) as server:
        first = visit("train?preset=sprint", on=server)
        expect(first.get_by_text("No run yet")).to_be_visible()
        expect(first.get_by_text("private to this browser")).to_be_visible()
        press(first, "Start")
        expect(first.locator(".lab-status")).to_have_text("finished")
        first.reload()
        expect(first.locator(".lab-status")).to_have_text("finished")
        second = visit(first.url.split("/", 3)[3], on=server)
        expect(second.get_by_text("No run yet")).to_be_visible()
        go_to(second, "Runs")
        expect(second.get_by_text("No runs yet")).to_be_visible()
    assert len(workspace.runs()) == 1


def test_the_wheel_runs_from_any_folder_on_loopback_only(visit, home, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert "mlp-lab = mlp_core.cli:main" in next(tmp_path.rglob("entry_points.txt")).read_text()
    with Server(home, command=COMMAND, cwd=tmp_path, PYTHONPATH=str(tmp_path / "site")) as server:
        assert listens_on(server) == {"127.0.0.1"}
        page = visit(on=server)
        draw(page, DIGITS[7])
        expect(page.locator('[data-model="bn-5"]')).to_have_attribute("data-label", "7")
        page = visit("train?preset=sprint", on=server)
        press(page, "Start")
        expect(page.locator(".lab-status")).to_have_text("finished")
