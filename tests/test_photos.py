"""Photos of one's own: the whole picture, classes from names, bursts, and pretrained features."""

import hashlib
import io
import json
import shutil

import numpy as np
import pytest
from PIL import Image

import mlp_core
from mlp_core.analysis.attribution import integrated_gradients, over_the_photo
from mlp_core.analysis.familiarity import nearest_examples, unfamiliar
from mlp_core.cli import main
from mlp_core.data import splits
from mlp_core.data.collection import Collection
from mlp_core.data.datasets import feature_cache, load_split, stored_photos
from mlp_core.data.description import MAX_PHOTOS, PARTS
from mlp_core.data.extractor import cache, weights
from mlp_core.data.extractor.dinov2 import extract
from mlp_core.data.kinds import photo
from mlp_core.data.pictures import decode
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources import download
from mlp_core.data.sources.images import to_npz
from mlp_core.data.sources.images.file_names import labels_in
from mlp_core.data.sources.images.forms import describe, side_for
from mlp_core.data.sources.images.opening import open_upload
from mlp_core.data.sources.importing import read_data
from mlp_core.data.sources.shapes import SHAPES, draw_all
from mlp_core.errors import LabError
from mlp_core.exports import export_model, loading_code
from mlp_core.models.files import from_bytes
from mlp_core.runs.own_data import OwnData
from mlp_core.training.presets import make_recipe
from mlp_core.ui.train.links import link_to, recipe_from_link
from tests.helpers import ROOT, finish, start, symbols, take, trained
from tests.hub import Hub
from tests.picture_sets import zipped
from tests.pictures import saved

NAMED, AT_EDGE = (ROOT / "tests/photo_sets" / n for n in ("label-in-file-name", "subject-at-edge"))
PHOTOS, LABELS = draw_all()


def shapes(each=5):
    count = 3 * each
    dataset = describe("photo", SHAPES.classes)
    return Collection(dataset, PHOTOS[:count], LABELS[:count], np.full(count, splits.FREE))


def printed(capsys, *words):
    assert main([*map(str, words), "--json"]) == 0
    out, err = capsys.readouterr()
    return [json.loads(line) for line in out.splitlines()], err


@pytest.fixture
def mine(workspace):
    return OwnData(workspace).add("mine", shapes())


@pytest.fixture
def passes(monkeypatch):
    """The photos that a data set's cache puts through the extractor."""
    seen = []
    monkeypatch.setattr(cache, "extract", lambda net, each: seen.append(each) or extract(net, each))
    return seen


@pytest.fixture
def hub(monkeypatch):
    with Hub() as started:
        monkeypatch.setenv("HF_ENDPOINT", started.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield started


def test_the_extractor_agrees_with_the_reference_implementation(extractor):
    """These come from Dinov2Model of transformers 5.27, whose GELU is the exact one."""
    y, x = np.mgrid[:128, :128]
    made = np.stack([x * y % 256, 2 * x, 255 * ((x - 40) ** 2 + (y - 70) ** 2 < 900)], 2)
    features, attention = extract(weights.load(), made.astype(np.uint8))
    expected = [-2.52, -0.542, -0.618, -0.077, 1.144, 0.719, -0.761, 0.225, 0.06, -1.982]
    np.testing.assert_allclose(features[:3840:400], expected, atol=0.03)
    assert (features.shape, features.dtype, attention.shape) == ((4032,), np.float32, (144,))


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("cat.1 cat.12 dog.1 dog.2", "cat cat dog dog"),
        ("great_dane_1 great_dane_2 pug(1) pug7", "great_dane great_dane pug pug"),
        ("00-cat 01-ship 02-ship 03-cat", "cat ship ship cat"),
        ("3_001 3_002 12_001 12_002", "3 3 12 12"),
        ("IMG_1 IMG_2 DSC_1 DSC_2", ""),
        ("20240101_1201 20240101_1202 20240102_0900 20240102_0901", ""),
        ("cat.1 cat.2 cat.3 garden", ""),
    ],
)
def test_names_give_classes_only_where_they_look_like_classes(names, labels):
    assert labels_in([f"{name}.jpg" for name in names.split()]) == labels.split()


def test_classes_come_from_file_names_and_a_coloured_thing_is_no_writing():
    collection = read_data(NAMED).collection
    assert (collection.dataset.kind, collection.dataset.classes) == ("photo", ("blue", "red"))
    assert collection.counts == [6, 6]


def test_folders_of_classes_overrule_names_and_folders_of_parts_do_not():
    files = {file.name: file.read_bytes() for file in NAMED.iterdir()}
    kaggle = {f"train/{name}": file for name, file in files.items()} | {"test1/1.png": b""}
    found = open_upload("a.zip", zipped(kaggle))
    assert (found.classes, [name for name, _ in found.skipped]) == (
        ["blue", "red"],
        ["test1/1.png"],
    )
    sorted_out = {f"{'odd' if int(n[-5]) % 2 else 'even'}/{n}": file for n, file in files.items()}
    assert open_upload("a.zip", zipped(sorted_out)).classes == ["even", "odd"]


def test_a_subject_at_the_edge_counts(extractor, capsys):
    run = mlp_core.fit(AT_EDGE, progress=False)
    assert run.model.dataset.inputs == "features"
    pixels, labels = load_split(run.model.dataset.on_pixels, "train")
    assert (pixels[:, 16, 3].argmax(axis=1) == 2 - 2 * labels).all()  # the disc, blue or red
    capsys.readouterr()
    assert main(["predict", "--model", run.id, str(AT_EDGE)]) == 0
    assert "12 of 12 right" in capsys.readouterr().out


def test_photos_are_stored_as_large_as_their_number_allows():
    def side(size, count):
        return side_for(lambda _: Image.new("RGB", size), count)

    assert [side((640, 480), MAX_PHOTOS), side((640, 480), MAX_PHOTOS + 1)] == [128, 32]
    assert side((32, 32), 10) == 0


def test_a_set_without_a_side_is_still_given_the_middle_square():
    dataset, picture = symbols(kind="photo").dataset, Image.fromarray(PHOTOS[0]).convert("RGBA")
    wide = Image.new("RGBA", (384, 128), "red")
    wide.paste(picture, (128, 0))
    middle, alone = (photo.prepare(dataset, each)[2:-2, 2:-2] for each in (wide, picture))
    np.testing.assert_array_equal(middle, alone)


def test_a_burst_stays_in_one_split_through_the_shelf_and_a_download(tmp_path):
    collection = Collection.empty(describe("photo", ()))
    for burst in range(8):
        frames = PHOTOS[5 * burst : 5 * burst + 5]
        assert bool(splits.lack_of_bursts(collection)) == (0 < burst < 6)
        collection = collection.with_examples("ab"[burst % 2], frames, burst=collection.new_burst)
    dataset = Shelf("local").put(collection.described(name="bursts"))
    (tmp_path / "a.npz").write_bytes(to_npz(Shelf("local").collection(dataset)))
    again = read_data(tmp_path / "a.npz").collection
    assert [len(set(again.bursts[rows])) for rows in splits.deal(again)] == [4, 2, 2]
    assert Shelf("local").put(again).fingerprint == dataset.fingerprint


def test_both_inputs_share_a_split_and_each_photo_is_computed_once(
    extractor, mine, workspace, passes
):
    features = mine.with_inputs("features")
    for part in PARTS:
        assert load_split(features, part).labels.tolist() == load_split(mine, part).labels.tolist()
    file = saved(Image.fromarray(stored_photos(mine, "test")[1]))
    for dataset in mine, features:
        given = photo.prepare(dataset, decode(file))
        np.testing.assert_array_equal(given, load_split(dataset, "test").inputs[1])
    grown = OwnData(workspace).edit("mine", lambda kept: kept.with_examples("star", PHOTOS[-2:]))
    load_split(grown.with_inputs("features"), "train")
    assert len(passes) == 15 + 2


def test_a_job_computes_features_in_turns_and_can_be_paused_meanwhile(
    extractor, mine, workspace, passes
):
    run = start(workspace, make_recipe(mine))
    job = take(workspace, run)
    assert job.advance(0) and job.advance(0)
    assert (len(passes), workspace.get(run.id).extracted) == (4, pytest.approx(4 / 15))
    workspace.pause(run.id)
    assert not job.advance(0)
    assert workspace.get(run.id).status == "paused"
    workspace.resume(run.id)
    done = finish(workspace, run)
    assert (done.status, done.extracted, len(passes)) == ("finished", None, 15)


def test_damaged_features_are_computed_anew(extractor, mine):
    features = feature_cache(mine.with_inputs("features"))
    features.file.write_bytes(b"not a database" * 100)
    with pytest.raises(LabError, match="damaged"):
        features.fill(0)
    assert features.fill(0) == pytest.approx(2 / 15)


def test_features_are_the_default_unless_a_network_is_named(extractor, mine):
    assert [make_recipe(mine, model).inputs for model in (None, "bn-5")] == ["features", "pixels"]
    for model in None, "bn-5", "ioc-nn":
        for inputs in "pixels", "features":
            recipe = make_recipe(mine, model, inputs=inputs)
            assert (recipe.problems(), recipe.dataset.inputs) == ([], inputs)
            assert recipe_from_link(mine, link_to(recipe))[0] == recipe
    assert make_recipe(mine).changed({"inputs": "pixels"}).dataset == mine


def test_a_model_on_features_explains_itself_and_its_export_agrees(
    extractor, mine, workspace, tmp_path, monkeypatch
):
    model, seen = trained(make_recipe(mine)), PHOTOS[-9:]
    assert (model.predict(seen) == np.array(SHAPES.classes)[LABELS[-9:]]).mean() > 0.8
    values = photo.from_arrays(model.dataset, seen[:1])[0]
    assert nearest_examples(model.dataset, values, 1).labels.tolist() == [LABELS[-9]]
    stranger = photo.prepare(model.dataset, decode((AT_EDGE / "red/0.png").read_bytes()))
    assert unfamiliar(model.dataset, np.stack([values, stranger])).tolist() == [False, True]
    shares = integrated_gradients(model, values, LABELS[-9])
    assert over_the_photo(seen[0], shares).sum() == pytest.approx(shares.sum(), rel=1e-3)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: weights.path())
    (tmp_path / "m.npz").write_bytes(content := export_model(model, "npz"))
    exec(code := loading_code(model, "m.npz"), names := {})
    assert weights.REPOSITORY in code and weights.REVISION in code
    logits = names["logits"](names["prepare"](io.BytesIO(saved(Image.fromarray(seen[0]))))[None])
    np.testing.assert_allclose(logits, model.logits(seen[:1]), atol=1e-4)
    assert workspace.add_model("back", from_bytes(content)).dataset == model.dataset

    monkeypatch.delenv("MLP_LAB_EXTRACTOR")
    with pytest.raises(LabError, match="DINOv2-small, which is not on this computer"):
        from_bytes(content).predict(seen)


def test_offline_a_command_says_what_to_expect_and_trains_on_pixels(mine, hub, capsys):
    hub.statuses = [403, 403]
    (run,), said = printed(capsys, "train", "--dataset", "mine", "--set", "repeats=30")
    assert "Downloading DINOv2-small (88 MB)" in said
    assert "HTTP 403" in said and weights.WITHOUT_IT in said
    assert mlp_core.load_model(run["run"]).dataset.inputs == "pixels"
    assert main(["train", "--dataset", "mine", "--set", "inputs=features"]) == 2


def test_only_the_pinned_file_is_taken_for_the_extractor(hub, monkeypatch):
    hub.body = weights.START + bytes(100)
    with pytest.raises(LabError, match="wrong checksum"):
        download.download_extractor(lambda doing, share: None)
    assert weights.REVISION in hub.requests[0][0]
    assert not weights.path().exists()
    shutil.copy(NAMED / "red.0.png", weights.path())
    with pytest.raises(LabError, match="damaged or of another version"):
        weights.load()
    monkeypatch.setattr(weights, "SHA256", hashlib.sha256(hub.body).hexdigest())
    assert main(["data", "download", "extractor"]) == 0
    assert weights.path().read_bytes() == hub.body


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr("mlp_core.data.extractor.cache.CORES", 2)
