"""What the server does with the camera's frames."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mlp_core.data.collection import Collection
from mlp_core.data.kinds.ink.symbols import symbols_in_picture
from mlp_core.data.pictures import decode
from mlp_core.data.sources.images.forms import describe
from mlp_core.data.sources.shipped import MNIST
from mlp_core.errors import LabError
from mlp_core.ui.data.recording import with_burst
from mlp_core.ui.inputs.camera import frame_input, subject_of
from mlp_core.ui.inputs.pace import Heard, Pace
from mlp_core.ui.inputs.pen import Drawing
from tests.pictures import DIGITS, dark, ink, phone_photo, saved, side_by_side
from tests.scenes import as_frame, held_up, reading, room, sheet


def symbols(frame):
    return symbols_in_picture(MNIST, subject_of(MNIST, frame))


@pytest.mark.parametrize("digit", range(10))
def test_a_digit_is_read_with_a_thumb_on_it_and_a_light_wall_behind_it(digit):
    rng = np.random.default_rng(digit)
    held = sheet(DIGITS[digit], 300 + 35 * digit, rng)
    assert reading(held_up(held, room(100 + digit), rng)) == str(digit)


@pytest.mark.parametrize("number", ["42", "305", "2718"])
def test_digits_beside_the_middle_belong_to_the_number(number):
    rng = np.random.default_rng(len(number))
    strokes = side_by_side([DIGITS[int(digit)] for digit in number], rng)
    assert reading(held_up(sheet(strokes, 560, rng), room(), rng)) == number


def test_a_close_look_and_a_blackboard_are_read_too():
    assert reading(dark(DIGITS[5])) == reading(ink(DIGITS[5])) == "5"
    assert reading(decode(phone_photo(DIGITS[5], ruled=True))) == "5"


def test_a_blank_sheet_is_no_input():
    rng = np.random.default_rng(0)
    frame = as_frame(held_up(sheet([], 400, rng), room(), rng))
    assert frame_input(symbols, Drawing(frame=frame)) is None


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 99), st.integers(1, 900))
def test_no_frame_raises_whatever_its_size_and_wherever_it_is_cut(width, height, seed, cut):
    noise = np.random.default_rng(seed).integers(0, 3 * seed + 1, (height, width, 3))
    frame = saved(Image.fromarray(noise.astype(np.uint8)), "JPEG")
    assert frame_input(symbols, Drawing(frame=frame[: min(cut, len(frame) // 2)])) is None
    found = frame_input(symbols, Drawing(frame=frame))
    assert found is None or found[0].image.shape == MNIST.shape


@pytest.mark.parametrize("cameras", [2, 10, 40])
def test_costly_frames_leave_a_crowded_server_time_for_other_work(cameras):
    cost, pace = 0.1, Pace()
    heard = (Heard(n % cameras, False, n * cost, n * cost, cost) for n in range(2000))
    pauses = [pace.pause_after(request) for request in heard][100:]
    assert cameras * cost / np.mean(pauses) < 1.1


def frames(*greys):
    return [np.full(MNIST.shape, grey, np.uint8) for grey in greys]


def test_a_burst_that_comes_twice_is_kept_once():
    once = with_burst(Collection.empty(describe("writing", "ab")), "a", frames(1, 2, 2, 3))
    assert once.counts == [3, 0]
    with pytest.raises(LabError, match="recorded already"):
        with_burst(once, "a", frames(1, 2, 2, 3))
