"""Exported models: they come back whole, run without MLP Lab, and are never trusted."""

import io
import json
import pickle
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from mlp_core import LabError, load_model
from mlp_core.data.datasets import examples
from mlp_core.models.export import FORMATS, export_model, loading_code
from mlp_core.models.files import from_bytes, unpack
from mlp_core.runs.registry import SHIPPED
from tests.helpers import assert_same_weights, tiny, trained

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
    monkeypatch.chdir(tmp_path)
    model = trained(CUSTOM[name]()) if name in CUSTOM else load_model(name)
    (tmp_path / f"it's.{kind}").write_bytes(export_model(model, kind))
    code, namespace = loading_code(model.architecture, f"it's.{kind}"), {}
    assert "mlp_core" not in code
    exec(code, namespace)
    images = examples(model.architecture.dataset).images[:20]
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
        (lambda: edited({"format_version": "2"}), "newer MLP Lab"),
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
        images = examples("mnist").images[:5]
        np.testing.assert_array_equal(from_bytes(content).logits(images), model.logits(images))
