"""The files that tables come in, told by their content: archives, workbooks and Parquet."""

import gzip
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from mlp_core.data.archives import open_file, open_zip, visible_members
from mlp_core.data.tables import limits
from mlp_core.data.tables.reading import as_text
from mlp_core.data.tables.records import Record
from mlp_core.errors import LabError

ZIP, GZIP, OLD_EXCEL, PARQUET = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"PAR1"
IN_A_WORKBOOK = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
MOST_BYTES = limits.MAX_PIXELS_MB * 2**20 + 1  # enough to see that any limit is passed


class Pages(NamedTuple):
    """A workbook's sheets, or the files in a ZIP."""

    names: tuple[str, ...] = ()
    chosen: str = ""


def read_file(path: Path) -> bytes:
    with open_file(path) as file:
        return file.read(MOST_BYTES)


def unpack(content: bytes, page: str | None) -> tuple[bytes, Pages]:
    """What is in a ZIP or a gzip. Any other file is given back."""
    if content.startswith(GZIP):
        with reading("gzip file"), gzip.open(io.BytesIO(content)) as file:
            return file.read(MOST_BYTES), Pages()
    if not content.startswith(ZIP) or is_workbook(content):
        return content, Pages()
    archive = open_zip(io.BytesIO(content))
    members = visible_members(archive)
    if any(name.endswith(".iwa") for name in members):
        raise LabError("This is a Numbers file. In Numbers, choose File, Export To and then CSV.")
    pages = _choose({name: member.file_size for name, member in members.items()}, page)
    limits.check_bytes(members[pages.chosen].file_size, limits.MAX_PIXELS_MB)
    with reading("ZIP"), archive.open(members[pages.chosen]) as file:
        return file.read(MOST_BYTES), pages


def is_workbook(content: bytes) -> bool:
    if content.startswith(ZIP):
        return bool(IN_A_WORKBOOK & set(open_zip(io.BytesIO(content)).namelist()))
    return content.startswith(OLD_EXCEL)


def workbook_records(content: bytes, page: str | None) -> tuple[list[Record], Pages]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if content.startswith(ZIP):
        unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).filelist)
        limits.check_bytes(unpacked, limits.MAX_WORKBOOK_MB)
    with reading("workbook"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in shown}
        pages = _choose({name: s.height * s.width for name, s in sheets.items()}, page)
        sheet = sheets[pages.chosen]
        limits.check_size(sheet.height - limits.SAMPLE, sheet.width)
        rows = enumerate(sheet.to_python(), start=(sheet.start or (0, 0))[0] + 1)
    records = (Record(line, tuple(map(as_text, row))) for line, row in rows)
    return [record for record in records if any(record.cells)], pages


def parquet_columns(content: bytes) -> dict[str, list[Any]]:
    from pyarrow import parquet

    with reading("Parquet file"):
        file = parquet.ParquetFile(io.BytesIO(content))
        limits.check_size(file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        limits.check_bytes(sum(group.total_byte_size for group in groups))
        return file.read().to_pydict()


@contextmanager
def reading(what: str) -> Iterator[None]:
    try:
        yield
    except LabError:
        raise
    except Exception as error:  # each reader fails in its own way
        if "Cell limit" in str(error):  # python-calamine's own
            raise LabError(
                "A sheet reaches too far. Press Ctrl+End in it, and delete what lies beyond the "
                "table."
            ) from error
        raise LabError(
            f"The {what} is damaged, cut short or locked with a password. Save it again."
        ) from error


def _choose(sizes: dict[str, int], asked: str | None) -> Pages:
    """The largest, unless one is asked for: the others tend to be notes."""
    names = tuple(name for name, size in sizes.items() if size)
    if not names:
        raise LabError("The file is empty.")
    if asked is not None and asked not in names:
        raise LabError(f"There is no sheet {asked!r}. There are {', '.join(map(repr, names))}.")
    return Pages(names, asked or max(names, key=sizes.__getitem__))
