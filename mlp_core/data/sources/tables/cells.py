"""One column of a file, which can be read as numbers or as categories."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from mlp_core.data.names import natural_order
from mlp_core.data.sources.tables.numbers import Readings, read_numbers
from mlp_core.data.sources.tables.words import (
    GAPS,
    GAPS_AMONG_NUMBERS,
    as_category,
    spelling_key,
)


class Cells:
    """Each different text is kept, and worked on, once. A row holds its text's place."""

    def __init__(self, name: str, mark: str, cells: Iterable[str]) -> None:
        self.name, self.mark = name, mark  # a mark, as in "year [category]", sets the role
        places = {"": 0}  # of every gap
        found = (
            0 if cell in GAPS else places.setdefault(cell, len(places))
            for cell in map(str.strip, cells)
        )
        self.places = np.fromiter(found, np.int32)
        self.texts = list(places)
        self.counts = np.bincount(self.places, minlength=len(places))
        self.filled = int(self.counts[1:].sum())
        self.decimal_comma = False  # the sheet knows, from all of its columns

    def text(self, row: int) -> str:
        return self.texts[self.places[row]]

    @cached_property
    def readings(self) -> Readings:
        return read_numbers(self.texts)

    @cached_property
    def numbers(self) -> np.ndarray:
        """For each row, with NaN for a gap or for text."""
        return self._values[self.places]

    @cached_property
    def unreadable(self) -> np.ndarray:
        """The rows that hold neither a number nor a gap."""
        odd = np.flatnonzero(np.isnan(self._values))[1:].tolist()
        odd = [place for place in odd if self.texts[place].lower() not in GAPS_AMONG_NUMBERS]
        return np.flatnonzero(np.isin(self.places, odd))

    @property
    def number_count(self) -> int:
        return int(np.isfinite(self.numbers).sum())

    @property
    def two_readings(self) -> tuple[str, float] | None:
        """A text such as 1,234 and what it is taken for, if no other here settles the matter."""
        point, comma, _ = self.readings
        differing = np.flatnonzero(np.abs(point - comma) > 0)
        if self.readings.leaning or not len(differing):
            return None
        return self.texts[differing[0]], float(self._values[differing[0]])

    @cached_property
    def spellings(self) -> dict[str, str]:
        """From each text to its category, which is spelled as most of its rows spell it."""
        written = {text: name for text in self.texts[1:] if (name := as_category(text))}
        rows = Counter[str]()
        for text, count in zip(self.texts, self.counts.tolist(), strict=True):
            rows[written.get(text, "")] += count
        usual = {spelling_key(name): name for name in sorted(rows, key=lambda n: (rows[n], n))}
        return {text: usual[spelling_key(name)] for text, name in written.items()}

    @cached_property
    def categories(self) -> tuple[str, ...]:
        return tuple(sorted(sorted(set(self.spellings.values())), key=natural_order))

    @cached_property
    def category_places(self) -> np.ndarray:
        """For each row, with NaN for a gap."""
        place = {name: float(number) for number, name in enumerate(self.categories)}
        of_text = [place.get(self.spellings.get(text, ""), np.nan) for text in self.texts]
        return np.array(of_text)[self.places]

    @property
    def _values(self) -> np.ndarray:
        leaning = self.readings.leaning
        comma = leaning > 0 if leaning else self.decimal_comma
        return self.readings.comma if comma else self.readings.point
