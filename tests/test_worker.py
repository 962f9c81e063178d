"""How a worker shares itself out. Its turns here take made-up times."""

import threading
from collections import Counter
from types import SimpleNamespace

import pytest

from mlp_core.experiments.search.plan import begin, make_plan
from mlp_core.runs import worker as workers
from mlp_core.runs import workspace as workspaces
from mlp_core.runs.store import Store
from mlp_core.runs.worker import Worker
from mlp_core.runs.workspace import Workspace
from mlp_core.ui.kit import live
from tests.helpers import start, tiny


@pytest.fixture
def new_worker(monkeypatch):
    monkeypatch.setattr(workers, "IDLE_SECONDS", 0)
    monkeypatch.setattr(workers, "_timed_turn", lambda job, seconds: (True, seconds))
    made = []
    yield lambda **options: made.append(Worker(Store(), **options)) or made[-1]
    for job in (job for worker in made for job in worker.jobs):
        job.release()


@pytest.fixture
def clock(new_worker, monkeypatch):
    """It stands at `clock.now`, and a busy worker leaves a new run alone for ten seconds."""
    clock = SimpleNamespace(now=1000.0, time=lambda: clock.now)
    monkeypatch.setattr(workers, "time", clock)
    monkeypatch.setattr(workspaces, "time", clock)
    monkeypatch.setattr(workers, "IDLE_SECONDS", 5)
    return clock


def visitor(name):
    return Workspace(Store(), name)


def owners(worker):
    return "".join(job.run.owner for job in worker.jobs)


@pytest.mark.parametrize("apart", [0, 1, 3, 20])  # Windows' clock can give two presses one time
def test_everyones_first_run_goes_before_anyones_second(new_worker, clock, apart):
    runs = []
    for name in "aaabbcd":
        clock.now += apart
        runs.append(start(visitor(name)))
    assert [visitor(run.owner).place_in_queue(run.id) for run in runs] == [1, 5, 7, 2, 6, 3, 4]
    worker = new_worker()
    while len(worker.jobs) < 4:
        worker.work()
        clock.now += 1
    assert owners(worker) == "abcd"
    assert visitor("e").place_in_queue(start(visitor("e")).id) == 1


def test_a_new_run_is_left_to_an_idle_worker_and_only_a_single_step_passes_it(new_worker, clock):
    busy, mine = new_worker(), visitor("a")
    _, _, stepped = start(mine), start(mine), start(mine)
    mine.pause(stepped.id)
    busy.work()
    clock.now += 60
    start(visitor("b"))
    mine.single_step(stepped.id)
    busy.work(), busy.work()
    assert [job.run.number for job in busy.jobs] == [1, 3]
    (idle := new_worker()).work()
    assert owners(idle) == "b"


def test_a_clock_that_is_set_back_holds_nobody_up(new_worker, clock):
    start(visitor("a")), start(visitor("b"))
    clock.now -= 3600
    worker = new_worker()
    worker.work(), worker.work()
    assert owners(worker) == "ab"


def test_owners_get_equal_time_however_long_and_many_their_turns(new_worker, monkeypatch):
    used = Counter()

    def turn(job, seconds):
        took = 5 if job.run.owner == "heavy" else 0.05
        used[job.run.owner] += took
        return True, took

    monkeypatch.setattr(workers, "_timed_turn", turn)
    for name in ("light", "heavy", "many", "many", "many"):
        start(visitor(name))
    worker = new_worker()
    while used["heavy"] < 15:
        worker.work()
    assert (used["light"], used["many"]) == pytest.approx((10, 10), abs=0.3)


def test_the_others_do_not_wait_for_a_long_turn(new_worker, monkeypatch):
    turns, over = Counter(), threading.Event()

    def turn(job, seconds):
        turns[job.run.owner] += 1
        return job.run.owner != "heavy" or over.wait(), 0.05

    monkeypatch.setattr(workers, "_timed_turn", turn)
    start(visitor("heavy")), start(visitor("light"))
    worker = new_worker()
    while turns["light"] < 5:
        worker.work()
    over.set()
    assert turns["heavy"] == 1


def test_a_crowd_spreads_evenly_over_the_workers(new_worker):
    for name in range(30):
        start(visitor(str(name)))
    crew = new_worker(), new_worker()
    for _ in range(20):
        for worker in crew:
            worker.work()
    assert [len(worker.jobs) for worker in crew] == [15, 15]


def test_a_run_waits_for_memory_but_never_for_an_idle_worker(new_worker, monkeypatch):
    monkeypatch.setattr(workers, "MEGABYTES", 1)
    start(visitor("a")), (second := start(visitor("b")))
    worker = new_worker()
    worker.work(), worker.work()
    assert (len(worker.jobs), visitor("b").place_in_queue(second.id)) == (1, 1)


@pytest.mark.parametrize(("in_company", "jobs"), [(False, [1, 1]), (True, [1, 0])])
def test_a_search_has_all_workers_unless_others_train(new_worker, in_company, jobs):
    search_id = begin(visitor("a"), make_plan(tiny(), {"width": [4, 8]}, seeds=4))[0].entry
    if in_company:
        start(visitor("b"))
    crew = new_worker(only=search_id), new_worker(only=search_id)
    for worker in crew * 3:
        worker.work()
    assert [len(worker.jobs) for worker in crew] == jobs


def test_pages_slow_down_in_a_crowd_but_only_after_their_first_points(monkeypatch):
    mine = visitor("a")
    monkeypatch.setattr(live, "workspace", lambda: mine)

    def pace(**progress):
        return live._pace([mine.store.update(run.id, **progress)], live.FAST)

    (run,) = mine.start([("mine", tiny())])
    begin(visitor("b"), make_plan(tiny(), {"width": [4, 8]}, seeds=8))
    assert pace() == live.FAST  # a search counts as one
    for number in range(live.MANY):
        start(visitor(str(number)))
    assert pace() == pace(step=1, seconds=0.02) == live.SLOW
    assert pace(step=50, seconds=1.0) == live.SLOWEST
