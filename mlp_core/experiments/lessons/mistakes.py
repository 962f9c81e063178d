"""What the parsers find wrong with a lesson's file, in words for a teacher."""

import difflib
import re
import tomllib
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from mlp_core.errors import LabError

CURLY_QUOTES = "“”„‘’"
# Within a text a curly quote does no harm. One beside an = or at a line's end does.
MISPLACED_CURLY = re.compile(rf"[=\[,]\s*[{CURLY_QUOTES}]|[{CURLY_QUOTES}]\s*[,\]}}]?\s*$")
SYNTAX = {  # by words of tomllib's
    "overwrite|twice|Duplicate|redefine|mutate": "sets something that is set already",
    "Unescaped|hex|Escaped": "has a backslash in a text. Write it twice",
    "Illegal|Unterminated": 'leaves a text open. End it with ", or put """ around several lines',
    "Unclosed|Expected '\\]": "lacks a closing bracket, or a comma between two values",
    "Invalid value": 'needs a value after the =: a "text" in quotes, a number, true or false',
    "Expected newline": 'goes on after its value. Write 0.5 with a point, and \\" within a text',
    "": "must look like name = value, or like [runs.name]",
}
TYPES = {
    "str": 'a "text" in quotes',
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list in [ ]",
    "object": "a table, such as { name = value }",
}
BOUNDS = {">=": "at least", "<=": "at most", ">": "above", "<": "below"}

Shape = TypeVar("Shape", bound=msgspec.Struct)


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        lines = text.rstrip().split("\n")
        place = re.search(r"line (\d+)", str(error))
        number = min(int(place[1]), len(lines)) if place else len(lines)
        line = lines[number - 1].strip()
        cause = next(said for words, said in SYNTAX.items() if re.search(words, str(error)))
        if MISPLACED_CURLY.search(line):
            cause = 'has a curly quote, as word processors write them. Type a plain " in its place'
        raise LabError(f"line {number} {cause}. It reads: {line[:80]}") from error


def convert(value: object, shape: type[Shape], place: str = "") -> Shape:
    """`place` leads to the value, as in "runs.wide."."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise LabError(_in_words(error, shape, place)) from error


def _in_words(error: msgspec.ValidationError, shape: type[msgspec.Struct], place: str) -> str:
    said, _, path = str(error).partition(" - at `$")
    names = re.findall(r"\.(\w+)", path)
    field = place + ".".join(names) if names else place.rstrip(".")
    kind = _kind_at(inspect.type_info(shape), names)
    if wrong := re.fullmatch(r"Object (contains|missing) \w+ field `(.*)`", said, re.DOTALL):
        name = f"{field}.{wrong[2]}".lstrip(".")
        if wrong[1] == "missing":
            return f"`{name}` is missing."
        known = [each.name for each in kind.fields]
        near = difflib.get_close_matches(wrong[2], known, 1)
        advice = f"Did you mean `{near[0]}`?" if near else f"There are: {', '.join(known)}."
        below = " The lesson's own fields go above the first [heading]." * bool(place and not near)
        return f"there is no field `{name}`. {advice}{below}"
    if isinstance(kind, inspect.LiteralType) and "array" not in said:
        return f"`{field}` must be one of {', '.join(map(str, kind.values))}."
    wanted, length, relation, bound = re.findall(
        r"(?:`(\w+)[^`]*`)?( of length)?(?: ([<>]=?) (\S+))?", said.removeprefix("Expected ")
    )[0]
    if length and relation == ">=":
        return f"`{field}` must not be empty."
    if length:
        return f"`{field}` can have at most {bound} entries."
    if relation:
        return f"`{field}` must be {BOUNDS[relation]} {float(bound):g}."
    each = "each entry of " * path.endswith("]`")
    return f"{each}`{field}` must be {TYPES.get(wanted, 'something else')}."


def _kind_at(kind: Any, names: list[str]) -> Any:
    """What msgspec expects at the end of a path, or in each entry there."""
    for name in names:
        kind = next(field.type for field in kind.fields if field.name == name)
        kind = getattr(kind, "types", [kind])[0]  # without "or None"
        kind = getattr(kind, "item_type", kind)
    return kind
