"""From pen strokes to model input."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from mlp_core import LabError, load_model
from mlp_core.data.digits import drawing_to_digit
from mlp_core.data.drawings import MAX_POINTS, canvas_strokes, parse_drawing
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


def test_the_canvas_gives_the_points_that_the_pen_passed():
    path = [["M", 1, 2], ["Q", 1, 2, 3, 4], ["Q", 5, 6, 7, 8], ["L", 9, 10]]
    (stroke,) = canvas_strokes({"objects": [{"path": path}]})
    assert stroke.tolist() == [[1, 2], [1, 2], [5, 6], [9, 10]]


coordinate = st.floats(-100, 400)


@given(st.lists(st.lists(st.tuples(coordinate, coordinate), min_size=1, max_size=6), max_size=4))
def test_any_scribble_gives_an_image_with_ink_or_a_message(strokes):
    with suppress(LabError):
        image = drawing_to_digit([np.array(stroke) for stroke in strokes])
        assert (image.shape, image.dtype) == ((28, 28), np.uint8)
        assert image.any()


@pytest.mark.parametrize("label", ["7", "7.0", '"7"'])
def test_a_label_may_be_spelled_as_tables_export_it(label):
    assert parse_drawing(f'{{"strokes": [], "label": {label}}}') == ([], 7)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("seven", "not a drawing"),
        ('{"label": 7}', "strokes"),
        ('{"strokes": [[[1, 2, 3]]]}', "length 2"),
        ('{"strokes": [[["nan", 2]]]}', "strokes"),
        ('{"strokes": [], "label": 12}', "label"),
        ('{"strokes": [[' + "[1,2]," * MAX_POINTS + "[1,2]]]}", "more than 20,000 points"),
    ],
    ids=range(6),
)
def test_a_bad_line_names_its_fault(line, cause):
    with pytest.raises(LabError, match=cause):
        parse_drawing(line)
