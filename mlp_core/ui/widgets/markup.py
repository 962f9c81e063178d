"""HTML in which text is always escaped. Anything that a user wrote reaches the page this way."""

import re
from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from mlp_core.plots.base import Style


class Html(str):
    """Markup that `tag` made, and therefore leaves alone."""


def tag(name: str, *children: object, **attributes: object) -> Html:
    """tag("b.big", "1 < 2", data_x=3) gives <b class="big" data-x="3">1 &lt; 2</b>."""
    name, *classes = name.split(".")
    written = f' class="{escape(" ".join(classes))}"' if classes else ""
    for key, value in attributes.items():
        if value is not None:
            written += f' {key.replace("_", "-")}="{escape(str(value))}"'
    inner = "".join([c if isinstance(c, Html) else escape(str(c)) for c in children])
    return Html(
        f"<{name}{written}>" + ("" if name in ("img", "br", "input") else f"{inner}</{name}>")
    )


def named(style: Style) -> Html:
    """A model's name behind a dot of its colour."""
    return tag("span", tag("i.lab-swatch", style=f"--colour:{style.colour}"), style.name)


def heading(title: str, look_for: str, style: str | None = None) -> Html:
    return tag("div.lab-chart-head", tag("b", title), tag("span.lab-muted", look_for), style=style)


def text(*children: object, muted: bool = False) -> None:
    st.html(tag("p.lab-text.lab-muted" if muted else "p.lab-text", *children))


def note(*children: object) -> None:
    st.html(tag("div.lab-note", *children, role="status"))


def warn(*children: object) -> None:
    st.html(tag("div.lab-note.warn", *children, role="alert"))


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """On a phone, each row of a wide table becomes a block, with the headings inside it."""
    head = tag("tr", *(tag("th", cell) for cell in header))
    body = (
        tag("tr", *(tag("td", cell, data_heading=h) for h, cell in zip(header, row, strict=True)))
        for row in rows
    )
    kind = "table.lab-table.wide" if len(header) > 4 else "table.lab-table"
    st.html(tag("div.lab-scroll", tag(kind, head, *body), tabindex=0))


def tiles(figures: dict[str, str]) -> Html:
    boxes = (tag("div", tag("span.lab-muted", k), tag("b", v)) for k, v in figures.items())
    return tag("div.lab-tiles", *boxes)


def literal(words: str) -> str:
    """For a widget's label, which Streamlit reads as Markdown. The joiner stops links and emoji."""
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"\u2060\\{mark[0]}", words)
