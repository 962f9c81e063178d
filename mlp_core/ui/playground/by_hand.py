"""One step of gradient descent, in numbers."""

from typing import Any, TypeVar

import streamlit as st

from mlp_core.analysis.worked_step import (
    LARGEST,
    POINTS,
    Parameter,
    WorkedStep,
    round_points,
    round_weights,
    small_network,
)
from mlp_core.data.description import Split
from mlp_core.data.sources.clouds import CLASS_NAMES, SHAPES, parse_cloud
from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.architecture import parse_widths
from mlp_core.ui.playground import by_hand_state as state
from mlp_core.ui.playground.by_hand_diagram import diagram, points_map
from mlp_core.ui.playground.by_hand_lines import FUNCTIONS, number
from mlp_core.ui.playground.by_hand_state import Stage, Taken, Unit
from mlp_core.ui.playground.by_hand_working import working
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.components import clickable, stylesheet
from mlp_core.ui.widgets.markup import Html, tag, warn

T = TypeVar("T")
FIRST_WEIGHT = Parameter(layer=1, unit=0, source=0)
AFRESH = {"hand_steps": None, "hand_stage": None, "hand_pick": None}


def one_step() -> None:
    stylesheet("by_hand")
    with st.container(
        horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"
    ):
        buttons = st.container(horizontal=True, gap="xsmall", width="content", key="hand-buttons")
        with st.container(horizontal=True, gap="xsmall", width="content"):
            step, points, steps = _chosen_step()
    presses = address.get_int("hand_stage", 0, 2 * step.last + 1, 0)
    stage, picked = Stage(presses, step.last), state.parse_pick(step, address.get("hand_pick"))
    with buttons:
        _buttons(step, stage, picked, steps)
    if step.has_blown_up:
        return warn(
            f"The numbers have blown up past {LARGEST}: each step overshot further than the last. "
            "Press Reset, and try a lower rate."
        )
    picked = picked or (FIRST_WEIGHT if stage.updated else None)
    panels = (
        _points(step, stage, points, steps),
        tag("div.network", tag("div.lab-scroll", diagram(step, stage, picked)), _key(stage)),
        tag("div.working", working(step, stage, picked), aria_live="polite"),
    )
    clickable(tag("div.lab-hand", *panels, data_stage=presses), "hand", _clicked)
    return None


def _chosen_step() -> tuple[WorkedStep, Split, list[Taken]]:
    """The step on the screen, the points, and every step up to and including this one."""

    def choose(label: str, name: str, options: controls.Options[T], default: T, width: int) -> T:
        def write(value: T) -> None:
            address.put(**AFRESH, **{name: value})

        return controls.select(label, name, options, default, write=write, width=width)

    titles = {name: ACTIVATIONS[name].title for name in FUNCTIONS}
    shape = choose("Points", "hand_shape", list(SHAPES), "moons", 108)
    hidden = parse_widths(choose("Hidden units", "hand_layers", state.LAYERS, "2", 120))
    network = small_network(hidden, choose("Activation", "hand_activation", titles, "tanh", 114))
    start = choose("First weights", "hand_start", state.STARTS, "1", 124)
    rates = {rate: f"{rate:g}" for rate in state.RATES}
    rate = controls.select("Rate", "hand_rate", rates, 0.5, width=90)

    points = round_points(parse_cloud({"shape": shape}))
    weights = round_weights(network, None if start == "zero" else int(start))
    now = address.get_int("hand_point", 0, POINTS - 1, 0), rate
    steps = [*state.parse_steps(address.get("hand_steps") or ""), now]
    return state.after(network, weights, points, steps), points, steps


def _buttons(
    step: WorkedStep, stage: Stage, picked: Parameter | Unit | None, steps: list[Taken]
) -> None:
    """Backward and Update first do whatever is left before them."""
    presses, last = stage.presses, step.last
    is_weight = isinstance(picked, Parameter)
    is_waiting = picked is not None and is_weight and not stage.has_delta(picked.layer)
    onward = {} if is_waiting else {"hand_pick": None}  # or it would hide the next layer's working
    kept = {} if is_weight else {"hand_pick": None}
    following = {"hand_steps": state.steps_text(steps), "hand_point": (steps[-1][0] + 1) % POINTS}
    moves: list[tuple[str, bool, dict[str, Any]]] = [
        ("Forward", presses < last, onward | {"hand_stage": presses + 1}),
        ("Backward", presses < 2 * last, onward | {"hand_stage": max(presses, last) + 1}),
        ("Update", not stage.updated, kept | {"hand_stage": 2 * last + 1}),
        (
            "Next step",
            stage.updated and len(steps) < state.MOST_STEPS,
            kept | following | {"hand_stage": None},
        ),
        ("Reset", presses > 0 or len(steps) > 1, AFRESH | {"hand_point": None}),
    ]
    possible = [
        label for label, can, _ in moves if can and (label == "Reset" or not step.has_blown_up)
    ]
    for label, _, choices in moves:
        st.button(
            label,
            controls.repeatable(f"hand-{label}"),
            type="primary" if label in possible[:1] else "secondary",
            disabled=label not in possible,
            on_click=address.put,
            kwargs=choices,
        )


def _clicked(pick: str) -> None:
    kind, _, place = pick.partition("-")
    if kind == "point":
        address.put(hand_point=place)
    else:
        address.put(hand_pick=None if pick == address.get("hand_pick") else pick)


def _points(step: WorkedStep, stage: Stage, points: Split, steps: list[Taken]) -> Html:
    def losses(which: Split | None) -> str:
        after = f" → {number(step.loss(step.updated, which))}" * stage.updated
        return number(step.loss(points=which)) + after

    x, y = map(number, step.point)
    limit = ", the last" * (len(steps) == state.MOST_STEPS)
    figures = {
        f"Step {len(steps)}{limit}": f"({x}, {y}), {CLASS_NAMES[step.label]}",
        "Its loss L": losses(None) if stage.has_output(step.last) else "?",
        f"Mean loss of all {POINTS}": losses(points),
    }
    rows = (tag("p", tag("span.lab-muted", name), tag("b", text)) for name, text in figures.items())
    hint = tag("p.lab-muted", "Click a point to use it. The ground shows the network's answers.")
    picture = points_map(step, stage, points, steps[-1][0])
    return tag("div.points", picture, tag("div", *rows, hint))


def _key(stage: Stage) -> Html:
    entries = [tag("span.weight", "weight or bias")]
    if stage.updated:
        entries.append(tag("span.moved", "after the update"))
    elif stage.has_delta(stage.layers):
        entries.append(tag("span.gradient", "its gradient"))
    return tag("p.key", *entries, "Click a weight or a unit.")
