"""Splits, standardisation, and getting CIFAR-10 from a server on loopback."""

import hashlib
import io
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from mlp_core import LabError
from mlp_core.data import cifar as files
from mlp_core.data import download
from mlp_core.data.catalog import Split
from mlp_core.data.datasets import examples, input_statistics, is_available, load_split
from mlp_core.paths import ASSETS
from tests.pictures import saved

IMAGES = np.random.default_rng(0).integers(256, size=(12, 32, 32, 3), dtype=np.uint8)
LABELS = np.arange(12) % 10


def parquet(images=IMAGES, labels=LABELS, column="img"):
    cells = [{"bytes": saved(Image.fromarray(image)), "path": None} for image in images]
    content = io.BytesIO()
    pq.write_table(pa.table({column: cells, "label": labels}), content)
    return content.getvalue()


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(files, "ROWS", dict.fromkeys(files.FILES, 12))


@pytest.fixture
def hub(small, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(parquet())))
            self.end_headers()
            self.wfile.write(server.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.status, server.requests = parquet(), 200, 0
        digest = hashlib.sha256(server.body).hexdigest()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(download, "SHA256", dict.fromkeys(files.FILES, digest))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetch():
    shares = []
    download.download_cifar(lambda text, share: shares.append(share))
    return shares


def test_mnist_is_split_in_its_published_order():
    with np.load(ASSETS / "mnist.npz") as file:
        np.testing.assert_array_equal(load_split("mnist", "train").images, file["x_train"][:48_000])
        np.testing.assert_array_equal(
            load_split("mnist", "validation")[1], file["y_train"][48_000:]
        )
    assert load_split("mnist", "test").labels[:10].tolist() == [7, 2, 1, 0, 4, 1, 4, 9, 5, 9]


def test_cifar_is_standardised_with_the_training_split_alone(cifar):
    train, validation, test = (load_split("cifar10", p) for p in ("train", "validation", "test"))
    assert [len(split.labels) for split in (train, validation, test)] == [45_000, 5_000, 10_000]
    mean, std = input_statistics("cifar10")
    columns = train.images.reshape(45_000, -1)[:, ::50] / 255
    np.testing.assert_allclose(mean[::50], columns.mean(axis=0), atol=1e-6)
    np.testing.assert_allclose(std[::50], columns.std(axis=0), atol=1e-6)
    everything = np.r_[columns, validation.images.reshape(5_000, -1)[:, ::50] / 255]
    assert np.abs(mean[::50] - everything.mean(axis=0)).max() > 1e-4


def test_the_samples_are_the_first_test_images(cifar):
    for ours, whole in zip(files.samples(), load_split("cifar10", "test"), strict=True):
        np.testing.assert_array_equal(ours, whole[:20])


def test_the_split_does_not_depend_on_the_order_of_rows_in_the_file():
    first, second = (files.in_fixed_order(Split(IMAGES[::s], LABELS[::s])) for s in (1, -1))
    np.testing.assert_array_equal(first.images, second.images)
    np.testing.assert_array_equal(first.labels, second.labels)


def test_without_cifar_there_are_twenty_samples():
    assert not is_available("cifar10")
    assert examples("cifar10").images.shape == (20, 32, 32, 3)


def test_a_download_is_fetched_once_and_decoded_once(hub, monkeypatch):
    assert max(fetch()) == 1
    monkeypatch.setattr(files, "decode", None)
    fetch()
    assert hub.requests == 2
    pairs = {(image.tobytes(), label) for image, label in zip(*files.load("test"), strict=True)}
    assert pairs == {(i.tobytes(), label) for i, label in zip(IMAGES, LABELS, strict=True)}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"body": parquet()[:5000]}, "connection broke"),
        ({"body": parquet()[::-1]}, "wrong checksum"),
        ({"status": 404}, "could not be reached"),
    ],
    ids=["cut short", "corrupted", "not found"],
)
def test_a_failed_download_leaves_nothing_and_says_where_the_files_go(hub, home, change, cause):
    vars(hub).update(change)
    with pytest.raises(LabError, match=cause) as error:
        fetch()
    assert str(home / "cifar10") in str(error.value)
    assert [path for path in home.rglob("*") if path.is_file()] == []
    hub.body, hub.status = parquet(), 200
    fetch()
    assert is_available("cifar10")


@pytest.mark.parametrize("keep", [0, 100, 20_000])
def test_a_damaged_cache_is_made_again(hub, home, keep):
    fetch()
    before = files.load("test")
    cache = next((home / "cache").glob("*test*"))
    whole = cache.read_bytes()
    cache.write_bytes(whole[:keep] + bytes(50) + whole[keep + 50 :] * (keep > 100))
    np.testing.assert_array_equal(files.load("test").images, before.images)
    assert cache.stat().st_size == len(whole)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (parquet(), None),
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
        assert files.load("train").images.shape == IMAGES.shape
    else:
        with pytest.raises(LabError, match=cause):
            files.load("train")
