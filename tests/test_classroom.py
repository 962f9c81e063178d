"""Private workspaces, a fair queue and its limits."""

import pytest

from mlp_core import LabError, load_model
from mlp_core.experiments.lessons.attempts import begin
from mlp_core.experiments.lessons.files import lesson_files, load_lesson
from mlp_core.runs import limits, queue
from mlp_core.runs.store import NoSuchRun, Store
from mlp_core.runs.workspace import Workspace
from mlp_core.ui.kit.visitor import is_local
from tests.helpers import finish, start


def visitor(name):
    return Workspace(Store(), name)


def test_nobody_reaches_the_run_of_another(workspace):
    run = start(visitor("a"))
    for other in (visitor("b"), workspace):
        assert other.runs() == []
        for action in ("get", "pause", "resume", "single_step", "stop", "delete"):
            with pytest.raises(NoSuchRun):
                getattr(other, action)(run.id)
        for action, value in ((other.rename, "mine"), (other.set_learning_rate, 1)):
            with pytest.raises(NoSuchRun):
                action(run.id, value)
    assert visitor("a").runs() == [run]


@pytest.mark.parametrize(
    ("address", "headers", "local"),
    [
        ("127.0.0.1", {"Host": "localhost:8501"}, True),
        ("::1", {"Host": "[::1]:8501"}, True),
        ("0.0.0.0", {"Host": "localhost:8501"}, False),
        (None, {"Host": "localhost:8501"}, False),
        ("192.0.2.7", {"Host": "192.0.2.7"}, False),
        ("127.0.0.1", {"Host": "lab.example"}, False),
        ("127.0.0.1", {"Host": "127.0.0.1", "X-Forwarded-For": "192.0.2.7"}, False),
    ],
)
def test_only_a_direct_visit_to_a_loopback_server_is_the_local_user(address, headers, local):
    assert is_local(address, headers, "http://localhost:8501/train") is local


@pytest.mark.parametrize(
    ("page", "local"),
    [
        ("http://127.0.0.1:8501", True),
        ("http://[::1]:8501/runs", True),
        ("https://lab.example/lab/train", False),
        ("http://192.0.2.7", False),
        ("http://localhost.example", False),
        ("http://lab.example/localhost", False),
        ("null", False),
    ],
)
def test_the_address_of_the_page_decides_when_a_proxy_hides_itself(page, local):
    rewritten = {"Host": "127.0.0.1:8501"}
    assert is_local("127.0.0.1", rewritten, page) is local
    assert is_local("127.0.0.1", rewritten | {"Origin": page}, None) is local


@pytest.mark.parametrize(
    ("limit", "value", "cause", "others_may"),
    [
        ("ACTIVE_LIMIT", 2, "2 runs queued or running", True),
        ("STORED_LIMIT", 2, "can keep 2 runs", True),
        ("DISK_LIMIT_MB", 5, "5 MB of disk", True),
        ("QUEUE_LIMIT", 2, "queue is full", False),
        ("CLASS_DISK_LIMIT_MB", 5, "class has used", False),
    ],
)
def test_each_limit_refuses_clearly_and_deleting_makes_room(
    monkeypatch, limit, value, cause, others_may
):
    monkeypatch.setattr(limits, limit, value)
    mine = visitor("a")
    first, _ = start(mine), start(mine)
    with pytest.raises(LabError, match=cause):
        start(mine if others_may else visitor("b"))
    if others_may:
        start(visitor("b"))
    mine.delete(first.id)
    start(mine)
    assert len(mine.runs()) == 2


def test_uploads_count_towards_the_limits(monkeypatch):
    monkeypatch.setattr(limits, "STORED_LIMIT", 1)
    visitor("a").add_model("one", load_model("mnist/ioc-nn"))
    with pytest.raises(LabError, match="can keep 1"):
        visitor("a").add_model("two", load_model("mnist/ioc-nn"))


def test_a_visitors_run_stops_at_the_time_limit_and_the_local_users_does_not(
    monkeypatch, workspace
):
    monkeypatch.setattr(limits, "TIME_LIMIT_SECONDS", 1e-6)
    run = finish(visitor("a"), start(visitor("a")))
    assert (run.status, run.step) == ("stopped", 1)
    assert run.best.test_accuracy is not None
    with pytest.raises(LabError, match="has used its"):
        visitor("a").resume(run.id)
    assert finish(workspace, start(workspace)).status == "finished"


def test_a_lesson_takes_one_place_in_the_queue(monkeypatch):
    monkeypatch.setattr(limits, "QUEUE_LIMIT", 2)
    lesson = load_lesson(lesson_files()["xor"])
    for student in "ab":
        begin(visitor(student), lesson)
    with pytest.raises(LabError, match="queue is full"):
        begin(visitor("c"), lesson)


@pytest.mark.parametrize(("asked", "count"), [("1", 1), ("0", 1), ("99", queue.MAX_WORKERS)])
def test_a_host_may_say_how_many_workers_it_has_room_for(monkeypatch, asked, count):
    monkeypatch.setenv("MLP_LAB_WORKERS", asked)
    assert queue.worker_count() == count
