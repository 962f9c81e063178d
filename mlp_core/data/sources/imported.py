"""What reading a user's files gives."""

from collections.abc import Callable
from typing import NamedTuple

from mlp_core.data.collection import Collection

Progress = Callable[[str, float], None]  # what is happening, and the share of it that is done


class Imported(NamedTuple):
    collection: Collection
    notes: list[str]  # how the input was understood, a sentence each
    skipped: list[tuple[str, str]]  # each file, line or row that was left out, and why
