"""ONNX files, and what every export says about its input."""

import csv
import io
import json
from typing import get_args

import msgspec
import numpy as np
import onnx
import pytest
from PIL import Image

from mlp_core import load_model
from mlp_core.data.datasets import BUILT_IN, examples, load_split
from mlp_core.data.description import Column, KindName
from mlp_core.data.kinds import kind_of, points
from mlp_core.data.pictures import decode
from mlp_core.data.sources import tables
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.data.tables.words import as_category
from mlp_core.exports import FORMATS, export_model, loading_code
from mlp_core.exports.preparing import preparing_code
from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.architecture import NETWORKS
from mlp_core.models.files import from_bytes, unpack
from mlp_core.models.shipped import SHIPPED
from tests.conftest import DATA
from tests.every_kind import NASTY, small_set
from tests.helpers import brief, trained
from tests.pictures import DIGITS, VARIANTS, on_transparent, saved, turned


def prepare_of(dataset):
    exec(preparing_code(dataset), names := {})
    return names["prepare"]


def assert_runs_in_onnx_runtime(model, inputs):
    content = export_model(model, "onnx")
    onnx.checker.check_model(onnx.load_from_string(content), full_check=True)
    session = pytest.importorskip("onnxruntime").InferenceSession(content)
    (given,), (_,) = session.get_inputs(), session.get_outputs()
    assert (given.type, given.shape) == ("tensor(float)", ["N", *model.dataset.shape])
    for batch in inputs[:1], inputs[:20]:
        (logits,) = session.run(None, {given.name: batch.astype(np.float32)})
        np.testing.assert_allclose(logits, model.logits(batch), atol=2e-4)


@pytest.mark.parametrize("model_id", SHIPPED)
def test_onnx_runtime_gives_a_shipped_models_logits(model_id):
    model = load_model(model_id)
    assert_runs_in_onnx_runtime(model, examples(model.dataset).inputs)


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("kind", get_args(KindName))
def test_onnx_runtime_gives_the_logits_for_every_kind_of_data(workspace, kind, network):
    dataset = small_set(workspace, kind)
    model = trained(brief(dataset, network, repeats=1, epochs=1))
    assert_runs_in_onnx_runtime(model, load_split(dataset, "test").inputs)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_onnx_runtime_has_every_activation(workspace, activation):
    dataset = small_set(workspace, "points")
    model = trained(brief(dataset, activation=activation, widths="5-1-3", repeats=1))
    assert_runs_in_onnx_runtime(model, load_split(dataset, "test").inputs)


DESIGNS = [
    {"layernorm": True, "residual": True, "activation": "gelu"},
    {"members": 3, "residual": True, "soft_clip": True},
    {"members": 3, "gate": True, "soft_clip": True},
    {"members": 2, "depth": 0, "batchnorm": False, "whitening": 1},
]


@pytest.mark.parametrize("network", ["bn-5", "numpy-mlp"])
@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: "-".join(design))
@pytest.mark.parametrize("kind", ["points", "amounts", "large"])
def test_every_format_answers_as_the_model_does(
    workspace, tmp_path, monkeypatch, kind, design, network
):
    dataset = small_set(workspace, kind)
    model = trained(brief(dataset, network, repeats=1, epochs=1, **{"depth": 3} | design))
    inputs = load_split(dataset, "test").inputs
    expected = model.logits(inputs)
    assert expected.std(axis=0).min() > 1e-3
    monkeypatch.chdir(tmp_path)
    for name in FORMATS:
        (tmp_path / f"m.{name}").write_bytes(export_model(model, name))
        exec(loading_code(model, f"m.{name}"), names := {})
        tolerance = 0.002 * expected.std(axis=0).max()
        np.testing.assert_allclose(names["logits"](inputs), expected, 0, tolerance, err_msg=name)


def test_the_lines_answer_a_regression_in_the_labels_unit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = trained(brief(BUILT_IN["wave-curve"], repeats=1, epochs=1, batch_size=64))
    (tmp_path / "m.npz").write_bytes(export_model(model, "npz"))
    exec(code := loading_code(model, "m.npz"), names := {})
    example = code.splitlines()[-1].removeprefix("# ").removesuffix(" is the answer.")
    assert eval(example, names) == pytest.approx(model.predict(np.array([[1.5]]))[0], abs=1e-5)


@pytest.mark.parametrize("kind", get_args(KindName))
def test_every_format_with_metadata_says_what_it_takes(workspace, kind):
    dataset = small_set(workspace, kind)
    model = trained(brief(dataset, repeats=1, epochs=1))
    properties = onnx.load_from_string(export_model(model, "onnx")).metadata_props
    found = [{entry.key: entry.value for entry in properties}]
    assert json.loads(found[0]["classes"]) == list(dataset.classes)
    for name in "safetensors", "npz":
        found.append(unpack(content := export_model(model, name))[1])
        assert from_bytes(content).architecture == model.architecture
    for metadata in found:
        words = json.loads(metadata["input"])
        assert f"(N, {dataset.shape[0]}" in words
        assert all(column.name in words for column in dataset.columns if kind == "table")
        assert json.loads(metadata["prepare"]) == preparing_code(dataset)


def test_the_lines_read_a_photo_of_a_digit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = load_model("mnist/bn-5")
    (tmp_path / "m.npz").write_bytes(export_model(model, "npz"))
    (tmp_path / "picture.jpg").write_bytes(VARIANTS["photo in shadow"](DIGITS[2]))
    exec(code := loading_code(model, "m.npz"), names := {})
    example = code.splitlines()[-1].removeprefix("# ").removesuffix(" is the answer.")
    assert eval(example, names) == "2"


@pytest.mark.parametrize(
    "variant",
    [
        *("dark on light", "chalk on green", "pencil", "white on transparent", "exif"),
        *("card on transparent", "small in a corner", "tight crop", "28 pixels", "palette"),
    ],
)
def test_writing_is_found_however_it_was_saved(variant):
    images = [prepare_of(MNIST)(io.BytesIO(VARIANTS[variant](DIGITS[digit]))) for digit in (3, 4)]
    assert load_model("mnist/bn-5").logits(np.stack(images)).argmax(axis=1).tolist() == [3, 4]


def test_a_blank_picture_is_refused():
    with pytest.raises(ValueError, match="blank"):
        prepare_of(MNIST)(io.BytesIO(saved(Image.new("L", (90, 60), 200))))


def test_real_pictures_are_read(need):
    """A sample of those that were held out. benchmarks/handwriting.py reads them all."""
    files = sorted((DATA / "pictures/real").glob("*__?.*"))[1::8]
    need(files, "pictures/real in MLP_LAB_DATA or ../shared/data")
    images = np.stack([prepare_of(MNIST)(file) for file in files])
    labels = np.array([int(file.stem[-1]) for file in files])
    assert load_model("mnist/bn-5").accuracy(images, labels) > 0.9


@pytest.mark.parametrize("dataset", [CIFAR10, msgspec.structs.replace(MNIST, centred=False)])
def test_other_pictures_are_prepared_as_in_the_app(dataset):
    picture = Image.fromarray(np.random.default_rng(0).integers(255, size=(40, 60, 3), dtype="u1"))
    for file in turned(picture, "JPEG"), saved(on_transparent(picture.convert("L"), "red")):
        expected = kind_of(dataset).prepare(dataset, decode(file))
        np.testing.assert_array_equal(prepare_of(dataset)(io.BytesIO(file)), expected)


def test_a_tables_rows_are_prepared_as_in_the_app_gaps_included(workspace):
    dataset = small_set(workspace, "table")
    expected = [read()[0] for _, read in kind_of(dataset).read(dataset, tables.EXAMPLE)]
    rows = list(csv.DictReader(tables.EXAMPLE.read_text(encoding="utf-8").splitlines()))
    assert any(row["sex"] in ("", "NA") and row["body_mass_g"] in ("", "NA") for row in rows)
    prepare = prepare_of(dataset)
    np.testing.assert_array_equal([prepare(row) for row in rows], expected)
    with pytest.raises(ValueError, match="'island' has 'Atlantis'"):
        prepare(rows[0] | {"island": "Atlantis"})


def test_names_in_a_table_stay_text():
    name = as_category(f"{NASTY}\nimport nothing\r")
    columns = Column(name, (name, "7", "NA"), 1.0), Column("b", usual=0.1234567)
    dataset = msgspec.structs.replace(MNIST, kind="table", columns=columns, shape=(4,))
    cells = [(7.0, None), (float("nan"), 2.0), (name, "2")]
    prepared = [prepare_of(dataset)({name: a, "b": b}) for a, b in cells]
    expected = [[0, 1, 0, 0.1234567], [0, 0, 1, 2], [1, 0, 0, 2]]
    np.testing.assert_array_equal(prepared, np.float32(expected))


def test_a_point_gets_its_features(workspace):
    dataset = small_set(workspace, "points")
    assert dataset.in_size == len(points.FEATURES)
    expected = points.encode(dataset, np.array([[1.5, -2.0]]))[0]
    np.testing.assert_array_equal(prepare_of(dataset)(1.5, -2), expected)
