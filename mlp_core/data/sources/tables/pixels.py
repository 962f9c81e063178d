"""A label and a column for each pixel, as in Kaggle's digits, are pictures and no table."""

import io
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from mlp_core.data.sources.images.array_pixels import SMALLEST_FLAT_SIDE
from mlp_core.data.sources.images.arrays import find_in
from mlp_core.data.sources.images.found import Found
from mlp_core.data.sources.tables.label import USUAL_NAMES, label_place
from mlp_core.data.tables import formats, limits
from mlp_core.data.tables.numbers import PLAIN
from mlp_core.data.tables.reading import as_text
from mlp_core.data.tables.words import column_names
from mlp_core.errors import LabError

MNIST_PIXELS = 28 * 28  # so many columns are pixels whatever their names
PIXEL_NAME = re.compile(r"(?i)(pixel|pix|px)[\W_]?\d")
START = 2**20  # bytes, which hold the first rows


def may_be_pixels(names: list[str]) -> bool:
    """With or without a label."""
    count = sum(bool(PIXEL_NAME.match(name)) for name in names)
    side = math.isqrt(count if math.isqrt(count) ** 2 == count else count // 3)
    is_square = side >= SMALLEST_FLAT_SIDE and count in (side**2, 3 * side**2)
    return (is_square and len(names) <= count + 1) or len(names) - MNIST_PIXELS in (0, 1)


def are_pixels(numbers: np.ndarray) -> bool:
    """Whole numbers to 255, or fractions to 1."""
    if numbers.dtype.kind not in "uif" or not numbers.size or not numbers.min() >= 0:
        return False
    return bool(numbers.max() <= 1 or (numbers.max() <= 255 and not (numbers[:100] % 1).any()))


def in_columns(names: list[str], column: Callable[[int], Any], label: str | None) -> Found | None:
    """None for an ordinary table."""
    if not may_be_pixels(names):
        return None
    if label is not None:
        place = label_place(names, label)
    elif named := [p for p, name in enumerate(names) if name.casefold() in USUAL_NAMES]:
        place = named[0]
    else:  # the first or the last, where a picture's corner is nearly always blank
        place = max(0, len(names) - 1, key=lambda p: np.mean(np.asarray(column(p)) != 0))
    pixels = np.column_stack([column(p) for p in range(len(names)) if p != place])
    if not are_pixels(pixels):
        return None
    if math.isqrt(len(names)) ** 2 == len(names):
        raise LabError("These are pixels without a label. Add a column with each picture's class.")
    return find_in(pixels, as_label_array(column(place)))


def in_file(content: bytes, label: str | None) -> Found | None:
    """Such a CSV has too many cells for our own reader, and none that needs it."""
    first = re.split(rb"[\r\n]", content[:START], maxsplit=1)[0].decode("utf-8-sig", "replace")
    separator = max(",;\t", key=first.count)
    header = [cell.strip('" ') for cell in first.split(separator)]
    numbers = [float(cell) for cell in header if PLAIN.fullmatch(cell)]
    is_named = 2 * len(numbers) < len(header) or bool((np.diff(numbers[1:-1]) == 1).all())
    if not may_be_pixels(names := column_names(header if is_named else [""] * len(header))):
        return None
    from pyarrow import ArrowInvalid, csv, float32

    limits.check_bytes(len(content), limits.MAX_PIXELS_MB)
    limits.check_size(content.count(b"\n", 0, -1) + 1 - is_named, 1)
    options = csv.ReadOptions(column_names=names, skip_rows=int(is_named), block_size=16 * START)
    types = csv.ConvertOptions(column_types=dict.fromkeys(names[1:-1], float32()))
    try:
        cut = csv.ParseOptions(delimiter=separator)
        table = csv.read_csv(io.BytesIO(content), options, cut, types)
    except ArrowInvalid:
        return None

    def column(place: int) -> np.ndarray:
        values = table.column(place).to_numpy()
        return values.astype(np.float32, copy=False) if values.dtype != object else values

    with formats.reading("table"):
        return in_columns(names, column, label)


def as_label_array(labels: Any) -> np.ndarray:
    array = np.asarray(labels)
    return np.array(list(map(as_text, array))) if array.dtype == object else array
