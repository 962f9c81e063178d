"""Streamlit's widgets, each showing one choice of the address and writing a change back to it.

Each declares the present value as its default. After a reload Streamlit can report a widget's
default as a change, and that way such a report changes nothing.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from mlp_core.ui.adapter import only_came_along
from mlp_core.ui.widgets import address

T = TypeVar("T")
Number = TypeVar("Number", int, float)
Options = Mapping[T, str] | Sequence[T]  # with a mapping, each option has a label


def select(label: str, name: str, options: Options[T], default: T, **more: Any) -> T:
    value = _one_of(name, options, default)
    dropdown(label, name, options, value, **more)
    return value


def dropdown(label: str, name: str, options: Options[T], value: T | None, **more: Any) -> None:
    """For a caller who works the value out. With None, nothing is selected."""
    labels = _labels(options)
    index = None if value is None else list(labels).index(value)
    st.selectbox(
        label, list(labels), index, labels.__getitem__, **bind(name, value, labels, **more)
    )


def segments(label: str, name: str, options: Options[T], default: T, **more: Any) -> T:
    value, labels = _one_of(name, options, default), _labels(options)
    bound = bind(name, value, labels, **more)
    st.segmented_control(
        label, list(labels), default=value, format_func=labels.__getitem__, required=True, **bound
    )
    return value


def several(
    label: str, name: str, labels: Mapping[str, str], value: list[str], **more: Any
) -> None:
    st.multiselect(
        label, list(labels), value, labels.__getitem__, **bind(name, value, labels, **more)
    )


def steps(label: str, name: str, options: Sequence[T], default: T, **more: Any) -> T:
    value = _one_of(name, options, default)
    st.select_slider(label, options, value, **bind(name, value, _labels(options), **more))
    return value


def slider(
    label: str, name: str, span: tuple[Number, Number, Number], default: Number, **more: Any
) -> Number:
    """`span` is the lowest value, the highest and the step."""
    value = within(name, span, default)
    st.slider(label, span[0], span[1], value, span[2], **bind(name, value, **more))
    return value


def number(
    label: str, name: str, span: tuple[Number, Number, Number], default: Number, **more: Any
) -> Number:
    value = within(name, span, default)
    st.number_input(label, span[0], span[1], value, span[2], **bind(name, value, **more))
    return value


def toggle(label: str, name: str, default: bool = False, **more: Any) -> bool:
    value = _one_of(name, (True, False), default)
    st.toggle(label, value, **bind(name, value, **more))
    return value


def shuffles(label: str) -> int:
    """A button, and how often it has been pressed."""
    count = address.get_int("shuffle", 0, 10**6, 0)
    again = partial(address.put, shuffle=count + 1)
    st.button(label, repeatable("shuffle"), icon=":material/shuffle:", on_click=again)
    return count


def repeatable(key: str) -> str:
    """The key of a button that counts every quick click. For all others, presses.js counts one."""
    return f"{key}-repeatable"


def bind(
    name: str,
    value: object,
    labels: Mapping[Any, str] | None = None,
    write: Callable[[Any], None] | None = None,
    **more: Any,
) -> dict[str, Any]:
    """The arguments that tie a widget to the choice `name`. `write` replaces the plain writing."""
    state = st.session_state
    key = f"{state['page']}-{name}"
    # A browser names an option by its label. That changes when a run is renamed or gets its first
    # best checkpoint, so the browser is told the new one, and the old one is still understood.
    seen: dict[str, object] = state.setdefault(f"labels-{key}", {})
    shown = [(labels or {}).get(part) for part in (value if isinstance(value, list) else [value])]
    if key not in state or state[key] != value or state.get(f"shown-{key}") != shown:
        state[key], state[f"shown-{key}"] = value, shown
    seen |= {text: option for option, text in (labels or {}).items()}

    def understood(given: Any) -> Any:
        return given if labels is None or given in labels else seen.get(given)

    def changed() -> None:
        if only_came_along():  # a live chart's refresh, from a browser that is behind
            state[key] = value
            return
        given = state[key]
        is_several = isinstance(given, list)
        new = [*filter(None, map(understood, given))] if is_several else understood(given)
        if new is not None:
            write(new) if write else address.put(**{name: new})

    return {"key": key, "on_change": changed} | more


def _labels(options: Options[T]) -> Mapping[T, str]:
    return options if isinstance(options, Mapping) else {option: str(option) for option in options}


def _one_of(name: str, options: Iterable[T], default: T) -> T:
    asked = address.get(name)
    return next((option for option in options if address.as_text(option) == asked), default)


def within(name: str, span: tuple[Number, Number, Number], default: Number) -> Number:
    """What `slider` or `number` would hold, without showing it."""
    with suppress(ValueError):
        if span[0] <= (value := type(default)(address.get(name) or "")) <= span[1]:
            return value
    return default
