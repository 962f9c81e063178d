"""Numbers as people and spreadsheets write them: 1,234.5 and 1.234,5 and $(12) and 45 %."""

import math
import re
import unicodedata

from mlp_core.data.tables.words import unquoted

LARGEST_NUMBER = 1e30  # a network computes in float32, which ends at 3e38
LONGEST_NUMBER = 60  # characters
PLAIN = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
TWO_WAYS = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}")  # its point may set off thousands
GROUPED = re.compile(  # the second way of grouping is India's: 12,34,567
    r"[1-9][0-9]{0,2}(?:(?:[, '’][0-9]{3})+|(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]*)?"
)
WITH_UNIT = re.compile(
    r"(?P<minus>-)?\+?(?P<currency>[$€£¥₹])? ?(?P<inner_minus>-)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?(?:[eE][-+]?[0-9]+)?)"
    r"(?P<last_minus>-)? ?(?P<unit>[$€£¥₹%]|°[CF]?|[^\W\d_]{1,10}(?:/[^\W\d_]{1,4})?[23]?)?"
)


def parse_number(text: str) -> tuple[float, float, str]:
    """Its value with a decimal point, its value with a decimal comma (or NaN), and its unit."""
    if len(text) > LONGEST_NUMBER:
        return math.nan, math.nan, ""
    if PLAIN.fullmatch(text):  # nearly every cell
        whole = "." not in text or TWO_WAYS.fullmatch(text)
        return float(text), float(text.replace(".", "")) if whole else math.nan, ""
    text = unicodedata.normalize("NFKC", unquoted(text)).replace("−", "-").replace("–", "-")
    # Accountants write a loss in brackets, and nothing as a dash.
    if loss := re.fullmatch(r"([$€£¥₹]?) *\((.+)\)( ?[$€£¥₹%]?)", text):
        text = "-" + "".join(loss.groups())
    elif re.fullmatch(r"[$€£¥₹] *-|- *[$€£¥₹]", text):
        text = text.replace("-", "0")
    if not (parts := WITH_UNIT.fullmatch(re.sub("  +", " ", text))):
        return math.nan, math.nan, ""
    sign = -1 if parts["minus"] or parts["inner_minus"] or parts["last_minus"] else 1
    swapped = parts["digits"].translate(str.maketrans(".,", ",."))
    unit = (parts["currency"] or "") + (parts["unit"] or "")
    return sign * with_point(parts["digits"]), sign * with_point(swapped), unit


def with_point(digits: str) -> float:
    if GROUPED.fullmatch(digits):
        digits = re.sub("[, '’]", "", digits)
    return float(digits) if PLAIN.fullmatch(digits) else math.nan
