"""Splits, standardisation, and getting CIFAR-10 from a server on loopback."""

import os
import sys
import time
from functools import cache

import huggingface_hub
import numpy as np
import pytest

from mlp_core import LabError
from mlp_core.cli import main
from mlp_core.data import datasets
from mlp_core.data.datasets import examples, input_statistics, is_available, load_split
from mlp_core.data.description import Split
from mlp_core.data.sources import cifar as files
from mlp_core.data.sources import download
from mlp_core.data.sources.background import BackgroundDownload, State
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.paths import ASSETS
from tests.helpers import wait_until
from tests.hub import CONTENT, DIGEST, IMAGES, LABELS, Hub, parquet

TRAIN, TEST = files.FILES.values()


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(files, "ROWS", dict.fromkeys(files.FILES, len(LABELS)))
    monkeypatch.setattr(datasets, "_published", cache(datasets._published.__wrapped__))


@pytest.fixture
def hub(small, monkeypatch):
    with Hub() as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setattr(download, "SHA256", dict.fromkeys(files.FILES, DIGEST))
        sleep = time.sleep
        monkeypatch.setattr(time, "sleep", lambda seconds: sleep(min(seconds, 0.01)))  # retries
        yield server


def fetch():
    shares = []
    download.download_cifar(lambda text, share: shares.append(share))
    return shares


def put(folder, train=CONTENT, test=CONTENT):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in ((TRAIN, train), (TEST, test)):
        (folder / name).write_bytes(content)
        os.utime(folder / name, (0, 0))  # long before any download


def test_mnist_is_split_in_its_published_order():
    with np.load(ASSETS / "mnist.npz") as file:
        np.testing.assert_array_equal(load_split(MNIST, "train").inputs, file["x_train"][:48_000])
        np.testing.assert_array_equal(load_split(MNIST, "validation")[1], file["y_train"][48_000:])
    assert load_split(MNIST, "test").labels[:10].tolist() == [7, 2, 1, 0, 4, 1, 4, 9, 5, 9]


@pytest.mark.slow
def test_cifar_is_standardised_with_the_training_split_alone(cifar):
    train, validation, test = (load_split(CIFAR10, p) for p in ("train", "validation", "test"))
    assert [len(split.labels) for split in (train, validation, test)] == [45_000, 5_000, 10_000]
    mean, std = input_statistics(CIFAR10)
    columns = train.inputs.reshape(45_000, -1)[:, ::50] / 255
    np.testing.assert_allclose(mean[::50], columns.mean(axis=0), atol=1e-6)
    np.testing.assert_allclose(std[::50], columns.std(axis=0), atol=1e-6)
    everything = np.r_[columns, validation.inputs.reshape(5_000, -1)[:, ::50] / 255]
    assert np.abs(mean[::50] - everything.mean(axis=0)).max() > 1e-4


def test_the_samples_are_the_first_test_images(cifar):
    for ours, whole in zip(files.samples(), load_split(CIFAR10, "test"), strict=True):
        np.testing.assert_array_equal(ours, whole[:20])


def test_the_split_does_not_depend_on_the_order_of_rows_in_the_file():
    first, second = (files.in_fixed_order(Split(IMAGES[::s], LABELS[::s])) for s in (1, -1))
    np.testing.assert_array_equal(first.inputs, second.inputs)
    np.testing.assert_array_equal(first.labels, second.labels)


def test_without_cifar_there_are_twenty_samples():
    assert not is_available(CIFAR10)
    assert examples(CIFAR10).inputs.shape == (20, 32, 32, 3)


def test_a_download_is_fetched_once_and_decoded_once(hub, monkeypatch):
    assert max(fetch()) == 1
    monkeypatch.setattr(files, "decode", None)
    fetch()
    assert hub.requests == [(TRAIN, 0), (TEST, 0)]
    pairs = {(image.tobytes(), label) for image, label in zip(*files.load("test"), strict=True)}
    assert pairs == {(i.tobytes(), label) for i, label in zip(IMAGES, LABELS, strict=True)}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"cut_after": 0}, "connection broke"),
        ({"body": CONTENT[:9] + CONTENT[:8:-1]}, "wrong checksum"),
        ({"statuses": [403]}, r"forbids it \(HTTP 403\)"),
        ({"statuses": [404]}, r"no longer at that address \(HTTP 404\)"),
        ({"statuses": [429] * 20}, r"too many requests.* \(HTTP 429\)"),
        ({"statuses": [503] * 20}, r"answered with an error \(HTTP 503\)"),
    ],
    ids=["cut short", "corrupted", "403", "404", "429", "503"],
)
def test_a_failed_download_names_the_cause_and_says_where_the_files_go(hub, home, change, cause):
    vars(hub).update(change)
    with pytest.raises(LabError, match=cause) as error:
        fetch()
    assert str(home / "cifar10") in str(error.value)
    assert list(home.rglob("*.parquet")) == []
    hub.mend()
    fetch()
    assert is_available(CIFAR10)


def test_a_download_waits_out_a_busy_server_and_resumes_after_each_break(hub, home):
    chunk = 2**14
    hub.statuses, hub.cut_after = [429, 429], chunk
    fetch()
    starts = [start for name, start in hub.requests if name == TRAIN]
    assert starts == [0, 0, *range(0, len(CONTENT), chunk)]
    assert (home / "cifar10" / TRAIN).read_bytes() == CONTENT


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("kept", [5000, len(CONTENT)])
def test_a_new_try_goes_on_from_what_an_earlier_one_left(hub, home, kept, ranges):
    hub.ranges = ranges
    (home / "cifar10").mkdir(parents=True)
    (home / "cifar10" / TRAIN).with_suffix(".part").write_bytes(CONTENT[:kept])
    fetch()
    assert hub.requests == [(TRAIN, kept), (TEST, 0)]
    assert is_available(CIFAR10)
    assert list(home.rglob("*.part")) == []


@pytest.mark.parametrize("page", [b"<!doctype html><h1>Log in</h1>", b""])
def test_a_login_page_leaves_what_has_arrived(hub, home, page):
    (home / "cifar10").mkdir(parents=True)
    (home / "cifar10" / TRAIN).with_suffix(".part").write_bytes(CONTENT[:5000])
    hub.body, hub.ranges = page, False
    with pytest.raises(LabError, match="log in"):
        fetch()
    hub.mend()
    fetch()
    assert hub.requests == [(TRAIN, 5000), (TRAIN, 5000), (TEST, 0)]


@pytest.mark.parametrize("told", [{"Retry-After": "3"}, {"RateLimit": '"resolvers";r=0;t=3'}])
def test_a_wait_that_the_server_asks_for_is_counted_down(hub, told):
    hub.statuses, hub.headers, texts = [429], told, []
    download.download_cifar(lambda text, _: texts.append(text))
    for left, text in zip((3, 2, 1), texts, strict=False):
        assert text.startswith(f"Trying again in {left} s") and "too many requests" in text


def test_a_proxy_or_a_mirror_that_cannot_be_used_gets_advice(hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "socksio", None)
    for scheme in "socks5", "socks":
        with monkeypatch.context() as patch:
            patch.setenv("all_proxy", f"{scheme}://127.0.0.1:{hub.server_port}")
            huggingface_hub.close_session()
            with pytest.raises(LabError, match=r"socks5://.*pip install socksio.*put them in"):
                fetch()
    monkeypatch.setenv("HF_ENDPOINT", f"127.0.0.1:{hub.server_port}")
    with pytest.raises(LabError, match="HF_ENDPOINT must be"):
        fetch()
    assert hub.requests == []


def test_what_arrived_before_a_failure_is_not_fetched_again(hub):
    chunk = 2**14
    hub.statuses, hub.cut_after = [200, 503], chunk
    with pytest.raises(LabError, match="503"):
        fetch()
    hub.mend()
    fetch()
    assert hub.requests == [(TRAIN, 0), (TRAIN, chunk), (TRAIN, chunk), (TEST, 0)]


def test_the_background_download_runs_once_and_a_new_try_clears_the_old_error(hub):
    background, hub.statuses = BackgroundDownload("cifar"), [404]
    background.start()
    assert "404" in wait_until(lambda: background.state.error)
    hub.flowing.clear()
    for _ in range(3):
        background.start()
        assert background.state.doing and not background.state.error
    wait_until(lambda: 0 < background.state.share < 1)
    hub.flowing.set()
    wait_until(lambda: background.state == State())
    assert hub.requests == [(TRAIN, 0), (TRAIN, 0), (TEST, 0)]


@pytest.mark.parametrize("part", files.FILES)
@pytest.mark.parametrize(
    "content",
    [b"", CONTENT[:5000], CONTENT[:9000] + bytes(9000) + CONTENT[18_000:]],
    ids=["empty", "cut short", "a hole"],
)
def test_a_damaged_file_leaves_the_samples_and_a_download_mends_it(
    hub, home, capsys, part, content
):
    put(home / "cifar10", **{part: content})
    assert not is_available(CIFAR10)
    assert len(examples(CIFAR10).labels) == 20
    with pytest.raises(LabError, match=f"{files.FILES[part]} is damaged"):
        load_split(CIFAR10, "train")
    main(["data"])
    assert f"{files.FILES[part]} is damaged" in capsys.readouterr().out
    assert main(["data", "download", "cifar10"]) == 0
    assert hub.requests == [(files.FILES[part], 0)]
    assert len(examples(CIFAR10).labels) == len(LABELS)


def test_a_download_stands_in_for_a_damaged_copy_of_ones_own(hub, home, tmp_path, monkeypatch):
    monkeypatch.setenv("MLP_LAB_DATA", str(tmp_path / "mine"))
    put(tmp_path / "mine", test=b"<html>")
    assert str(tmp_path / "mine" / TEST) in files.damage()
    fetch()
    assert files.find_files() == home / "cifar10"
    assert (tmp_path / "mine" / TEST).read_bytes() == b"<html>"


def test_no_changed_byte_takes_the_examples_away(small, tmp_path, monkeypatch):
    rng, sizes = np.random.default_rng(0), set()
    ends = [*rng.integers(200, size=60), *-rng.integers(1, 1500, size=60)]  # headers and footer
    for trial, place in enumerate([*ends, *rng.integers(len(CONTENT), size=30)]):
        content = bytearray(CONTENT)
        content[place] ^= int(rng.integers(1, 256))
        monkeypatch.setenv("MLP_LAB_HOME", str(tmp_path / str(trial)))
        put(files.download_folder(), test=content)
        datasets._published.cache_clear()
        sizes.add(len(examples(CIFAR10).labels))
    assert sizes == {20, len(LABELS)}


@pytest.mark.parametrize("keep", [0, 100, 20_000])
def test_a_damaged_cache_is_made_again(hub, home, keep):
    fetch()
    before = files.load("test")
    file = next((home / "cache").glob("*test*"))
    whole = file.read_bytes()
    file.write_bytes(whole[:keep] + bytes(50) + whole[keep + 50 :] * (keep > 100))
    np.testing.assert_array_equal(files.load("test").inputs, before.inputs)
    assert file.stat().st_size == len(whole)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CONTENT, None),
        (parquet(column="image"), "columns img and label"),
        (parquet(IMAGES[:5], LABELS[:5]), "5 rows"),
        (parquet(IMAGES[:, :16]), "not 32 × 32"),
        (parquet(labels=LABELS + 5), "labels"),
        (b"<html>", "is not CIFAR-10"),
    ],
    ids=range(6),
)
def test_given_files_are_checked_by_columns_and_shapes(
    small, tmp_path, monkeypatch, content, cause
):
    monkeypatch.setenv("MLP_LAB_DATA", str(tmp_path))
    for name in files.FILES.values():
        (tmp_path / name).write_bytes(content)
    if cause is None:
        assert files.load("train").inputs.shape == IMAGES.shape
    else:
        with pytest.raises(LabError, match=cause):
            files.load("train")
