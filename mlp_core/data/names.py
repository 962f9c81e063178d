"""Users' names for runs, data sets and classes."""

import re
import unicodedata

from mlp_core.data.description import MAX_LABEL_LENGTH


def one_line(text: str, limit: int) -> str:
    """Printable, and composed: macOS spells é as two characters where Windows has one."""
    printable = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)
    return " ".join(unicodedata.normalize("NFC", printable).split())[:limit].strip()


def class_name(label: object) -> str:
    """7, 7.0 and "7" are one class."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", one_line(str(label), MAX_LABEL_LENGTH))


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts 2 before 10."""
    parts = re.findall(r"[0-9]+|[^0-9]+", name.casefold())
    return [(int(part), "") if part[0] in "0123456789" else (2**200, part) for part in parts]
