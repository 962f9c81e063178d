"""Read pen strokes from the canvas and from drawings files."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from mlp_core.data.digits import Stroke
from mlp_core.errors import LabError

MAX_POINTS = 20_000

_Coordinate = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]


class _Line(msgspec.Struct):
    strokes: list[list[tuple[_Coordinate, _Coordinate]]]
    label: Annotated[int, msgspec.Meta(ge=0, le=9)] | None = None


def canvas_strokes(drawing: dict[str, Any] | None) -> list[Stroke]:
    """The points that the pen passed, from the canvas's Fabric.js paths.

    Fabric writes "M x y", then "Q x y x' y'" for each point, then "L x y". In a Q, (x, y) is
    where the pen was and (x', y') is only half-way to the next point.
    """
    paths = [item["path"] for item in (drawing or {}).get("objects", []) if "path" in item]
    return _as_arrays([[command[1:3] for command in path] for path in paths])


def parse_drawing(line: str) -> tuple[list[Stroke], int | None]:
    """The strokes and the label, if any, on one line of a drawings file."""
    try:
        drawing = msgspec.json.decode(line, type=_Line, strict=False)  # 7.0 and "7" are 7
    except (msgspec.DecodeError, RecursionError) as error:
        raise LabError(f"This line is not a drawing: {error}.") from error
    return _as_arrays(drawing.strokes), drawing.label


def drawing_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines of a drawings file, gzipped or not, without the empty ones."""
    try:
        with path.open("rb") as file:
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            content = gzip.decompress(file.read()) if zipped else file.read()
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise LabError("The file is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise LabError(f"The file cannot be read: {error}.") from error
    if not text.strip():
        raise LabError("The file is empty.")
    return ((n, line) for n, line in enumerate(text.splitlines(), start=1) if line.strip())


def _as_arrays(strokes: list[list[Any]]) -> list[Stroke]:
    if sum(map(len, strokes)) > MAX_POINTS:
        raise LabError(f"The drawing has more than {MAX_POINTS:,} points.")
    return [np.array(stroke, dtype=float) for stroke in strokes if stroke]
