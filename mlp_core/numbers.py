"""Numbers as people read them, the same on every page and on the command line."""

import math
import unicodedata
from collections.abc import Callable

MOST_DIGITS = 9  # more than a float32 has


def percent(share: float | None, decimals: int = 1) -> str:
    """Rounded, but never up to 100% or down to 0%: 9,999 of 10,000 is 99.99%."""
    if share is None or math.isnan(share):
        return "–"
    for places in (decimals, decimals + 1):
        if share in (0, 1) or 0 < round(100 * share, places) < 100:
            return f"{share:.{places}%}"
    least = 10**-decimals / 100
    return f"<{least:.{decimals}%}" if share < 0.5 else f">{1 - least:.{decimals}%}"


def probability(p: float) -> str:
    """In whole per cent. A softmax never quite reaches 1."""
    return ">99%" if p >= 0.995 else f"{p:.0%}"


def amount(value: float, unit: str = "") -> str:
    """A regression's label or answer, to four digits or to the whole unit: 3.142 kg, $184,250."""
    digits = f"{abs(value):,.0f}" if 1000 <= abs(value) < 1e15 else f"{abs(value):.4g}"
    is_currency = len(unit) == 1 and unicodedata.category(unit) == "Sc"
    return ("−" if value < 0 else "") + (
        unit + digits if is_currency else f"{digits} {unit}".rstrip()
    )


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min"


def roughly(seconds: float) -> str:
    """An estimate, with no more digits than it deserves."""
    size, unit = (1, "s") if seconds < 100 else (60, "min") if seconds < 6000 else (3600, "h")
    return f"{max(1, float(f'{seconds / size:.2g}')):,.0f} {unit}"


def rounded_for(formula: Callable[..., float], *values: float, decimals: int = 3) -> list[float]:
    """The values, with the fewest significant digits from which the formula comes out right."""
    for digits in range(3, MOST_DIGITS + 1):
        short = [float(f"{value:.{digits}g}") for value in values]
        if round(formula(*short), decimals) == round(formula(*values), decimals):
            break
    return short


def counted(count: int, noun: str) -> str:
    """“1 class”, “1,200 classes”."""
    return f"{count:,} {noun}" + ("es" if noun.endswith(("s", "ch")) else "s") * (count != 1)


def part_of(shown: int, total: int) -> str:
    """“15 of 206”, or “15” where that is all of them."""
    return f"{shown:,} of " * (shown < total) + f"{total:,}"
