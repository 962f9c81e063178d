"""How large a table may be. It also has at most MAX_IN_SIZE inputs."""

from mlp_core.data.collection import MAX_EXAMPLES
from mlp_core.errors import LabError

MAX_FILE_MB = 50  # also once it is unzipped
MAX_PIXELS_MB = 250  # of a table of pixels: 60,000 digits take 110
MAX_WORKBOOK_MB = 250  # of the XML inside it
MAX_COLUMNS = 1000
MAX_CELLS = 3_000_000
MAX_CATEGORIES = 100  # of one column
MAX_INPUT_NUMBERS = 50_000_000  # rows × inputs, which training holds in memory
SAMPLE = 200  # the records that the layout is worked out from


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_EXAMPLES:
        raise LabError(f"A table may have {MAX_EXAMPLES:,} rows, and this has more.")
    if columns > MAX_COLUMNS:
        raise LabError(f"A table may have {MAX_COLUMNS:,} columns, and this has more.")
    if rows * columns > MAX_CELLS:
        raise LabError(f"A table may have {MAX_CELLS:,} cells. Keep fewer rows or columns.")


def check_bytes(size: int, limit_mb: int = MAX_FILE_MB) -> None:
    if size > limit_mb * 2**20:
        raise LabError(f"A table's file may have {limit_mb} MB, unpacked, and this has more.")
