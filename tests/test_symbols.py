"""Whole numbers, drawn and in pictures."""

import json
import subprocess
import sys
from contextlib import suppress

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageOps

from benchmarks.pen_data import part_of
from mlp_core import LabError, load_model
from mlp_core.analysis.familiarity import unfamiliar
from mlp_core.data.kinds.ink import prepare, prepare_drawing
from mlp_core.data.kinds.ink import symbols as symbols_module
from mlp_core.data.kinds.ink.symbols import read_symbols, symbols_in_drawing, symbols_in_picture
from mlp_core.data.pictures import decode
from mlp_core.data.sources.shipped import MNIST
from tests.doodles import smiley
from tests.helpers import ROOT
from tests.pictures import DIGITS, dark, ink, on_desk, phone_photo, saved, side_by_side

SHAPES = msgspec.structs.replace(MNIST, name="shapes", classes=("=", "smiley"))
RING = np.array([[np.cos(a), np.sin(a)] for a in np.linspace(0, 2 * np.pi, 20)])

IN_PIECES = {
    "5 with a floating bar": [DIGITS[5][0][1:], [(135, 30), (230, 15)]],
    "4 with a loose stem": [[(90, 40), (75, 150), (150, 150)], [(185, 40), (180, 240)]],
    "8 of two rings": [RING * 42 + (140, 75), RING * 48 + (140, 190)],
    "1 with a loose foot": [DIGITS[1][0], [(80, 268), (195, 265)]],
    "4 with a tall, loose stem": [[(55, 60), (75, 115), (130, 135)], [(175, 25), (165, 165)]],
    "9 with a loose loop": [RING * 40 + (110, 80), [(175, 40), (170, 240)]],
}


def written(*lines, size=0.33):
    """Lines of digits on the canvas."""
    return [
        np.array(stroke) * size + size * np.array([170 * column - 40, 270 * row])
        for row, line in enumerate(lines)
        for column, digit in enumerate(line)
        for stroke in DIGITS[int(digit)]
    ]


def text_of(symbols):
    labels = load_model("mnist/bn-5").logits(np.stack([s.image for s in symbols])).argmax(axis=1)
    return tuple(symbols_module.text_of(symbols, map(str, labels)).split())


def in_picture(content, dataset=MNIST, centre=True):
    return symbols_in_picture(dataset, decode(content), centre)


NUMBERS = [("42",), ("11",), ("1470",), ("12", "345"), ("96", "8"), ("7", "0", "3")]


@pytest.mark.parametrize("lines", NUMBERS, ids=str)
def test_digits_come_in_reading_order_whichever_was_drawn_first(lines):
    strokes = written(*lines)
    assert text_of(symbols_in_drawing(MNIST, strokes)) == lines
    assert text_of(symbols_in_drawing(MNIST, strokes[::-1])) == lines
    assert text_of(in_picture(saved(ImageOps.invert(ink(strokes, pen=5))))) == lines


def test_a_photo_of_a_number_on_ruled_paper_in_shadow():
    assert text_of(in_picture(phone_photo(written("2059"), 3, ruled=True, shadow=True))) == (
        "2059",
    )


def test_a_line_may_run_downhill():
    strokes = [stroke @ [[1, 0.25], [0, 1]] for stroke in written("8350267", size=0.22)]
    assert [symbol.line for symbol in symbols_in_drawing(MNIST, strokes)] == [0] * 7


def test_each_box_is_round_its_own_ink():
    strokes = written("73")
    boxes = np.array([[*stroke.min(axis=0), *stroke.max(axis=0)] for stroke in strokes])
    drawn = [symbol.box for symbol in symbols_in_drawing(MNIST, strokes)]
    np.testing.assert_allclose(np.multiply(drawn, 280), boxes + np.array([-8, -8, 8, 8]))
    found = [symbol.box for symbol in in_picture(saved(on_desk(strokes, 10)))]
    on_card = 0.55 * boxes + np.tile([330 + 63, 150 + 63], 2)
    np.testing.assert_allclose(np.multiply(found, [720, 540] * 2), on_card, atol=4)


@pytest.mark.parametrize("name", [*range(10), *IN_PIECES])
def test_one_digit_is_one_symbol_and_prepared_as_ever(name):
    strokes = [np.array(s, float) for s in (IN_PIECES[name] if name in IN_PIECES else DIGITS[name])]
    (symbol,) = symbols_in_drawing(MNIST, strokes)
    np.testing.assert_array_equal(symbol.image, prepare_drawing(MNIST, strokes))
    picture = decode(saved(ImageOps.invert(ink(strokes, pen=8))))
    (symbol,) = symbols_in_picture(MNIST, picture)
    np.testing.assert_array_equal(symbol.image, prepare(MNIST, picture))


@pytest.mark.parametrize("name", IN_PIECES)
def test_a_digit_in_pieces_stays_whole_within_a_number(name):
    strokes = side_by_side([DIGITS[2], IN_PIECES[name], DIGITS[0]], np.random.default_rng(1))
    assert text_of(symbols_in_drawing(MNIST, strokes)) == (f"2{name[0]}0",)


def read_both_ways(strokes):
    """As a drawing and as a picture: the text, and whether it is no number."""
    strokes = [np.array(stroke, float) for stroke in strokes]
    picture = saved(ImageOps.invert(ink(strokes, pen=6)))
    found = symbols_in_drawing(MNIST, strokes), in_picture(picture)
    return [(" ".join(text_of(symbols)), symbols[0].no_number) for symbols in found]


SIGNED = [json.loads(line) for line in (ROOT / "tests/signs.jsonl").read_text("utf-8").splitlines()]
ONE, SEVEN = [(70, 80), (70, 200)], [(160, 80), (215, 80), (180, 200)]
NO_NUMBERS = {
    "a tap far off": ([*written("31"), [(150, 130), (150.04, 130)]], "31"),
    "a tap after one digit": ([SEVEN, [(240, 200), (240, 201)]], "7"),
    "a raised point": ([ONE, [(115, 140), (115, 141)], SEVEN], "17"),
    "a colon": ([ONE, [(115, 130), (115, 131)], [(115, 195), (115, 196)], SEVEN], "1.7"),
    "a minus sign with nothing after it": ([ONE, [(150, 140), (200, 140)]], None),
    "two eyes and a smile": (smiley(4), None),
}


@pytest.mark.parametrize("drawing", SIGNED, ids=lambda drawing: drawing["label"])
def test_signs_and_points_are_read(drawing):
    label = drawing["label"]
    assert read_both_ways(drawing["strokes"]) == [(label, label in ("7-1", "1/7"))] * 2


@pytest.mark.parametrize("name", NO_NUMBERS)
def test_no_mark_is_dropped_without_a_word(name):
    strokes, expected = NO_NUMBERS[name]
    for text, no_number in read_both_ways(strokes):
        assert no_number
        assert text == expected if expected else len(text) == 1


def test_a_dot_where_the_pen_landed_is_part_of_the_digit():
    assert read_both_ways([[(150, 76), (150, 77)], SEVEN]) == [("7", False)] * 2


def test_a_leaning_one_between_two_digits_is_no_slash():
    leaning = [[(20, 200), (60, 80)], [(95, 205), (140, 75)], [(170, 200), (210, 80)]]
    assert read_both_ways(leaning) == [("111", False)] * 2


def test_an_open_four_is_one_digit_but_not_with_a_one_beside_it():
    four = [[(60, 50), (35, 135), (40, 145), (100, 138)], [(165, 45), (95, 215)]]
    assert read_both_ways(four) == [("4", False)] * 2
    crossed = [[(50, 50), (30, 135), (130, 135)], [(100, 60), (100, 210)], [(170, 50), (170, 215)]]
    assert read_both_ways(crossed) == [("41", False)] * 2


@pytest.mark.parametrize(("dataset", "centre"), [(SHAPES, True), (MNIST, False)])
def test_only_centred_digits_are_split(dataset, centre):
    strokes = written("11")
    (symbol,) = symbols_in_drawing(dataset, strokes, centre)
    np.testing.assert_array_equal(symbol.image, prepare_drawing(dataset, strokes, centre))
    assert len(in_picture(saved(dark(strokes)), dataset, centre)) == 1


point = st.tuples(st.floats(-50, 330), st.floats(-50, 330))


@given(st.lists(st.lists(point, min_size=1, max_size=3), max_size=8))
def test_any_scribble_gives_symbols_on_the_canvas_or_a_message(strokes):
    with suppress(LabError):
        symbols = symbols_in_drawing(MNIST, [np.array(stroke) for stroke in strokes])
        assert symbols[0].line == 0
        for image, (left, top, right, bottom), *_ in symbols:
            assert image.any()
            assert 0 <= left < right <= 1
            assert 0 <= top < bottom <= 1


def test_a_drawings_file_gives_symbols_and_labels(tmp_path):
    line = json.dumps({"label": 42, "strokes": [stroke.tolist() for stroke in written("42")]})
    (tmp_path / "pen").write_text(f"\n{line}", encoding="utf-8")
    ((place, read),) = read_symbols(MNIST, tmp_path / "pen", drawings=True)
    symbols, label = read()
    assert (place, text_of(symbols), label) == (":2", ("42",), "42")


def test_numbers_composed_from_real_handwriting(drawings_file):
    held_out = part_of(drawings_file)
    rng, right = np.random.default_rng(0), []
    for number in range(400):
        rows = rng.integers(len(held_out), size=2 + number % 2)
        digits, labels = zip(*(held_out[row] for row in rows), strict=True)
        symbols = symbols_in_drawing(MNIST, side_by_side(digits, rng))
        right.append(text_of(symbols) == ("".join(labels),))
    assert np.mean(right) >= 0.93


@pytest.mark.parametrize("path", sorted((ROOT / "tests/misread").iterdir()), ids=lambda p: p.stem)
def test_a_picture_that_was_once_misread(path):
    ((_, read),) = read_symbols(MNIST, path)
    symbols, label = read()[0], path.stem.partition("__")[2]
    if label == "none":
        assert unfamiliar(MNIST, np.stack([symbol.image for symbol in symbols])).all()
    else:
        assert text_of(symbols) == (label,)


@pytest.mark.slow
def test_every_real_picture_is_read(drawings_file):
    paths = sorted(drawings_file.parent.glob("pictures/real/*__*"))
    if not paths:
        pytest.skip("needs pictures/real beside the drawings")
    read = {path.stem: "".join(text_of(in_picture(path.read_bytes()))) for path in paths}
    assert read == {name: name.partition("__")[2] for name in read}


def test_reading_a_picture_does_not_import_pytorch(tmp_path):
    dark(DIGITS[3]).save(tmp_path / "3.png")
    program = (
        "import pathlib, sys\n"
        "from mlp_core.data.kinds.ink.symbols import read_symbols\n"
        "from mlp_core.data.sources.shipped import MNIST\n"
        "next(read_symbols(MNIST, pathlib.Path(sys.argv[1])))[1]()\n"
        "print({'torch'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, tmp_path / "3.png"]
    assert subprocess.check_output(command, cwd=ROOT, text=True).strip() == "set()"
