"""From a text file's bytes to its records: rows of cells, each with its line number."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import msgspec

from mlp_core.data.tables.limits import MAX_COLUMNS, SAMPLE, check_size
from mlp_core.errors import LabError

SEPARATORS = "\t;|,"  # of equals the first wins, since a comma may be a decimal mark
SPACES = " "  # as a separator: any number of spaces and tabs
HOW_TO_SAVE = "In your spreadsheet, choose Save As and then CSV UTF-8."

_ARFF_DATA = re.compile(r"(?im)^[ \t]*@data[ \t]*$")
_ARFF_COLUMN = re.compile(r"""(?im)^[ \t]*@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(\{)?""")


class Record(msgspec.Struct, frozen=True, gc=False):
    """With lists, the garbage collector would double the time that a long table takes."""

    line: int
    cells: tuple[str, ...]


def decode(content: bytes) -> tuple[str, list[str]]:
    """The text, and a note if it is not Unicode.

    A table has too few words to tell old code pages apart by, so only the commonest is tried.
    """
    old = [f"The text was read as Windows-1252. Do letters look wrong? {HOW_TO_SAVE}"]
    for encoding, notes in ((json.detect_encoding(content), []), ("cp1252", old)):
        with suppress(UnicodeDecodeError):
            text = content.decode(encoding)
            if 100 * text.count("\0") <= len(text):  # or it is no text at all
                return text, notes
    raise LabError(
        "This is not a table, a workbook or a ZIP that can be read. Unpack any other archive. "
        f"If it is a table, it may have an old encoding. {HOW_TO_SAVE}"
    )


def find_separator(text: str) -> str:
    start = text[: 2**20]
    shapes = {separator: _regularity(start, separator) for separator in SEPARATORS}
    best = max(shapes, key=lambda separator: shapes[separator][0])
    (rows, width), (spaced_rows, spaced_width) = shapes[best], _regularity(start, SPACES)
    is_padding = 2 * rows > spaced_rows and best != "\t" and f"{best} " in start
    return SPACES if spaced_rows > rows and spaced_width >= width and not is_padding else best


def read_records(text: str, separator: str, **dialect: Any) -> list[Record]:
    """Those that are not blank."""
    records = list[Record]()
    for record in _records(text, separator, **dialect):
        records.append(record)
        if len(record.cells) > MAX_COLUMNS or len(records) % SAMPLE == 0:
            check_size(len(records) - SAMPLE, len(record.cells))  # some may be titles or totals
    return records


def arff_records(text: str) -> list[Record] | None:
    """Weka's format: the columns are declared, and a CSV follows. None for any other text."""
    if "@" not in text:
        return None
    head, *rest = _ARFF_DATA.split(re.sub(r"\r\n?", "\n", text), 1)
    if not rest or not (declared := _ARFF_COLUMN.findall(head)):
        return None
    body = "\n" * head.count("\n") + re.sub(r"(?m)^[ \t]*%.*", "", rest[0])
    if body.lstrip().startswith("{"):
        raise LabError("This ARFF file is sparse. Save it with every value written out.")
    header = ["".join(name) + " [category]" * bool(listed) for *name, listed in declared]
    quote = '"' if re.search(r'(?m)(^|,) *"', body) else "'"
    return [Record(0, tuple(header)), *read_records(body, ",", quotechar=quote, escapechar="\\")]


def _records(text: str, separator: str, **dialect: Any) -> Iterator[Record]:
    lines: Iterator[str] = io.StringIO(text, newline="")
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True, **dialect)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Record(line, tuple(cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise LabError(
            f'Line {line:,} cannot be read: {error}. Look for a quotation mark (") that does not '
            "enclose a whole cell."
        ) from error


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How many of the first records this separator cuts into as many cells, and into how many."""
    widths = Counter({0: 0})
    with suppress(LabError):
        for record in islice(_records(text, separator), SAMPLE):
            widths[len(record.cells)] += len(record.cells) > 1
    width, rows = widths.most_common(1)[0]
    return rows, width
