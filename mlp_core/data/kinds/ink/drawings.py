"""Read pen strokes from drawings files."""

import gzip
import io
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any, BinaryIO, TextIO, cast

import msgspec
import numpy as np

from mlp_core.data.archives import open_file
from mlp_core.data.kinds.ink.strokes import CANVAS, Stroke
from mlp_core.data.names import class_name
from mlp_core.errors import LabError

MAX_POINTS = 20_000
MAX_LINE = 100 * MAX_POINTS  # characters; a point with all its decimals takes about 40
MAX_EMPTY_LINES = 1000  # in a row

_Coordinate = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]


class _Line(msgspec.Struct):
    strokes: list[list[tuple[_Coordinate, _Coordinate]]]
    label: int | float | str | None = None


def parse_drawing(line: str) -> tuple[list[Stroke], str | None]:
    """The strokes and the label, if any, on one line of a drawings file."""
    try:
        drawing = msgspec.json.decode(line, type=_Line, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise LabError(f"This line is not a drawing: {error}.") from error
    label = None if drawing.label is None else class_name(drawing.label)
    return _on_canvas(as_strokes(drawing.strokes)), label


def drawing_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines of a drawings file, gzipped or not, without the empty ones."""
    with open_file(path) as file:
        yield from lines_in(file)


def lines_in(file: BinaryIO) -> Iterator[tuple[int, str]]:
    """The same for an open file, which it closes."""
    try:
        raw = io.BufferedReader(cast(io.RawIOBase, file))
        content = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        with raw, io.TextIOWrapper(content, encoding="utf-8-sig") as text:
            yield from _numbered_lines(text)
    except UnicodeDecodeError as error:
        raise LabError("The file is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise LabError(f"The file cannot be read: {error}.") from error


def _numbered_lines(text: TextIO) -> Iterator[tuple[int, str]]:
    """One bounded line at a time, since a small gzip file can unpack to gigabytes."""
    last_filled = 0
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), start=1):
        if len(line.removesuffix("\n")) > MAX_LINE:
            raise LabError(
                f"Line {number:,} is longer than the limit of {MAX_LINE:,} characters. "
                "A drawings file has one drawing a line."
            )
        if filled := line.strip():
            last_filled = number
            yield number, filled
        elif number - last_filled > MAX_EMPTY_LINES:
            raise LabError(f"The file has more than {MAX_EMPTY_LINES:,} empty lines in a row.")
    if not last_filled:
        raise LabError("The file is empty.")


def _on_canvas(strokes: list[Stroke]) -> list[Stroke]:
    """A drawing in other coordinates is moved onto the canvas whole, and shrunk if it must be."""
    if all(stroke.min() >= 0 and stroke.max() <= CANVAS for stroke in strokes):
        return strokes
    points = np.concatenate(strokes)
    corner, span = points.min(axis=0), max(np.ptp(points, axis=0).max(), CANVAS)
    return [(stroke - corner) / span * CANVAS for stroke in strokes]


def as_strokes(strokes: list[list[Any]]) -> list[Stroke]:
    if sum(map(len, strokes)) > MAX_POINTS:
        raise LabError(f"The drawing has more than {MAX_POINTS:,} points.")
    return [np.array(stroke, dtype=float) for stroke in strokes if stroke]
