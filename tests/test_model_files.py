"""Exported models: they come back whole, run without MLP Lab, and are never trusted."""

import io
import json
import pickle
import zipfile
from contextlib import suppress
from dataclasses import replace

import msgspec
import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from mlp_core import LabError, load_model
from mlp_core.data.datasets import examples
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.exports import FORMATS, export_model, loading_code
from mlp_core.models.files import MAX_FILE_MB, assemble, from_bytes, to_safetensors, unpack
from mlp_core.models.model import Card, Model
from mlp_core.models.network import network_of
from mlp_core.models.shipped import SHIPPED
from mlp_core.runs.store import MAX_PROBES
from mlp_core.training.recipe import SETTINGS
from mlp_core.training.reports import WATCHED_UNITS, NormProbe, Probe
from tests.helpers import assert_same_weights, tiny, trained
from tests.memory import memory_within

MAX_DEPTH, MAX_WIDTH = (SETTINGS[name].span[1] for name in ("depth", "width"))
CUSTOM = {
    "deep sigmoid": lambda: tiny(activation="sigmoid", depth=3),
    "linear": lambda: tiny("single-layer", activation="none"),
    "deep numpy": lambda: tiny("numpy-mlp", activation="elu", depth=2, convex=True),
}


def npz(**arrays):
    content = io.BytesIO()
    np.savez(content, **arrays)
    return content.getvalue()


def edited(metadata=None, **changes):
    tensors, original = unpack(export_model(load_model("mnist/ioc-nn"), "npz"))
    text = np.frombuffer(json.dumps(original | (metadata or {})).encode(), np.uint8)
    kept = {name: value for name, value in (tensors | changes).items() if value is not None}
    return npz(metadata=text, **kept)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("name", [*SHIPPED, *CUSTOM])
def test_the_lines_that_come_with_a_file_give_the_same_logits(name, kind, tmp_path, monkeypatch):
    if kind == "onnx":
        pytest.importorskip("onnxruntime")
    monkeypatch.chdir(tmp_path)
    model = trained(CUSTOM[name]()) if name in CUSTOM else load_model(name)
    (tmp_path / f"it's.{kind}").write_bytes(export_model(model, kind))
    code, namespace = loading_code(model, f"it's.{kind}"), {}
    assert "mlp_core" not in code
    exec(code, namespace)
    images = examples(model.dataset).inputs[:20]
    np.testing.assert_allclose(namespace["logits"](images), model.logits(images), atol=1e-4)


@pytest.mark.parametrize("kind", ["safetensors", "npz"])
@pytest.mark.parametrize("model_id", ["mnist/bn-5", "cifar10/numpy-mlp"])
def test_a_model_comes_back_whole(model_id, kind):
    model = load_model(model_id)
    back = from_bytes(export_model(model, kind))
    assert_same_weights(back, model)
    assert (back.architecture, back.card) == (model.architecture, model.card)
    np.testing.assert_array_equal(back.input_std, model.input_std)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"hello", "not a safetensors or .npz"),
        (lambda: edited()[:5000], "damaged"),
        (lambda: export_model(load_model("mnist/bn-5"), "safetensors")[:-4] + b"1234", "checksum"),
        (lambda: export_model(load_model("mnist/bn-5"), "pth"), "can run code"),
        (lambda: safetensors.numpy.save({"w": np.ones(3)}), "not exported by MLP Lab"),
        (lambda: npz(w=np.ones(3)), "not exported by MLP Lab"),
        (lambda: edited({"format_version": "99"}), "newer MLP Lab"),
        (lambda: edited({"architecture": '{"depth": 1000000}'}), "description is damaged"),
        (lambda: edited(**{"linear2.bias": None}), "lacks the tensor linear2.bias"),
        (lambda: edited(**{"linear2.bias": np.ones(3)}), "is shaped"),
        (lambda: edited(**{"linear2.bias": np.full(10, np.nan)}), "not finite"),
        (lambda: edited(**{"linear2.weight": -np.ones((10, 64))}), "negative"),
        (lambda: edited(**{"input.std": np.zeros(784)}), "not positive"),
        (lambda: bytes(51 * 2**20), "larger than 50 MB"),
    ],
)
def test_a_wrong_file_gets_a_message_that_names_the_cause(make, cause):
    with pytest.raises(LabError, match=cause):
        from_bytes(make())


def test_arrays_may_be_compressed_and_stored_by_column():
    model, content = load_model("mnist/bn-5"), io.BytesIO()
    with np.load(io.BytesIO(export_model(model, "npz"))) as file:
        np.savez_compressed(content, **{name: np.asfortranarray(file[name]) for name in file})
    assert_same_weights(from_bytes(content.getvalue()), model)


def zipped(members, method=zipfile.ZIP_DEFLATED, listed_size=None):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
            if listed_size:
                archive.getinfo(name).file_size = listed_size
    return content.getvalue()


def npy(data, shape=None, dtype="|u1"):
    content = io.BytesIO()
    header = {"descr": dtype, "fortran_order": False, "shape": shape or (len(data),)}
    np.lib.format.write_array_header_1_0(content, header)
    return content.getvalue() + data


def swollen():
    return {"history": "[" + "{}," * 2**20 + "{}]"}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: edited(swollen()), "description is larger"),
        (
            lambda: zipped({"metadata": npy(json.dumps(swollen()).encode())}),
            "description is larger",
        ),
        (lambda: safetensors.numpy.save({}, swollen()), "description is larger"),
        (lambda: zipped({"w.npy": npy(bytes(51 * 2**20))}), "unpacks to more than 50 MB"),
        (lambda: zipped({"w.npy": npy(b"", (2**30,))}), "damaged"),
        (lambda: zipped({"w.npy": npy(b"", (2**20, 2**20))}), "damaged"),
        (lambda: zipped({"w.npy": npy(b"", (1,), "|V1000000000")}), "damaged"),
        (lambda: zipped({"w": bytes(2**23)}, listed_size=99), "damaged"),
        (lambda: zipped({"w": bytes(2**23)}, zipfile.ZIP_BZIP2, listed_size=99), "compressed"),
        (lambda: zipped({str(n): b"" for n in range(1001)}), "more than 1,000 arrays"),
    ],
)
def test_a_file_that_would_swell_is_refused_before_it_does(make, cause):
    content = make()
    with pytest.raises(LabError, match=cause), memory_within(megabytes=2):
        from_bytes(content)


@pytest.fixture(scope="module")
def largest():
    """The largest network, with a longer description than any run gives it."""
    deepest = tiny("numpy-mlp", CIFAR10, depth=MAX_DEPTH).architecture
    wider = (msgspec.structs.replace(deepest, width=width) for width in range(MAX_WIDTH, 0, -1))
    architecture = next(each for each in wider if not each.problems())
    number, shipped = -1 / 3e7, load_model("cifar10/numpy-mlp")
    norm = NormProbe(*[[number] * WATCHED_UNITS] * 4, number)
    probe = Probe(10**9, [number] * (MAX_DEPTH + 1), [norm] * MAX_DEPTH)
    history = msgspec.to_builtins([probe] * MAX_PROBES)
    card = Card(shipped.card.metrics, shipped.card.recipe, history, shipped.card.evaluation)
    weights = {name: np.ones(w.shape) for name, w in network_of(architecture).arrays().items()}
    return Model(CIFAR10, architecture, weights, shipped.input_mean, shipped.input_std, card)


@pytest.mark.parametrize("kind", ["safetensors", "npz"])
def test_the_largest_export_can_be_uploaded_again(largest, kind):
    back = from_bytes(export_model(largest, kind))
    assert_same_weights(back, largest)
    assert back.card == largest.card


def test_a_checkpoint_may_be_larger_than_an_upload(largest):
    content = to_safetensors(largest, {"optimiser": np.zeros(largest.architecture.parameter_count)})
    assert len(content) > MAX_FILE_MB * 2**20
    assert_same_weights(assemble(*unpack(content)), largest)


def test_nothing_is_ever_unpickled(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    for content in (pickle.dumps(Trap()), npz(metadata=np.array([Trap()]))):
        with pytest.raises(LabError):
            from_bytes(content)
    assert not (tmp_path / "sprung").exists()


@given(st.sampled_from(["safetensors", "npz"]), st.integers(0, 40_000), st.integers(1, 255))
def test_damage_anywhere_never_gives_other_answers(kind, place, flip):
    model = load_model("mnist/single-layer")
    content = bytearray(export_model(replace(model, card=type(model.card)()), kind))
    content[place % len(content)] ^= flip
    with suppress(LabError):
        images = examples(MNIST).inputs[:5]
        np.testing.assert_array_equal(from_bytes(content).logits(images), model.logits(images))
