"""A line chart and a heat map as SVG, which browsers and word processors open without Plotly."""

import math
from collections.abc import Callable, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 720, 80, 700, 44, 340  # the picture, and a line chart's frame
LINE, CELL = 20, 44  # heights: of a line of the legend, and of a row of a heat map
MAP_LEFT, NARROWEST_CELL = 150, 76
LONGEST_NAME = 90
TICKS = 6
LOG_BEYOND = 20  # times, between the least value and the greatest
INK, GRID, PALE, DEEP = "#1d2030", "#dcdee8", (238, 244, 252), (24, 88, 170)

Scale = Callable[[float], float]  # from a value to its place in the picture


class Line(NamedTuple):
    name: str
    colour: str
    x: np.ndarray
    y: np.ndarray  # with NaN for a gap
    spread: np.ndarray | None = None  # a band reaches so far above and below
    dashed: bool = False


class Cell(NamedTuple):
    words: tuple[str, str]  # a large line and a small one
    shade: float | None = None  # from 0 to 1
    framed: bool = False


class Panel(NamedTuple):
    title: str
    rows: list[list[Cell]]


def line_chart(
    title: str,
    lines: Sequence[Line],
    x_title: str,
    y_title: str,
    percent: bool,
    x_names: Sequence[str] = (),
) -> str:
    """With `x_names`, x counts them from 0."""
    y_values = np.concatenate([edge for line in lines for edge in _edges(line)])
    y_ticks, y_at = _axis(y_values[np.isfinite(y_values)], BOTTOM, TOP, may_be_log=not percent)
    if x_names:
        x_ticks, x_at = (
            list(map(float, range(len(x_names)))),
            _scale(-0.5, len(x_names) - 0.5, LEFT, RIGHT),
        )
    else:
        x_ticks, x_at = _axis(np.concatenate([[0], *(line.x for line in lines)]), LEFT, RIGHT)
    parts = [_text(LEFT, 24, title, "start", font_weight="bold")]
    for y in y_ticks:
        parts.append(_tag("path", d=f"M{LEFT} {y_at(y):.1f}H{RIGHT}", stroke=GRID))
        parts.append(_text(LEFT - 8, y_at(y) + 4, f"{100 * y:g}%" if percent else f"{y:g}", "end"))
    for x, name in zip(x_ticks, x_names or [f"{x:g}" for x in x_ticks], strict=True):
        parts.append(_text(x_at(x), BOTTOM + 18, name))
    parts += [
        _text((LEFT + RIGHT) / 2, BOTTOM + 38, x_title),
        _upright((TOP + BOTTOM) / 2, y_title),
    ]
    for line in reversed(lines):  # the first lies on top
        parts += _drawn(line, x_at, y_at)
    for row, line in enumerate(lines):
        y = BOTTOM + 60 + LINE * row
        parts.append(_tag("path", d=f"M{LEFT} {y}h26", **_stroke(line)))
        parts.append(_text(LEFT + 34, y + 4, line.name, "start"))
    return _picture(parts, WIDTH, BOTTOM + 60 + LINE * len(lines))


def heat_map(
    title: str, panels: Sequence[Panel], x: tuple[str, list[str]], y: tuple[str, list[str]]
) -> str:
    """Panels one below the other. An axis is its title and its names."""
    (x_title, x_names), (y_title, y_names) = x, y
    across = max(NARROWEST_CELL, min(140, (RIGHT - MAP_LEFT) // len(x_names)))
    width, height = across * len(x_names), CELL * len(y_names)
    parts, top = [_text(16, 24, title, "start", font_weight="bold")], TOP + LINE
    for panel in panels:
        parts.append(_text(MAP_LEFT, top - 8, panel.title, "start"))
        parts.append(_upright(top + height / 2, y_title))
        for row, (name, cells) in enumerate(zip(y_names, panel.rows, strict=True)):
            parts.append(_text(MAP_LEFT - 8, top + CELL * (row + 0.5) + 4, name, "end"))
            for column, cell in enumerate(cells):
                parts += _cell(cell, MAP_LEFT + across * column, top + CELL * row, across)
        for column, name in enumerate(x_names):
            parts.append(_text(MAP_LEFT + across * (column + 0.5), top + height + 16, name))
        parts.append(_text(MAP_LEFT + width / 2, top + height + 36, x_title))
        top += height + 4 * LINE
    return _picture(parts, max(WIDTH, MAP_LEFT + width + LINE), top - LINE)


def _axis(
    values: np.ndarray, start: float, end: float, may_be_log: bool = False
) -> tuple[list[float], Scale]:
    """Round ticks that enclose the values."""
    low, high = float(values.min()), float(values.max())
    if may_be_log and 0 < low * LOG_BEYOND < high:
        first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
        at = _scale(first, last, start, end)
        powers = range(first, last + 1, math.ceil((last - first) / TICKS))
        return [10.0**power for power in powers], lambda value: at(math.log10(value))
    if high - low < (least := max(high, 0.01) / 1000):  # or the ticks would all read the same
        low, high = max(0, low - 10 * least), max(high, 10 * least)
    rough = (high - low) / TICKS
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(times * unit for times in (1, 2, 5, 10) if times * unit >= rough)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    ticks = [step * count for count in range(first, last + 1)]
    return ticks, _scale(ticks[0], ticks[-1], start, end)


def _scale(low: float, high: float, start: float, end: float) -> Scale:
    return lambda value: start + (value - low) / (high - low) * (end - start)


def _edges(line: Line) -> list[np.ndarray]:
    return [line.y] if line.spread is None else [line.y - line.spread, line.y + line.spread]


def _drawn(line: Line, x_at: Scale, y_at: Scale) -> list[str]:
    def points(rows: np.ndarray, y: np.ndarray) -> str:
        return " ".join(f"{x_at(line.x[row]):.1f},{y_at(y[row]):.1f}" for row in rows)

    parts, known = [], np.flatnonzero(np.isfinite(line.y))
    for rows in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):  # between the gaps
        if line.spread is not None:
            low, high = _edges(line)
            band = f"{points(rows, low)} {points(rows[::-1], high)}"
            parts.append(_tag("polygon", points=band, fill=line.colour, opacity=0.2))
        parts.append(_tag("polyline", points=points(rows, line.y), fill="none", **_stroke(line)))
    for row in known if len(known) <= 30 and not line.dashed else []:
        place = {"cx": f"{x_at(line.x[row]):.1f}", "cy": f"{y_at(line.y[row]):.1f}"}
        parts.append(_tag("circle", r=3, fill=line.colour, **place))
    return parts


def _stroke(line: Line) -> dict[str, object]:
    dashes = "6 4" if line.dashed else "none"
    return {"stroke": line.colour, "stroke_width": 2, "stroke_dasharray": dashes}


def _cell(cell: Cell, left: int, top: int, across: int) -> list[str]:
    shade, middle = cell.shade or 0, left + across / 2
    mixed = (round(pale + shade * (deep - pale)) for pale, deep in zip(PALE, DEEP, strict=True))
    fill = "white" if cell.shade is None else "#{:02x}{:02x}{:02x}".format(*mixed)
    frame = {"stroke": "#ee7d1a", "stroke_width": 3} if cell.framed else {"stroke": GRID}
    words = "white" if shade > 0.65 else INK
    return [
        _tag("rect", x=left + 2, y=top + 2, width=across - 4, height=CELL - 4, fill=fill, **frame),
        _text(middle, top + (20 if cell.words[1] else 26), cell.words[0], fill=words),
        _text(middle, top + 35, cell.words[1], fill=words, font_size=11),
    ]


def _upright(y: float, words: str) -> str:
    return _text(20, y, words, transform=f"rotate(-90 20 {y:g})")


def _text(x: float, y: float, words: str, anchor: str = "middle", **more: object) -> str:
    """A run's name is its owner's text, and XML has no way to write some characters."""
    words = "".join(filter(str.isprintable, words))
    if len(words) > LONGEST_NAME:
        words = f"{words[: LONGEST_NAME // 2]}…{words[-LONGEST_NAME // 2 :]}"
    return _tag("text", escape(words), x=f"{x:.1f}", y=f"{y:.1f}", text_anchor=anchor, **more)


def _tag(name: str, inner: object = "", /, **attributes: object) -> str:
    written = " ".join(f'{key.replace("_", "-")}="{value}"' for key, value in attributes.items())
    return f"<{name} {written}>{inner}</{name}>"


def _picture(parts: list[str], width: int, height: int) -> str:
    ground = _tag("rect", width=width, height=height, fill="white")
    return _tag(
        "svg",
        "\n".join(["", ground, *parts, ""]),
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_family="Arial, Helvetica, sans-serif",
        font_size=13,
        fill=INK,
    )
