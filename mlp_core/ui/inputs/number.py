"""A number of several digits: a box round each, and a click chooses the one to look at."""

import streamlit as st

from mlp_core.data.kinds.ink.symbols import Symbol
from mlp_core.ui.inputs import Input, Number
from mlp_core.ui.widgets.markup import Html, tag
from mlp_core.ui.widgets.pictures import picture


def one_of(
    symbols: list[Symbol], asked: str | None, source_id: object, origin: str, default: int = 0
) -> Input:
    """The symbol asked for. A choice holds until `source_id` changes, as with the next stroke."""
    no_number = symbols[0].no_number
    if len(symbols) == 1 and not symbols[0].signs:
        return Input(symbols[0].image, None, origin, no_number=no_number)
    picks = [f"{source_id}:{place}" for place in range(len(symbols))]
    place = picks.index(asked) if asked in picks else default
    which = f"digit {place + 1} of {len(symbols)}" if len(symbols) > 1 else "the digit"
    number = Number(symbols, picks, place, asked in picks)
    return Input(symbols[place].image, None, f"{which} in {origin}", number, no_number=no_number)


def choose_symbol(pick: str) -> None:
    st.session_state["symbol"] = pick


def chosen_symbol() -> str | None:
    pick: str | None = st.session_state.get("symbol")
    return pick


def digit_buttons(number: Number, chosen_face: Html) -> Html:
    """Each digit as the models receive it."""
    faces = [picture(symbol.image, "") for symbol in number.symbols]
    faces[number.place] = chosen_face
    buttons = (_button(number, place, face) for place, face in enumerate(faces))
    return tag("div.lab-digits" + ".picked" * number.is_picked, *buttons, data_arrows="")


def boxes(number: Number) -> Html:
    buttons = (
        _button(number, place, style=f"inset:{top:.1%} {1 - right:.1%} {1 - bottom:.1%} {left:.1%}")
        for place, (left, top, right, bottom) in enumerate(s.box for s in number.symbols)
    )
    return tag("div.lab-boxes", number.ground, *buttons)


def _button(number: Number, place: int, *children: Html, style: str | None = None) -> Html:
    return tag(
        "button",
        *children,
        style=style,
        data_pick=number.picks[place],
        aria_label=f"Digit {place + 1} of {len(number.symbols)}",
        aria_pressed=str(place == number.place).lower(),
    )
