"""Numbers as people and spreadsheets write them: 1,234.5 and 1.234,5 and (12) and 45 %."""

import math
import re
import unicodedata
from collections import Counter
from typing import NamedTuple

import numpy as np

from mlp_core.data.sources.tables.limits import LARGEST_NUMBER

LONGEST = 60  # characters
_PLAIN = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_THOUSANDS_POINT = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}")
# The second way of grouping is India's: 12,34,567.
_GROUPED = re.compile(
    r"[1-9][0-9]{0,2}(?:(?:[, '’][0-9]{3})+|(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]*)?"
)
_DRESSED = re.compile(
    r"(?P<minus>-)?\+?(?P<currency>[$€£¥₹])? ?(?P<inner_minus>-)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?(?:[eE][-+]?[0-9]+)?)"
    r"(?P<last_minus>-)? ?(?P<unit>[$€£¥₹%]|°[CF]?|[^\W\d_]{1,10}(?:/[^\W\d_]{1,4})?[23]?)?"
)
_SWAP_MARKS, _HYPHENS = str.maketrans(".,", ",."), str.maketrans("−–", "--")


class Readings(NamedTuple):
    """Some texts as numbers, in both conventions. NaN stands for what is no number."""

    point: np.ndarray  # if the decimal mark is a point
    comma: np.ndarray  # if it is a comma
    unit: str

    @property
    def leaning(self) -> int:
        """Above 0 if more of them suit a decimal comma, and below if more suit a point."""
        return int(np.isnan(self.point).sum() - np.isnan(self.comma).sum())

    @property
    def is_number(self) -> np.ndarray:
        return ~(np.isnan(self.point) & np.isnan(self.comma))


def read_numbers(texts: list[str]) -> Readings:
    """Only those with the commonest unit count, so that 3 kg is never less than 500 g."""
    parsed = list(map(_parse, texts))
    units = Counter(unit for _, _, unit in parsed if unit is not None)
    unit = max(units, key=units.__getitem__, default="")
    values = np.array([both[:2] for both in parsed]).reshape(-1, 2)
    if len(units) > 1:
        values[[other != unit and point != 0 for point, _, other in parsed]] = math.nan
    values[np.abs(values) > LARGEST_NUMBER] = math.nan
    values += 0.0  # -0 becomes 0
    return Readings(values[:, 0], values[:, 1], unit)


def is_number(text: str) -> bool:
    """A bare one: 2nd and 3D are names."""
    return _parse(text.strip())[2] == ""


def _parse(text: str) -> tuple[float, float, str | None]:
    """Its value with a decimal point, its value with a decimal comma, and its unit."""
    if len(text) > LONGEST:
        return math.nan, math.nan, None
    if _PLAIN.fullmatch(text):  # nearly every cell
        whole = "." not in text or _THOUSANDS_POINT.fullmatch(text)
        return float(text), float(text.replace(".", "")) if whole else math.nan, ""
    text = unicodedata.normalize("NFKC", text).translate(_HYPHENS)
    if text.startswith("(") and text.endswith(")"):  # as accountants write a negative
        text = f"-{text[1:-1]}"
    if parts := _DRESSED.fullmatch(text):
        sign = -1 if parts["minus"] or parts["inner_minus"] or parts["last_minus"] else 1
        point, comma = _value(parts["digits"]), _value(parts["digits"].translate(_SWAP_MARKS))
        if not (math.isnan(point) and math.isnan(comma)):
            return sign * point, sign * comma, (parts["currency"] or "") + (parts["unit"] or "")
    return math.nan, math.nan, None


def _value(digits: str) -> float:
    if _GROUPED.fullmatch(digits):
        digits = re.sub("[, '’]", "", digits)
    return float(digits) if _PLAIN.fullmatch(digits) else math.nan
