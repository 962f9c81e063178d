"""What a lecturer shares, what stays out of the class's reach, and what comes back."""

import asyncio
import io
import re
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest

from mlp_core import LabError
from mlp_core.data.collection import Collection
from mlp_core.data.datasets import BUILT_IN, is_available, load_split
from mlp_core.data.description import PARTS
from mlp_core.data.kinds import kind_of
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources.shapes import SHAPES, draw_all
from mlp_core.data.splits import FREE, deal
from mlp_core.experiments.lessons.attempts import begin, latest
from mlp_core.experiments.lessons.files import add_lesson, lesson_files, load_lesson, own_lessons
from mlp_core.exports import export_model
from mlp_core.exports.handins import register as registers
from mlp_core.exports.handins.making import hand_in
from mlp_core.exports.handins.register import Register, ranked, twins
from mlp_core.runs import sharing
from mlp_core.runs.classroom import Classroom
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.registry import run_model
from mlp_core.runs.run import CLASS
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.ui import secret, server
from mlp_core.ui.classroom.joining import address_to_join
from tests.every_kind import COLLECTIONS
from tests.helpers import ROOT, finish, start
from tests.test_handins import quick, rows_of, unzipped

LESSON = """
title = "Ours"
question = "Which?"
reading = "It gets {a.val_accuracy}."
dataset = "birds (class)"
model = "numpy-mlp"
settings = {epochs = 1, repeats = 1, batch_size = 64}
runs = {a = {name = "A"}, b = {name = "B", settings = {seed = 1}}}
"""


@pytest.fixture
def lecturer(home):
    Classroom(Store()).appoint("lecturer")
    return Workspace(Store(), "lecturer")


@pytest.fixture
def ada(home):
    return Workspace(Store(), "ada")


def own_and_shared(lecturer, kind="table", keep_back=True):
    own = OwnData(lecturer).add("birds", COLLECTIONS[kind]())
    return own, sharing.share_dataset(lecturer.store, own, keep_back)


def few_photos():
    pictures, labels = draw_all()
    rows = np.concatenate([np.flatnonzero(labels == label)[:5] for label in range(SHAPES.out_size)])
    return Collection(SHAPES, pictures[rows], labels[rows], np.full(len(rows), FREE))


def run_on(workspace, dataset, **changes):
    return finish(workspace, start(workspace, quick(dataset, **changes)))


def each(rows):
    return {row.tobytes() for row in rows}


@pytest.mark.parametrize("kind", ["table", "amounts", "ink", "photo"])
def test_the_class_has_every_example_but_those_kept_back(lecturer, kind):
    own, shared = own_and_shared(lecturer, kind)
    whole, copy = (Shelf(d.owner).collection(d) for d in (own, shared))
    train, validation, test = (each(whole.stored[rows]) for rows in deal(whole))
    assert each(copy.stored) == train | validation and not each(copy.stored) & test
    assert each(copy.stored[deal(copy)[1]]) == validation and all(shared.sizes)
    expected = kind_of(shared).encode(shared, whole.stored[deal(whole)[2]])
    assert each(sharing.withheld_split(shared).inputs) == each(expected)
    assert not any(each(load_split(shared, part).inputs) & each(expected) for part in PARTS)


def test_no_class_is_left_with_nothing_to_train_on(lecturer):
    many = COLLECTIONS["ink"]()
    own = OwnData(lecturer).add("few", many.without(np.flatnonzero(many.labels == 1)[3:]))
    with pytest.raises(LabError, match="Too little of b"):
        sharing.share_dataset(lecturer.store, own, True)
    assert Shelf(CLASS).datasets() == []


def test_a_model_on_features_is_measured_on_the_photos_kept_back(lecturer, ada, extractor):
    photos = OwnData(lecturer).add("photos", few_photos())
    shared = sharing.share_dataset(ada.store, photos, True)
    run = run_on(ada, shared.with_inputs("features"), batch_size=3)
    Register(ada).receive(hand_in(ada.store, [run], "Ada"))
    (row,), held = Register(lecturer).rows, sharing.withheld_split(run.dataset)
    assert held.inputs.shape == (photos.sizes[2], run.dataset.in_size)
    assert row.withheld == run_model(ada.store, run).accuracy(*held)


def test_neither_a_shared_model_nor_a_forged_one_leads_to_the_lecturers_examples(lecturer, ada):
    own, shared = own_and_shared(lecturer)
    model = run_model(lecturer.store, run_on(lecturer, own))
    sharing.share_model(lecturer.store, "mine", model)
    (seen,) = ada.runs_and_shared()
    assert not is_available(seen.dataset) and seen.best.test_score is None
    assert not is_available(ada.own_copy(msgspec.structs.replace(own, owner="")))
    assert ada.datasets_and_shared() == [shared] and ada.runs() == []


def test_a_student_can_change_nothing_that_is_shared(lecturer, ada):
    own, shared = own_and_shared(lecturer, keep_back=False)
    run = sharing.share_model(ada.store, "mine", run_model(ada.store, run_on(lecturer, own)))
    assert run.dataset == shared and shared.fingerprint == own.fingerprint
    for change in (
        lambda: OwnData(ada).edit(shared.name, lambda kept: kept.without([0])),
        lambda: OwnData(ada).remove(shared.name),
        lambda: OwnData(ada).add(shared.name, COLLECTIONS["ink"]()),
        lambda: ada.delete(run.id),
        lambda: ada.rename(run.id, "hers"),
        lambda: sharing.share_dataset(ada.store, own, True),
    ):
        with pytest.raises(LabError):
            change()
    assert ada.runs_and_shared() == [run] and ada.datasets_and_shared() == [shared]


def test_hand_ins_are_ranked_by_the_split_that_was_kept_back(lecturer, ada):
    own, shared = own_and_shared(lecturer)
    OwnData(lecturer).remove(own.name)  # what was kept back does not depend on it
    bob, models = Workspace(ada.store, "bob"), {}
    for student, name, rate in (ada, "=Ada", 1e-6), (bob, "Bob/..", 0.1):
        run = run_on(student, shared, learning_rate=rate, epochs=3)
        content = hand_in(ada.store, [run], name, "Two\nlines, é")
        assert not Register(student).receive(content)
        models[name] = run_model(ada.store, run)
        with np.load(io.BytesIO(unzipped(content)["train-data.npz"])) as data:
            sent = set().union(*(each(data[f"x_{part}"]) for part in ("train", "val", "test")))
        assert sent and not sent & each(sharing.withheld_split(shared).inputs)
    assert Register(bob).receive(content)
    table, held = Register(lecturer), sharing.withheld_split(shared)
    assert [(rank, row.student) for rank, row in ranked(table.rows)] == [(1, "Bob/.."), (2, "=Ada")]
    for row in table.rows:
        assert row.score == np.mean(models[row.name].logits(held.inputs).argmax(1) == held.labels)
        assert row.answer == "Two\nlines, é" and not row.misclaims
    last = rows_of(table.to_csv())[-1]
    assert (last["rank"], last["student"]) == ("2", "'=Ada") and last["withheld_test_accuracy"]
    with zipfile.ZipFile(io.BytesIO(table.received_zip())) as archive:
        assert archive.namelist() == ["1 Ada.zip", "2 Bob.zip"]
        assert archive.read("2 Bob.zip") == content
    table.clear()
    assert table.rows == [] == list(table.folder.iterdir())


class Killed(BaseException):
    pass


def test_a_kill_leaves_each_row_with_its_own_zip(lecturer, ada, monkeypatch):
    run = run_on(ada, BUILT_IN["xor"])
    first, second = (hand_in(ada.store, [run], "Ada", answer) for answer in "12")
    (table := Register(ada)).receive(first)

    def then_killed(work):
        def killed(*arguments):
            work(*arguments)
            raise Killed

        return killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(registers, "write_atomically", then_killed(registers.write_atomically))
        table.receive(second)
    assert [row.answer for row in table.rows] == ["1"]
    assert unzipped(table.received_zip()) == {"1 Ada.zip": first}
    assert table.receive(second)
    assert [file.read_bytes() for file in table.folder.iterdir()] == [second]

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Path, "unlink", then_killed(Path.unlink))
        table.clear()
    assert table.rows == [] and unzipped(table.received_zip()) == {}


def test_nobody_replaces_anothers_hand_in_or_fills_the_table(lecturer, ada, monkeypatch):
    run, bob = run_on(ada, BUILT_IN["xor"]), Workspace(ada.store, "bob")
    sharing.share_model(ada.store, "ours", run_model(ada.store, run))
    monkeypatch.setattr(registers, "MAX_SENT", 2)
    for student, name in (ada, "Ada"), (bob, "Ada"), (bob, "Bob"):
        assert not Register(student).receive(hand_in(ada.store, [run], name))
    for name, cause in ("Cy", "can hand in 2"), (" ", "Give your name"):
        with pytest.raises(LabError, match=cause):
            Register(bob).receive(hand_in(ada.store, [run], name))
    list(Register(lecturer).add([("a.npz", export_model(run_model(ada.store, run), "npz"))]))
    rows = Register(lecturer).rows
    assert twins(rows)["Ada"] == ["the shared Class #1", "a.npz", "Ada (2)", "Bob"]
    assert [rank for rank, _ in ranked(rows)] == [1] * 4


def test_a_withdrawn_set_is_gone_and_its_models_still_predict(lecturer, ada):
    _, shared = own_and_shared(lecturer)
    run, inputs = run_on(ada, shared), load_split(shared, "test").inputs
    sharing.withdraw_dataset(ada.store, shared)
    assert not (is_available(shared) or sharing.keeps_test_back(shared) or Shelf(CLASS).datasets())
    assert len(run_model(ada.store, run).predict(inputs)) == len(inputs)


def test_the_room_is_counted_for_a_lesson_on_shared_data(lecturer, ada):
    with pytest.raises(LabError, match=r"ours\.toml: `dataset` must be"):
        add_lesson("../ours.toml", LESSON.encode())
    assert own_lessons() == []
    own_and_shared(lecturer)
    add_lesson("../ours.toml", LESSON.encode())
    lesson, room = load_lesson(lesson_files()["ours"]), Classroom(ada.store)
    for owner, choice in ("ada", "b"), ("ada", "a"), ("bob", "a"), ("lecturer", "b"):
        room.guess(owner, lesson.file, choice)
    for workspace in lecturer, ada:
        begin(workspace, lesson)
        for run in latest(workspace, lesson):
            assert room.finished(lesson.file) == 0
            finish(workspace, run)
    room.guess("ada", lesson.file, "b")  # she has seen the answer
    assert (room.guesses(lesson.file), room.finished(lesson.file)) == ({"a": 2}, 1)
    assert (room.guesses("own/other.toml"), room.finished("own/other.toml")) == ({}, 0)

    room.guess("bob", "own/other.toml", "a")
    for _ in range(2):
        room.reset(lesson.file)
        assert (room.guesses(lesson.file), room.finished(lesson.file)) == ({}, 0)
    assert room.guesses("own/other.toml") == {"a": 1} and latest(ada, lesson)
    for owner in "ada", "bob":
        room.guess(owner, lesson.file, "b")
    begin(bob := Workspace(ada.store, "bob"), lesson)
    for run in latest(bob, lesson):
        finish(bob, run)
    assert (room.guesses(lesson.file), room.finished(lesson.file)) == ({"b": 1}, 1)


def test_a_released_store_has_no_class_yet(home):
    home.mkdir()
    (home / "runs.sqlite").write_bytes((ROOT / "tests/formats/3/runs.sqlite").read_bytes())
    room = Classroom(Store())
    assert not (room.lecturers() or room.guesses("a") or Register(Workspace(Store())).rows)
    room.appoint("me")
    room.dismiss("me")
    assert room.lecturers() == {"me": False} and Workspace(Store()).runs()


@pytest.mark.parametrize("chosen", ["", "short", "sixteen or more letters"])
def test_a_chosen_secret_is_never_printed_and_a_short_one_opens_nothing(
    monkeypatch, capsys, chosen
):
    monkeypatch.setenv(secret.VARIABLE, chosen)
    secret.announce.__wrapped__()
    printed, counts = capsys.readouterr().out, len(chosen) >= secret.SHORTEST
    assert secret.is_secret(chosen) == counts == ("#secret=" not in printed)
    assert not (chosen and chosen in printed) and not secret.is_secret("é\ud800")


@pytest.mark.parametrize(
    ("page", "address"),
    [
        ("http://10.1.2.3:8501/class", "http://10.1.2.3:8501/"),
        ("https://me:word@lab.example/class/class?view=Join", "https://lab.example/class/"),
        ("https://lab.example/~/+/class", "https://lab.example/"),
    ],
)
def test_the_address_to_join_is_the_lecturers_own_way_there(page, address):
    assert address_to_join(page) == address


@pytest.mark.parametrize(
    ("listens", "hosts"),
    [("0.0.0.0", ["192.0.2.7", "localhost"]), ("2001:db8::1", ["[2001:db8::1]"]), ("::1", [])],
)
def test_a_server_that_others_can_reach_prints_its_link_as_it_starts(
    monkeypatch, capsys, listens, hosts
):
    """Nothing listens here: the options and the adapters are made up."""
    options = {"server.address": listens, "server.port": 81, "server.baseUrlPath": "lab"}
    options |= {"browser.serverAddress": "localhost", "server.headless": True}
    adapters = {"lo": ("127.0.0.1", 99), "docker": ("198.51.100.1", 1), "wifi": ("192.0.2.7", 9)}
    found = {
        name: SimpleNamespace(family=socket.AF_INET, address=at, bytes_recv=traffic, isup=True)
        for name, (at, traffic) in adapters.items()
    }
    monkeypatch.setattr("streamlit.get_option", options.get)
    monkeypatch.setattr("psutil.net_if_addrs", lambda: {n: [one] for n, one in found.items()})
    monkeypatch.setattr("psutil.net_if_stats", lambda: found)
    monkeypatch.setattr("psutil.net_io_counters", lambda pernic: found)
    monkeypatch.setattr(secret, "announce", secret.announce.__wrapped__)

    async def start_up():
        async with server.lifespan(None):
            pass

    with ThreadPoolExecutor(1) as aside:  # Playwright may have a loop in this thread
        aside.submit(asyncio.run, start_up()).result()
    links = re.findall(r"http\S+", capsys.readouterr().out)
    assert [link.partition("#")[0] for link in links] == [f"http://{h}:81/lab/class" for h in hosts]
    assert all(map(secret.is_secret, links))
