"""What a user's files hold, once they are listed and before any picture is prepared."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from mlp_core.data.collection import FREE
from mlp_core.data.description import PHOTO_SIDE, Dataset, Side

# Writing is ink that is found and centred. Grey is ink too, but goes in as it is.
Form = Literal["writing", "grey", "photo"]


class Example(NamedTuple):
    name: str  # for the list of what was left out
    label: str
    given: int = FREE
    burst: int = 0


@dataclass(frozen=True)
class Found:
    examples: list[Example]
    classes: list[str]
    prepare: Callable[[Dataset, int], np.ndarray]  # one example, by its place, or a LabError
    forms: list[Form]  # what they can be taken for, the likeliest first
    notes: list[str] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    mirror: bool = False
    photo_side: Side = PHOTO_SIDE
