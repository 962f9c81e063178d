"""From a picture of writing to what the models receive, whatever the paper, light and pen.

1. `brightness` gives each pixel one grey level.
2. `as_mnist_image` lets a picture that already has MNIST's form go in as it is.
3. `inside_frame` and `on_sheet` leave out a frame and a desk.
4. `ink_in` tells ink from paper, shadows and ruled lines.
5. `written_number` or `lone_symbol` chooses the marks that are writing.
6. `with_standard_pen` redraws each symbol, fits it and centres it.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image

from mlp_core.data.kinds.ink.scanning.brightness import brightness
from mlp_core.data.kinds.ink.scanning.filters import resized
from mlp_core.data.kinds.ink.scanning.marks import Writing, lone_symbol, written_number
from mlp_core.data.kinds.ink.scanning.mnist_form import as_mnist_image
from mlp_core.data.kinds.ink.scanning.paper import ink_in
from mlp_core.data.kinds.ink.scanning.pen import saturated, with_standard_pen
from mlp_core.data.kinds.ink.scanning.sheet import inside_frame, on_sheet
from mlp_core.data.kinds.ink.strokes import SIDE


class Box(NamedTuple):
    """Round a symbol's ink, as shares of the width and the height, from the top left corner."""

    left: float
    top: float
    right: float
    bottom: float


class Symbol(NamedTuple):
    image: np.ndarray  # what the models receive: (28, 28), uint8
    box: Box
    line: int = 0  # of writing, counted from the top
    signs: str = ""  # written just before it, such as a minus sign or a decimal point
    no_number: bool = False  # the writing as a whole is none, or has marks that were left out


WHOLE = Box(0.0, 0.0, 1.0, 1.0)


def find_symbols(
    picture: Image.Image, centre: bool = True, loose_marks: bool = False, split: bool = False
) -> list[Symbol]:
    """The one symbol in an RGBA picture or, with `split`, each digit of a number.

    With `loose_marks`, a dot or a bar further off belongs to the symbol, as in i, ÷ and =.
    """
    grey = brightness(picture)
    if (ready := as_mnist_image(grey)) is not None:
        return [Symbol(ready, WHOLE)]
    page, corner = _page_in(grey)
    ink = ink_in(page)
    found, is_number = written_number(ink) if split else ([lone_symbol(ink, loose_marks)], True)
    return [
        Symbol(
            with_standard_pen(writing.ink) if centre else _left_in_place(writing, ink.shape),
            _box(writing, corner, grey.shape),
            writing.line,
            writing.signs,
            not is_number,
        )
        for writing in found
    ]


def _page_in(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The part of the picture that is written on, and its first row and column."""
    window = inside_frame(grey)
    page, corner = grey[window], np.array([axis.start for axis in window])
    if sheet := on_sheet(page):
        window, page = sheet
        corner += [axis.start for axis in window]
    return page, corner


def _left_in_place(writing: Writing, shape: tuple[int, ...]) -> np.ndarray:
    page = np.zeros(shape, np.float32)
    page[writing.window] = saturated(writing.ink)
    return (resized(page, (SIDE, SIDE)) * 255).round().astype(np.uint8)


def _box(writing: Writing, corner: np.ndarray, shape: tuple[int, ...]) -> Box:
    top, left = ((corner + [axis.start for axis in writing.window]) / shape).tolist()
    bottom, right = ((corner + [axis.stop for axis in writing.window]) / shape).tolist()
    return Box(left, top, right, bottom)
