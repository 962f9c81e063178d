"""Classes from file names such as cat.12.jpg, where the folders give none."""

import re
from collections import Counter
from pathlib import PurePosixPath

from mlp_core.data.names import class_name

NUMBERED = re.compile(r"(.*?)[ ._-]*\(?\d+\)?|\d+[ ._-]+(.*)")
# What cameras and programs call any picture.
NO_CLASS = re.compile(
    r"(img|image|pic|picture|photo|dsc[nf]?|pxl|win|scan|frame|screen ?shot|whatsapp image|"
    r"download|untitled)(?![a-z]).*|[\d ._-]{3,}",
    re.IGNORECASE,
)


def label_in(file_name: str) -> str:
    """What is left without the number at its end or its start. Empty if it names no class."""
    found = NUMBERED.fullmatch(PurePosixPath(file_name).stem)
    label = class_name(found[1] or found[2] or "") if found else ""
    return "" if NO_CLASS.fullmatch(label) else label


def labels_in(file_names: list[str]) -> list[str]:
    """One for each, if they look like classes: at least two, and mostly ones that come again."""
    labels = list(map(label_in, file_names))
    counts = Counter(filter(None, labels))
    again = [count for count in counts.values() if count > 1]
    return labels if len(again) > 1 and 2 * sum(again) > counts.total() else []
