"""The text in a cell: gaps, names, spellings of one word, and text that looks like more."""

import re
import unicodedata

from mlp_core.data.description import MAX_LABEL_LENGTH
from mlp_core.data.names import class_name, one_line

BLANK = "(blank)"  # the category of an empty cell
GAPS = frozenset(
    {"", BLANK, "?", "NA", "na", "N/A", "n/a", "N/a", "n.a.", "N.A.", "<NA>", "NaN", "nan", "NAN"}
    | {"NULL", "null", "Null", "\\N", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"}
)
# Among words these can be answers: the side effect None, or the blood group -.
GAPS_AMONG_NUMBERS = frozenset(
    {"-", "--", "–", "—", ".", "..", "...", "none", "missing", "unknown", "na", "nd", "n.d."}
)
# A name may end in a role, and a unit: "year [category]", "price [amount in $]".
MARKED = re.compile(r"(?is)(.*?) ?\[(label|amount|number|category|left out)(?: in (\S+))?\]")
# What a spreadsheet would take for a formula, a date or another number than was written.
AT_RISK = re.compile(r"['\s]*(?:[-=+@＝＋－＠]|(?!(?:0|[1-9][0-9]{0,10})\Z)[0-9][0-9\W]*\Z)")


def is_gap_among_numbers(text: str) -> bool:
    return text in GAPS or text.lower() in GAPS_AMONG_NUMBERS


def unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] == "'" else text


def needs_apostrophe(text: str) -> bool:
    """An apostrophe in front is a spreadsheet's own mark for text."""
    return bool(AT_RISK.match(text)) or text.lstrip("'") in GAPS - {""}


def unescaped(text: str) -> str:
    text = unquoted(text)
    return text[1:] if text.startswith("'") and needs_apostrophe(text[1:]) else text


def as_category(text: str) -> str:
    return class_name(unescaped(text)) or BLANK


def spelling_key(category: str) -> str:
    """The same for male, Male, MALE and "male.", but not for the letters a and A."""
    is_wide = any(unicodedata.east_asian_width(letter) == "F" for letter in category)
    word = unicodedata.normalize("NFKC", category) if is_wide else category
    word = word[:-1] if word.endswith(".") and word[-3:-1].isalpha() else word
    is_word = len(word) > 2 or word.lower() == "no"
    plain = word in (word.lower(), word.upper(), word.title(), word.capitalize())
    return word.casefold() if is_word and plain else word


def heading(text: str) -> tuple[str, str, str]:
    """A column's name, and the role and the unit that it is marked with."""
    marked = MARKED.fullmatch(text := text.lstrip("\ufeff").strip())
    name, role, unit = marked.groups("") if marked else (text, "", "")
    return one_line(unescaped(name), MAX_LABEL_LENGTH), role.lower(), unit


def column_names(header: list[str]) -> list[str]:
    """All different. A column without a name, or with the one pandas gives it, gets its number."""
    names, word = list[str](), "unnamed" if any(header) else "column"
    for place, text in enumerate(header, start=1):
        first = name = re.sub(r"^Unnamed: \d+$", "", heading(text)[0]) or f"{word} {place}"
        copy = 1
        while name in names:
            name = f"{first[: MAX_LABEL_LENGTH - 8].strip()} ({(copy := copy + 1)})"
        names.append(name)
    return names


def place_of(name: str, names: list[str]) -> int | None:
    """Capitals matter only where they tell two columns apart."""
    if name in names:
        return names.index(name)
    return next((p for p, other in enumerate(names) if other.casefold() == name.casefold()), None)
