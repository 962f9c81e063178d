"""How a setting is declared: once, beside its field, for the checks, the pages and the messages."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, get_args, get_type_hints

import msgspec

GROUPS = NETWORK, LEARNING, DATA, EXPERT = "Network", "Learning", "Data", "For experts"


class Setting(NamedTuple):
    label: str
    help: str
    group: str  # its fold on the Train page; without one, the page does not offer it
    span: tuple[Any, Any, Any] | None  # for a number: lowest, highest and step
    options: tuple[str, ...]
    kind: object  # its type
    applies: Callable[[Any], object]  # given the struct that has it: whether it changes anything

    @property
    def allowed(self) -> str:
        if self.kind is str:
            return "text"
        if self.span is None:
            return f"one of {', '.join(self.options or ('true', 'false'))}"
        low, high, step = self.span
        if isinstance(step, int):
            return f"a whole number from {low:,} to {high:,}"
        return f"a number from {low:f}".rstrip("0").rstrip(".") + f" to {high:g}"


def setting(
    group: str,
    label: str,
    help: str,
    span: tuple[float, float, float] | None = None,
    applies: Callable[[Any], object] = lambda struct: True,
) -> msgspec.Meta:
    """For `Annotated`. msgspec holds a number to its span."""
    low, high, _ = span or (None, None, None)
    extra = {"group": group, "span": span, "applies": applies}
    return msgspec.Meta(ge=low, le=high, title=label, description=help, extra=extra)


def as_text(value: object) -> str:
    """A value as links and the command line write it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return ",".join(map(as_text, value))
    return f"{value:.12g}" if isinstance(value, float) else str(value)


@functools.cache
def settings_of(struct: type[msgspec.Struct]) -> dict[str, Setting]:
    """The fields of a struct that were declared with `setting`."""
    found = {}
    for name, hint in get_type_hints(struct, include_extras=True).items():
        kind, *notes = get_args(hint) or (hint,)
        if notes and isinstance(meta := notes[0], msgspec.Meta) and meta.extra:
            label, help = str(meta.title), str(meta.description)
            found[name] = Setting(label, help, options=get_args(kind), kind=kind, **meta.extra)
    return found
