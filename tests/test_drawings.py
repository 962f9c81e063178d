"""From pen strokes to model input."""

import gzip
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from mlp_core import LabError, load_model
from mlp_core.data.kinds.ink.drawings import (
    MAX_POINTS,
    drawing_lines,
    parse_drawing,
)
from mlp_core.data.kinds.ink.strokes import drawing_to_digit
from tests.memory import memory_within
from tests.pictures import DIGITS


def digit(label, scale=1.0, at=(0, 0)):
    return [(np.array(stroke) - 140) * scale + 140 + at for stroke in DIGITS[label]]


@given(st.integers(0, 9), st.floats(0.15, 0.6), st.integers(-70, 70), st.integers(-70, 70))
def test_size_and_place_make_no_difference(label, scale, x, y):
    image = drawing_to_digit(digit(label, scale, (x, y)))
    assert np.abs(image.astype(int) - drawing_to_digit(digit(label))).mean() < 3
    assert ndimage.center_of_mass(image) == pytest.approx((14, 14), abs=0.2)
    assert max(axis.stop - axis.start for axis in ndimage.find_objects(1 * (image > 0))[0]) <= 21
    assert load_model("mnist/bn-5").logits(image[None]).argmax() == label


def test_without_centring_the_digit_stays_where_it_was_drawn():
    image = drawing_to_digit(digit(7, 0.3, (-90, -90)), centre=False)
    assert image[:10, :10].sum() == image.sum() > 0


def test_a_stray_tap_and_ink_outside_the_canvas_do_not_count():
    plain = drawing_to_digit(digit(3))
    for extra in ([[270, 5], [270.04, 5]], [[400, 10], [500, 90]]):
        np.testing.assert_array_equal(drawing_to_digit([*digit(3), np.array(extra)]), plain)


@pytest.mark.parametrize(
    ("strokes", "cause"), [([], "blank"), ([[[-5, 9], [-50, 9]]], "blank"), ([[[9, 9]]], "dot")]
)
def test_no_digit_gets_no_answer(strokes, cause):
    with pytest.raises(LabError, match=cause):
        drawing_to_digit([np.array(stroke) for stroke in strokes])


@pytest.mark.parametrize("label", range(10))
def test_a_digit_mostly_off_the_canvas_gets_no_answer(label):
    with pytest.raises(LabError, match="outside the canvas"):
        drawing_to_digit(digit(label, at=(0, 190)))


def test_a_stroke_may_overshoot_the_canvas():
    (seven,) = digit(7)
    image = drawing_to_digit([np.vstack([seven, [[115, 280], [115, 340]]])])
    np.testing.assert_array_equal(image, drawing_to_digit([np.vstack([seven, [[115, 280]]])]))


@given(st.integers(0, 9), st.floats(0.5, 50), st.integers(-2000, 2000), st.integers(-2000, 2000))
def test_a_file_in_other_coordinates_gives_the_same_digit(label, scale, x, y):
    line = json.dumps({"strokes": [stroke.tolist() for stroke in digit(label, scale, (x, y))]})
    image = drawing_to_digit(parse_drawing(line)[0])
    assert np.abs(image.astype(int) - drawing_to_digit(digit(label))).mean() < 3


def test_coordinates_from_0_to_1_are_told_the_size_of_the_canvas():
    with pytest.raises(LabError, match="280 × 280"):
        drawing_to_digit([stroke / 280 for stroke in digit(3)])


coordinate = st.floats(-100, 400)


@given(st.lists(st.lists(st.tuples(coordinate, coordinate), min_size=1, max_size=6), max_size=4))
def test_any_scribble_gives_an_image_with_ink_or_a_message(strokes):
    with suppress(LabError):
        image = drawing_to_digit([np.array(stroke) for stroke in strokes])
        assert (image.shape, image.dtype) == ((28, 28), np.uint8)
        assert image.any()


@pytest.mark.parametrize("label", ["7", "7.0", '"7"'])
def test_a_label_may_be_spelled_as_tables_export_it(label):
    assert parse_drawing(f'{{"strokes": [], "label": {label}}}') == ([], "7")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("seven", "not a drawing"),
        ('{"label": 7}', "strokes"),
        ('{"strokes": [[[1, 2, 3]]]}', "length 2"),
        ('{"strokes": [[["nan", 2]]]}', "strokes"),
        ('{"strokes": [], "label": [12]}', "label"),
        ('{"strokes": [[' + "[1,2]," * MAX_POINTS + "[1,2]]]}", "more than 20,000 points"),
    ],
    ids=range(6),
)
def test_a_bad_line_names_its_fault(line, cause):
    with pytest.raises(LabError, match=cause):
        parse_drawing(line)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_lines_are_numbered_as_an_editor_shows_them(tmp_path, ending, pack):
    (tmp_path / "pen").write_bytes(pack(ending.join(["a\u2028b", "", " ", "c"]).encode()))
    assert list(drawing_lines(tmp_path / "pen")) == [(1, "a\u2028b"), (4, "c")]


def test_the_longest_drawing_fits_on_a_line(tmp_path):
    points = np.random.default_rng(0).uniform(0, 280, (MAX_POINTS, 2)).tolist()
    (tmp_path / "pen").write_text(json.dumps({"strokes": [points]}), encoding="utf-8")
    ((_, line),) = drawing_lines(tmp_path / "pen")
    assert parse_drawing(line)[0][0].tolist() == points


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n\n", "is empty"),
        ("{}".encode("utf-16"), "not UTF-8"),
        (gzip.compress(b"{}\n" * 99)[:-9], "cannot be read"),
        (gzip.compress(b"7" * 2**20) * 200, "Line 1 is longer"),
        (gzip.compress(b"\n" * 2**20) * 200, "empty lines"),
    ],
    ids=range(5),
)
def test_a_bad_file_names_its_fault_without_being_unpacked_whole(tmp_path, content, cause):
    (tmp_path / "pen").write_bytes(content)
    with pytest.raises(LabError, match=cause), memory_within(megabytes=20):
        list(drawing_lines(tmp_path / "pen"))
