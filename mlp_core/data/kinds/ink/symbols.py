"""Whole numbers: the separate symbols of a drawing or a picture, in reading order.

    for symbol in symbols_in_drawing(dataset, strokes):  # or symbols_in_picture(dataset, picture)
        model.predict_proba(symbol.image[None]), symbol.box, symbol.line, symbol.signs

There is always at least one symbol, or else a `LabError` that names the cause. A lone symbol is
exactly what `prepare_drawing` or `prepare` gives. Only digits are written side by side, so only
for a data set of digits is anything split: a smiley, = and ÷ stay whole. With `centre` off
nothing is split either, since the models then see the whole canvas.

No mark is dropped without a word. It is in a symbol, or a sign before one, or sets `no_number`.

`read_symbols` does the same for a file, in the manner of a kind's `read`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from mlp_core.data.description import Dataset
from mlp_core.data.kinds.ink import prepare_drawing, symbols_in_picture
from mlp_core.data.kinds.ink.drawings import drawing_lines, parse_drawing
from mlp_core.data.kinds.ink.grouping import MOST_MARKS, POINTS
from mlp_core.data.kinds.ink.scanning.finding import Box, Symbol
from mlp_core.data.kinds.ink.signs import arrange, is_doodle, is_number
from mlp_core.data.kinds.ink.strokes import (
    CANVAS,
    CANVAS_PEN,
    Stroke,
    fit_strokes,
    is_tap,
    visible_strokes,
    without_stray_taps,
)
from mlp_core.data.pictures import decode, read_image_file

# Gives an input's symbols, and its label if the file has one. It raises LabError for a bad one.
SymbolReader = Callable[[], tuple[list[Symbol], str | None]]


def symbols_in_drawing(
    dataset: Dataset, strokes: Sequence[Stroke], centre: bool = True
) -> list[Symbol]:
    """Boxes are shares of the canvas."""
    visible = visible_strokes(strokes)
    if not (centre and dataset.is_digits and len(visible) > 1):
        return [Symbol(prepare_drawing(dataset, strokes, centre), _box(visible))]
    marks = [_evenly_spaced(stroke) for stroke in visible[: MOST_MARKS + 1]]
    layout = None if len(marks) > MOST_MARKS else arrange(marks, list(map(is_tap, visible)))
    if not (layout and layout.digits) or is_doodle(layout, marks):
        return [Symbol(fit_strokes(visible), _box(visible), no_number=True)]
    no_number = not is_number(layout)
    if len(layout.digits) == 1 and not layout.digits[0].signs:
        lone = without_stray_taps(visible)
        return [Symbol(fit_strokes(lone), _box(lone), no_number=no_number)]
    return [
        Symbol(fit_strokes(own), _box(own), digit.line, "".join(digit.signs.values()), no_number)
        for digit in layout.digits
        for own in [[visible[mark] for mark in digit.marks]]
    ]


def text_of(symbols: Sequence[Symbol], names: Iterable[str], between_lines: str = " ") -> str:
    """What is written, given the class that each symbol was read as."""
    lines = groupby(zip(symbols, names, strict=True), lambda pair: pair[0].line)
    return between_lines.join("".join(s.signs + name for s, name in line) for _, line in lines)


def read_symbols(
    dataset: Dataset, path: Path, drawings: bool = False
) -> Iterator[tuple[str, SymbolReader]]:
    """The inputs in a picture file or a drawings file, each with what to add to the file's name."""

    def drawing(line: str) -> tuple[list[Symbol], str | None]:
        strokes, label = parse_drawing(line)
        return symbols_in_drawing(dataset, strokes), label

    if drawings:
        yield from ((f":{number}", partial(drawing, line)) for number, line in drawing_lines(path))
    else:
        yield "", lambda: (symbols_in_picture(dataset, decode(read_image_file(path))), None)


def _evenly_spaced(stroke: Stroke) -> np.ndarray:
    """A quick pen leaves its points far apart, and another stroke may cross between two of them."""
    travelled = np.concatenate([[0], np.hypot(*np.diff(stroke, axis=0).T).cumsum()])
    stops = np.linspace(0, travelled[-1], POINTS)
    return np.stack([np.interp(stops, travelled, axis) for axis in stroke.T], axis=1)


def _box(strokes: Sequence[Stroke]) -> Box:
    points = np.concatenate(strokes)
    corners = [points.min(axis=0) - CANVAS_PEN / 2, points.max(axis=0) + CANVAS_PEN / 2]
    return Box(*(np.concatenate(corners) / CANVAS).clip(0, 1).tolist())
