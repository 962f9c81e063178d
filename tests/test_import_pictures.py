"""Labelled pictures as people really bring them: folders, ZIPs, drawings and arrays."""

import gzip
import io
import json
import unicodedata
import zipfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from PIL import Image, ImageDraw, ImageOps

from mlp_core import LabError, load_model
from mlp_core.cli import main
from mlp_core.data.collection import FREE
from mlp_core.data.datasets import load_split
from mlp_core.data.kinds import ink, kind_of
from mlp_core.data.pictures import decode
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources.images import limits, read_path, to_npz
from mlp_core.data.sources.images.collecting import collect
from mlp_core.data.sources.images.forms import describe, form_of
from mlp_core.data.sources.images.opening import open_upload, open_uploaded_folder
from mlp_core.data.sources.shipped import MNIST
from mlp_core.data.splits import TEST, VALIDATION
from tests import pictures
from tests.memory import memory_within
from tests.picture_sets import PHOTOS, photo, two_classes, writing, zipped
from tests.pictures import DIGITS, dark, phone_photo, saved, turned

GREY = np.stack([np.array(Image.fromarray(p).convert("L"))[:28, :28] for p in PHOTOS[:6]])
LABELS = np.array([0, 1, 2, 0, 1, 2])


def quiet(*_):
    pass


def bring(content, name="pets.zip", form=None):
    found = open_upload(name, content)
    return collect(found, form or found.forms[0], quiet)


def npz(**named):
    content = io.BytesIO()
    np.savez_compressed(content, **named)
    return content.getvalue()


def rows(collection):
    names = [collection.dataset.classes[label] for label in collection.labels]
    return sorted(zip(names, collection.given.tolist(), map(bytes, collection.stored), strict=True))


def places(paths):
    collection = bring(zipped({f"{p}/{i}.png": photo(i) for i, p in enumerate(paths)})).collection
    where = {pixels: (name, part) for name, part, pixels in rows(collection)}
    return [where.get(bytes(PHOTOS[i])) for i in range(len(paths))]


def test_a_folder_a_zip_and_an_uploaded_folder_give_the_same(tmp_path):
    files = two_classes(photo)
    for name, content in files.items():
        (tmp_path / "pets" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "pets" / name).write_bytes(content)
    (tmp_path / "pets.zip").write_bytes(zipped(files))
    uploaded = open_uploaded_folder([(f"pets/{name}", file) for name, file in files.items()])
    expected = sorted((["cat", "dog"][i % 2], FREE, bytes(PHOTOS[i])) for i in range(8))
    assert rows(collect(uploaded, "photo", quiet).collection) == expected
    for path in ("pets", "pets.zip"):
        assert rows(read_path(tmp_path / path, None, quiet).collection) == expected


@given(
    st.lists(st.sampled_from(["data", "Pets 2", "train", "é", ".."]), max_size=3),
    st.sampled_from(["/", "\\"]),
    st.sets(
        st.sampled_from(
            ["__MACOSX/cat/._0.png", ".DS_Store", "cat/Thumbs.db", ".git/a/b.png", "dog/._1.png"]
        )
    ),
    st.sets(st.sampled_from(["README.md", "cat/notes.txt", "preview.png", "docs/a/b.pdf"])),
)
@settings(max_examples=40)
def test_wrapping_and_stray_files_change_nothing(wrappers, slash, hidden, stray):
    files = two_classes(photo) | dict.fromkeys([*hidden, *stray], photo(9))
    wrapped = {slash.join([*wrappers, *name.split("/")]): file for name, file in files.items()}
    imported = bring(zipped(wrapped))
    assert rows(imported.collection) == rows(bring(zipped(two_classes(photo))).collection)
    assert len(imported.skipped) == len(stray)


@pytest.mark.parametrize(
    "layout",
    [
        {"train/a": ("a", FREE), "train/b": ("b", FREE), "test/a": ("a", TEST)},
        {"x/Training/a": ("a", FREE), "x/valid/b": ("b", VALIDATION), "x/Testing/b": ("b", TEST)},
        {"seg_train/seg_train/a": ("a", FREE), "seg_test/seg_test/b": ("b", TEST), "pred": None}
        | {"seg_train/seg_train/b": ("b", FREE)},
        {"trainset/a": ("a", FREE), "trainset/b": ("b", FREE), "test": None},
        {"a/train": ("a", FREE), "a/test": ("a", TEST), "b/train": ("b", FREE)},
        {"car": ("car", FREE), "train": ("train", FREE), "test": ("test", FREE)},
        {"car": ("car", FREE), "train/old": ("train", FREE), "train/new": ("train", FREE)},
        {"train/car": ("car", FREE), "train/train": ("train", FREE), "test/train": ("train", TEST)},
        {"a/in": ("a", FREE), "a/out": ("a", FREE), "b/in": ("b", FREE)},
        {"a/rapid test": ("a", FREE), "b/toy train": ("b", FREE)},
        {f"set/Dataset/{n}": (str(n), FREE) for n in range(10)} | {"set/Examples": None},
    ],
    ids=lambda layout: " ".join(layout)[:40],
)
def test_classes_and_parts_come_from_the_folders(layout):
    assert places(list(layout)) == list(layout.values())


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("flagged", ["café", "猫"]),
        ("utf-8", ["Äpfel", "кошки"]),
        ("cp850", ["Äpfel", "Nüsse"]),
        ("cp850", ["niño", "árbol"]),
        ("cp850", ["café", "milk"]),
        ("cp866", ["кошки", "собаки"]),
        ("cp932", ["いぬ", "ねこ"]),
    ],
)
def test_names_from_macos_and_windows(encoding, names):
    spelt = [unicodedata.normalize("NFD", n) if encoding == "utf-8" else n for n in names]
    if encoding == "flagged":
        content = zipped(two_classes(photo, spelt))
    else:  # Python flags every name that is not ASCII, so the bytes go in afterwards
        raw = [name.encode(encoding) for name in spelt]
        content = zipped(two_classes(photo, ["Q" * len(raw[0]), "Z" * len(raw[1])]))
        content = content.replace(b"Q" * len(raw[0]), raw[0]).replace(b"Z" * len(raw[1]), raw[1])
    imported = bring(content)
    assert set(imported.collection.dataset.classes) == set(names)
    assert any("alphabet" in note for note in imported.notes) == encoding.startswith("cp")


def test_paths_in_a_zip_never_reach_the_disk(tmp_path, monkeypatch):
    (inside := tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(inside)
    assert bring(zipped(two_classes(photo, ["../up", "/root"]))).collection.counts == [4, 4]
    assert set(tmp_path.rglob("*")) == {inside, inside.parent}


def test_what_is_left_out_is_listed_with_its_reason():
    bad = {
        "cat/cut.png": (photo(0)[:200], "truncated"),
        "cat/empty.jpg": (b"", "empty"),
        "cat/white.png": (saved(Image.new("L", (40, 40), 255)), "blank"),
        "dog/notes.txt": (b"woof", "not a PNG"),
        "top.png": (photo(0), "not in a class"),
    }
    imported = bring(zipped(two_classes(photo) | {name: file for name, (file, _) in bad.items()}))
    assert imported.collection.counts == [4, 4]
    assert dict(imported.skipped).keys() == bad.keys()
    assert all(bad[name][1] in why for name, why in imported.skipped)


def mixed_photo(i):
    picture = Image.fromarray(PHOTOS[i]).resize((90 + 130 * i, 100 + 90 * i))
    return turned(picture, "JPEG") if i % 2 else saved(picture)


@pytest.mark.parametrize(
    ("make", "form"),
    [
        (writing, "writing"),
        (lambda i: saved(ImageOps.invert(dark(DIGITS[i])).resize((28, 28)), "JPEG"), "writing"),
        (lambda i: phone_photo(DIGITS[i], shadow=True) if i < 2 else writing(i, 280), "writing"),
        (lambda i: saved(Image.fromarray(GREY[i % 6])), "grey"),
        (lambda i: saved(Image.fromarray(GREY[i % 6]).resize((48, 40))), "grey"),
        (photo, "photo"),
        (mixed_photo, "photo"),
    ],
)
def test_the_form_is_recognised_and_training_sees_what_an_upload_would_give(make, form):
    files = two_classes(make, each=2)
    collection = bring(zipped(files)).collection
    dataset = collection.dataset
    assert form_of(dataset) == form
    uploads = [kind_of(dataset).prepare(dataset, decode(files[name])) for name in sorted(files)]
    np.testing.assert_array_equal(kind_of(dataset).encode(dataset, collection.stored), uploads)


@pytest.mark.parametrize(
    ("make", "kind", "shape"), [(writing, "photo", (128, 128, 3)), (photo, "ink", (28, 28))]
)
def test_the_kind_can_be_overruled(make, kind, shape, tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped(two_classes(make)))
    collection = read_path(tmp_path / "a.zip", kind, quiet).collection
    assert (collection.dataset.kind, collection.stored.shape) == (kind, (8, *shape))


@pytest.mark.parametrize("side", [28, 45, 100, 190])
@pytest.mark.parametrize("pen", [5, 16, 30])
def test_small_pictures_of_writing_are_read_like_large_ones(side, pen):
    small = [ImageOps.invert(pictures.ink(d, pen=pen)).resize((side, side)) for d in DIGITS]
    images = np.stack([ink.prepare(MNIST, decode(saved(picture))) for picture in small])
    assert load_model("mnist/bn-5").logits(images).argmax(axis=1).tolist() == list(range(10))


def test_a_symbol_keeps_its_loose_marks():
    equals = Image.new("L", (100, 100), 255)
    for y in (32, 68):
        ImageDraw.Draw(equals).line([(25, y), (75, y)], 0, 5)
    image = ink.prepare(describe("writing", ["=", "-"]), decode(saved(equals)))
    assert np.abs(np.diff(1 * (image[:, 14] > 128))).sum() == 4


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_drawings_with_numbers_or_text_for_labels(pack):
    labels = [10, "2", 2.0, "é", None]
    lines = [json.dumps({"label": label, "strokes": DIGITS[i]}) for i, label in enumerate(labels)]
    lines += ["oops", json.dumps({"label": 2, "strokes": []})]
    collection, _, skipped = bring(pack("\r\n".join(lines).encode("utf-8-sig")), "d.jsonl.gz")
    assert (collection.dataset.classes, collection.counts) == (("2", "10", "é"), [2, 1, 1])
    drawn = ink.prepare_drawing(collection.dataset, [np.array(s, float) for s in DIGITS[0]])
    np.testing.assert_array_equal(collection.stored[0], drawn)
    assert sorted(dict(skipped)) == ["line 5", "line 6", "line 7"]


SCALES = [lambda x: x, lambda x: x / 255, lambda x: (x / 255).astype("f2"), np.float32, np.int64]
SCALES += [lambda x: x.astype("u2") * 257, np.asfortranarray]
GREY_SHAPES = [
    lambda x: x,
    lambda x: x.reshape(6, -1),
    lambda x: x[..., None],
    lambda x: x[:, None],
]
COLOUR_SHAPES = [lambda x: x, lambda x: x.reshape(6, -1), lambda x: x.transpose(0, 3, 1, 2)]
COLOUR_SHAPES += [lambda x: x.transpose(0, 3, 1, 2).reshape(6, -1)]
CODES = [LABELS, LABELS[:, None], np.eye(3)[LABELS], 1.0 * LABELS, LABELS.astype("S"), 3 + LABELS]
CODES += [np.array(["ant", "bee", "ödla"])[LABELS]]


@given(
    st.sampled_from([(GREY, s) for s in GREY_SHAPES] + [(PHOTOS[:6], s) for s in COLOUR_SHAPES]),
    st.sampled_from(SCALES),
    st.sampled_from(CODES),
    st.sampled_from([("x_train", "y_train"), ("X_train", "Y_train"), ("images", "labels")]),
)
def test_every_way_of_saving_arrays_gives_them_unchanged(shaped, scale, labels, names):
    images, shape = shaped
    content = npz(**{names[0]: scale(shape(images)), names[1]: labels})
    collection = bring(content, "a.npz").collection
    assert form_of(collection.dataset) == ("grey" if images is GREY else "photo")
    np.testing.assert_array_equal(collection.stored, images)
    np.testing.assert_array_equal(collection.labels, LABELS)


def test_a_grey_picture_from_the_arrays_goes_in_unchanged_when_it_is_uploaded():
    dataset = bring(npz(x_train=GREY, y_train=LABELS)).collection.dataset
    for picture in (Image.fromarray(GREY[0]), Image.fromarray(GREY[0].repeat(10, 0).repeat(10, 1))):
        np.testing.assert_array_equal(ink.prepare(dataset, decode(saved(picture))), GREY[0])


def test_mnist_as_arrays_is_writing_and_unchanged():
    images, labels = load_split(MNIST, "validation").take(slice(40))
    collection = bring(npz(x_train=images, y_train=labels)).collection
    assert form_of(collection.dataset) == "writing"
    np.testing.assert_array_equal(collection.stored, images)


@pytest.mark.parametrize("make", [lambda i: writing(i, 50), lambda i: mixed_photo(2)])
def test_arrays_of_other_sizes_are_prepared_like_files(make):
    images = np.stack([np.array(Image.open(io.BytesIO(make(i)))) for i in range(6)])
    collection = bring(npz(x_train=images, y_train=LABELS)).collection
    dataset, kind = collection.dataset, kind_of(collection.dataset)
    upload = kind.prepare(dataset, decode(make(5)))
    np.testing.assert_array_equal(kind.encode(dataset, collection.stored)[5], upload)


@pytest.mark.parametrize("first", [0, 1])
def test_arrays_keep_their_parts_and_class_names(first):
    parts = {"train": slice(3), "val": slice(3, 4), "test": slice(4, 6)}
    named = {f"x_{part}": GREY[rows] for part, rows in parts.items()}
    named |= {f"y_{part}": LABELS[rows] + first for part, rows in parts.items()}
    collection, _, skipped = bring(npz(**named, class_names=["top", "bag", "boot"], more=[1]))
    assert collection.dataset.classes == ("top", "bag", "boot")
    assert collection.labels.tolist() == LABELS.tolist()
    assert collection.given.tolist() == [FREE, FREE, FREE, VALIDATION, TEST, TEST]
    assert list(dict(skipped)) == ["more"]


@given(
    st.sampled_from(["writing", "grey", "photo"]),
    st.booleans(),
    st.lists(
        st.tuples(st.integers(0, 19), st.integers(0, 2), st.integers(FREE, TEST)), max_size=30
    ),
)
@settings(max_examples=40)
def test_a_download_imports_to_the_same_fingerprint(form, mirror, examples):
    collection = bring(zipped(two_classes(photo, each=1))).collection
    which, labels, parts = np.array(examples, int).reshape(-1, 3).T
    stored = PHOTOS[which] if form == "photo" else PHOTOS[which, :28, :28, 0]
    dataset = describe(form, ["10", "=é", "2", "unused"], mirror, side=32 * mirror)
    collection = replace(collection, dataset=dataset, stored=stored, labels=labels, given=parts)
    again = bring(to_npz(collection), "a.npz").collection
    assert (again.dataset, rows(again)) == (dataset, rows(collection))
    assert Shelf("local").put(again).fingerprint == Shelf("local").put(collection).fingerprint


class Trap:
    def __reduce__(self):
        return pytest.fail, ("unpickled",)


def with_flag(content, flag):
    place = content.index(b"PK\x01\x02") + 8
    return content[:place] + bytes([flag]) + content[place + 1 :]


REFUSALS = {
    "is empty": lambda: b"",
    "not a ZIP": lambda: b"Rar!\x1a\x07",
    "cut short": lambda: zipped(two_classes(photo))[:3000],
    "password": lambda: with_flag(zipped(two_classes(photo)), 1),
    "unusual way": lambda: zipped(two_classes(photo), zipfile.ZIP_BZIP2),
    "no pictures": lambda: zipped({"a/b.txt": b"c"}),
    "not in folders": lambda: zipped({"a.png": photo(0)}),
    "one class, cat": lambda: zipped({"pets/cat/a.png": photo(0)}),
    "None of the pictures": lambda: zipped(two_classes(lambda _: b"no")),
    "101 classes": lambda: zipped({f"{n}/a.png": b"" for n in range(101)}),
    'no "label"': lambda: b'{"strokes": []}\n' * 1000,
    "needs the arrays x_train": lambda: npz(arr_0=GREY),
    "Python objects": lambda: npz(x_train=GREY, y_train=np.array([Trap()] * 6)),
    "like a table": lambda: npz(x_train=np.ones((6, 4)), y_train=LABELS),
    r"shape \(6, 7, 28, 28\)": lambda: npz(x_train=np.ones((6, 7, 28, 28)), y_train=LABELS),
    "6 pictures, but": lambda: npz(x_train=GREY, y_train=LABELS[:5]),
    "fractions": lambda: npz(x_train=GREY, y_train=LABELS / 4),
    "exactly one 1": lambda: npz(x_train=GREY, y_train=np.ones((6, 3))),
    "standardised": lambda: npz(x_train=GREY / 127.5 - 1, y_train=LABELS),
    "NaN": lambda: npz(x_train=GREY * np.nan, y_train=LABELS),
    "do not match": lambda: npz(x_train=GREY, y_train=LABELS, classes=["a", "b"]),
    "100,000 pictures": lambda: npz(x_train=np.zeros((100_001, 5, 5), "u1"), y_train=LABELS),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_useless_file_gets_a_message_that_names_the_cause(cause):
    with pytest.raises(LabError, match=cause):
        bring(REFUSALS[cause]())


@pytest.mark.parametrize("name", ["cat/a.bmp", "x_train.npy"])
def test_a_zip_that_inflates_hugely_is_refused_unread(name):
    content = zipped({name: bytes((limits.HARMLESS_MB + 1) * 2**20)})
    with memory_within(5), pytest.raises(LabError, match="200 times its own size"):
        bring(content)


def test_a_member_that_understates_its_size_is_not_read_past_it():
    size = 30 * 2**20
    content = zipped(two_classes(photo) | {"cat/big.bmp": bytes(size)})
    content = content.replace(size.to_bytes(4, "little"), (999).to_bytes(4, "little"))
    with memory_within(5):
        assert "damaged" in dict(bring(content).skipped)["cat/big.bmp"]


@pytest.mark.parametrize(
    ("limit", "value", "content"),
    [
        ("MAX_FILES", 7, zipped(two_classes(photo))),
        ("MAX_EXAMPLES", 7, zipped(two_classes(photo))),
        ("MAX_ZIP_MB", 0, zipped(two_classes(photo))),
        ("MAX_ARRAYS_MB", 0, npz(x_train=GREY, y_train=LABELS)),
        ("MAX_DRAWINGS_MB", 0, b"{}"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_limit_is_stated_before_any_picture_is_read(limit, value, content, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(LabError, match=f"limit.* {value} |{value} .*limit"):
        open_upload("a", content)


WHOLE = [
    zipped(two_classes(lambda i: writing(i, 28), each=1)),
    zipped({"x_train.npy": b"", "y_train.npy": b""}),
    npz(x_train=GREY[:2, :8, :8], y_train=LABELS[:2]),
    json.dumps({"label": 1, "strokes": DIGITS[1]}).encode(),
]


@given(st.sampled_from(WHOLE), st.integers(0, 10**6), st.binary(min_size=1, max_size=3))
@settings(max_examples=300)
def test_a_file_damaged_anywhere_gives_pictures_or_a_message(content, place, junk):
    place %= len(content)
    with suppress(LabError):
        assert bring(content[:place] + junk + content[place + len(junk) :]).collection.counts


ANY_ARRAY = arrays.arrays(
    st.sampled_from(["u1", "i8", "f4", "?", "U2", "c8"]),
    arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=6),
)


@given(st.sampled_from(["x_train", "y_train", "classes", "mlp_lab_form", "x_test"]), ANY_ARRAY)
@settings(max_examples=300)
def test_any_array_in_any_role_gives_pictures_or_a_message(role, array):
    with suppress(LabError):
        named = {"x_train": GREY, "y_train": LABELS, "y_test": LABELS} | {role: array}
        collection = bring(npz(**named)).collection
        assert collection.stored.shape == (len(collection.labels), *collection.dataset.shape)


@pytest.mark.slow
def test_from_the_command_line_to_a_prediction(tmp_path, capsys):
    files = {f"{d}/{s}.png": writing(d, s) for d in (0, 7) for s in range(40, 100, 10)}
    (tmp_path / "a.zip").write_bytes(zipped(files | {"0/a.txt": b""}))
    (tmp_path / "new.png").write_bytes(writing(7, 300))

    def lab(*words):
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out.splitlines()[-1])

    added = lab("data", "add", "mine", tmp_path / "a.zip")
    assert (added["kind"], added["counts"], len(added["skipped"])) == ("ink", {"0": 6, "7": 6}, 1)
    run = lab("train", "--dataset", "mine", "--model", "bn-5", "--preset", "sprint")
    assert lab("predict", "--model", run["run"], tmp_path / "new.png")["label"] == 1
