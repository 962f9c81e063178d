"""From a file's bytes to its records: lists of cells, each with its line number."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import chardet

from mlp_core.data.collection import MAX_EXAMPLES
from mlp_core.data.sources.tables.limits import MAX_CELLS, MAX_COLUMNS, MAX_FILE_MB
from mlp_core.errors import LabError

# A table has too few words to tell old code pages apart by, so only the commonest is a candidate.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
SEPARATORS = "\t;|,"  # of equals the first wins, since a comma may be a decimal mark
SAMPLE = 200  # the records that the layout is worked out from
HOW_TO_SAVE = "In your spreadsheet, choose Save As and then CSV UTF-8."


class Record(NamedTuple):
    line: int
    cells: list[str]


def read_records(content: bytes) -> tuple[list[Record], str, list[str]]:
    """The records that are not blank, their separator, and notes for the user."""
    text, notes = _decode(content)
    separator = max(SEPARATORS, key=lambda candidate: _regularity(text, candidate))
    records, count = [], 0
    for record in _records(text, separator):
        records.append(record)
        count += len(record.cells)
        if len(record.cells) > MAX_COLUMNS:
            raise LabError(f"A table may have {MAX_COLUMNS:,} columns, and this has more.")
        if count > MAX_CELLS:
            raise LabError(f"A table may have {MAX_CELLS:,} cells. Keep fewer rows or columns.")
        check_rows(len(records) - SAMPLE)  # some may be titles or totals
    if not records:
        raise LabError("The file is empty.")
    return records, separator, notes


def check_rows(count: int) -> None:
    if count > MAX_EXAMPLES:
        raise LabError(f"A table may have {MAX_EXAMPLES:,} rows, and this has more.")


def _decode(content: bytes) -> tuple[str, list[str]]:
    if len(content) > MAX_FILE_MB * 2**20:
        raise LabError(f"A table's file may have {MAX_FILE_MB} MB, and this has more.")
    encoding = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=ENCODINGS, no_match_encoding=None
    )["encoding"]
    try:
        text = content.decode(encoding) if encoding else None
    except UnicodeDecodeError:
        text = None
    if text is None:
        raise LabError(
            "This file is no text that can be read: it may be an Excel workbook, or have an old "
            f"encoding. {HOW_TO_SAVE}"
        )
    if text.isascii() or str(encoding).lower().startswith("utf"):
        return text, []
    return text, [f"The text was read as {encoding}. Do letters look wrong? {HOW_TO_SAVE}"]


def _records(text: str, separator: str) -> Iterator[Record]:
    lines = io.StringIO(text, newline="")
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Record(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise LabError(
            f'Line {line:,} cannot be read: {error}. Look for a quotation mark (") that does not '
            "enclose a whole cell."
        ) from error


def _regularity(text: str, separator: str) -> int:
    """How many of the first records this separator cuts into the same number of cells."""
    widths = Counter[int]()
    with suppress(LabError):
        for record in islice(_records(text[: 2**20], separator), SAMPLE):
            widths[len(record.cells)] += len(record.cells) > 1
    return max(widths.values(), default=0)
