"""One column of a file, and what its cells say about how to read them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from mlp_core.data.description import Column
from mlp_core.data.names import natural_order
from mlp_core.data.tables.numbers import (
    LARGEST_NUMBER,
    LONGEST_NUMBER,
    PLAIN,
    TWO_WAYS,
    parse_number,
)
from mlp_core.data.tables.reading import read_cell
from mlp_core.data.tables.words import GAPS, as_category, heading, spelling_key


class Style(NamedTuple):
    """How a column's numbers are written."""

    leaning: int  # above 0 if more of them need a decimal comma, and below if more need a point
    unit: str  # the commonest, so that 3 kg is never less than 500 g
    two_ways: str  # one such as 1,234, whose value depends on the decimal mark
    rows: int  # that hold a number


class Read(NamedTuple):
    values: np.ndarray  # for each row, with NaN for a gap or a fault
    faults: dict[int, str]  # by row


class Cells:
    """Each different text is kept, and worked on, once. A row holds its text's place."""

    def __init__(self, name: str, cells: Iterable[str], title: str = "") -> None:
        """`title` is the heading as it was written, which may be marked with a role."""
        self.name, (_, self.mark, self.marked_unit) = name, heading(title)
        places = defaultdict[str, int](count().__next__)  # a new text gets the next place
        self.places = np.fromiter(map(places.__getitem__, map(str.strip, cells)), np.int32)
        self.texts = list(places)
        self.counts = np.bincount(self.places, minlength=len(places))
        self.is_gap = np.zeros(len(places), bool)  # of each text
        self.is_gap[[places[gap] for gap in GAPS if gap in places]] = True
        self.filled = int(self.counts[~self.is_gap].sum())
        self.decimal_comma = False  # the sheet knows, from all of its columns

    def text(self, row: int) -> str:
        return self.texts[self.places[row]]

    @cached_property
    def written(self) -> list[str]:
        """The texts that are no gaps."""
        return [text for text in self.texts if text not in GAPS]

    def read(self, column: Column) -> Read:
        """What `read_cell` gives for each row."""
        values, faults = np.full(len(self.texts), math.nan), {}
        if self._plain is not None and not (column.categories or column.decimal_comma):
            codes = [gap for gap in column.gaps if not isinstance(gap, str)]
            values[~self.is_gap] = np.where(np.isin(self._plain, codes), math.nan, self._plain)
            return Read(values[self.places], {})
        for place, text in enumerate(self.texts):
            try:
                values[place] = read_cell(column, text)
            except ValueError as error:
                faults[place] = str(error)
        rows = np.flatnonzero(np.isin(self.places, list(faults))).tolist()
        return Read(values[self.places], {row: faults[self.places[row]] for row in rows})

    @cached_property
    def as_numbers(self) -> Column:
        unit = self.marked_unit or self.style.unit
        return Column(self.name, unit=unit, decimal_comma=self.decimal_comma)

    @cached_property
    def numbers(self) -> Read:
        return self.read(self.as_numbers)

    @cached_property
    def known(self) -> np.ndarray:
        """The numbers of the rows that have one."""
        if not self.style.rows:
            return np.empty(0)
        return self.numbers.values[~np.isnan(self.numbers.values)]

    @cached_property
    def style(self) -> Style:
        if self._plain is not None:
            settles = any("." in text and not TWO_WAYS.fullmatch(text) for text in self.written)
            doubtful = "" if settles else next(filter(TWO_WAYS.fullmatch, self.written), "")
            return Style(-settles, "", doubtful, self.filled)
        points, commas, units = zip(*map(parse_number, self.texts), strict=True)
        point, comma = np.array(points), np.array(commas)
        is_number = ~(np.isnan(point) & np.isnan(comma))
        rows = Counter[str]()
        for place in np.flatnonzero(is_number).tolist():
            rows[units[place]] += self.counts[place]
        with np.errstate(invalid="ignore"):  # 1e999
            two_ways = [self.texts[p] for p in np.flatnonzero(np.abs(point - comma) > 0)[:1]]
        leaning = int(np.isnan(point).sum() - np.isnan(comma).sum())
        unit = max(rows, key=rows.__getitem__, default="")
        return Style(leaning, unit, "".join(two_ways), int(rows.total()))

    @cached_property
    def spellings(self) -> dict[str, str]:
        """From each text to its category, which is spelled as most of its rows spell it."""
        names, rows = list(map(as_category, self.texts)), Counter[str]()
        for name, times in zip(names, self.counts.tolist(), strict=True):
            rows[name] += times
        usual = {spelling_key(name): name for name in sorted(rows, key=lambda n: (rows[n], n))}
        return {t: usual[spelling_key(name)] for t, name in zip(self.texts, names, strict=True)}

    def categories(self, texts: Iterable[str]) -> tuple[str, ...]:
        names = sorted({self.spellings[text] for text in texts})
        are_numbers = all(map(PLAIN.fullmatch, names))
        return tuple(sorted(names, key=float) if are_numbers else sorted(names, key=natural_order))

    @cached_property
    def _plain(self) -> np.ndarray | None:
        """The values of `written` if all are bare numbers, which NumPy reads far faster."""
        short = max(map(len, self.written), default=0) <= LONGEST_NUMBER
        if short and not re.search(r"[^-+.0-9eE]", "".join(self.written)):
            with suppress(ValueError):
                values = np.array(self.written, np.float64) + 0.0
                return values if (np.abs(values) <= LARGEST_NUMBER).all() else None
        return None
