"""The text in a cell: gaps, spellings of one word, and text that a spreadsheet must leave alone."""

import re
import unicodedata

from mlp_core.data.description import MAX_LABEL_LENGTH
from mlp_core.data.names import class_name, one_line

GAPS = frozenset(
    {"", "?", "NA", "na", "N/A", "n/a", "N/a", "n.a.", "N.A.", "<NA>", "NaN", "nan", "NAN"}
    | {"NULL", "null", "Null", "\\N", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"}
)
# Among words these can be answers: the side effect None, or the blood group -.
GAPS_AMONG_NUMBERS = frozenset(
    {"-", "--", "–", "—", ".", "..", "...", "none", "missing", "unknown", "na", "nd", "n.d."}
)
# What a spreadsheet would take for a formula, a date or another number than was written.
_AT_RISK = re.compile(r"['\s]*(?:[-=+@＝＋－＠]|(?!(?:0|[1-9][0-9]{0,10})\Z)[0-9][0-9\W]*\Z)")


def escaped(text: str) -> str:
    """An apostrophe in front is a spreadsheet's own mark for text."""
    return f"'{text}" if _needs_mark(text) else text


def as_name(cell: str) -> str:
    """Of a column."""
    return one_line(_unescaped(cell), MAX_LABEL_LENGTH)


def as_category(cell: str) -> str:
    return class_name(_unescaped(cell))


def spelling_key(category: str) -> str:
    """The same for male, Male, MALE and "male.", but not for the letters a and A."""
    word = unicodedata.normalize("NFKC", category) if _is_wide(category) else category
    word = word[:-1] if word.endswith(".") and word[-3:-1].isalpha() else word
    is_word = len(word) > 2 or word.lower() == "no"
    plain = word in (word.lower(), word.upper(), word.title(), word.capitalize())
    return word.casefold() if is_word and plain else word


def _is_wide(text: str) -> bool:
    return any(unicodedata.east_asian_width(letter) == "F" for letter in text)


def _needs_mark(text: str) -> bool:
    return bool(_AT_RISK.match(text)) or text.lstrip("'") in GAPS - {""}


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_mark(cell[1:]) else cell
