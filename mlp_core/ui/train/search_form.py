"""What a search is to vary: a list of values for each chosen setting, and a number of seeds."""

import re
from functools import partial

import streamlit as st

from mlp_core.errors import LabError
from mlp_core.experiments.search.plan import FIXED, MAX_SEEDS, Plan, make_plan, split_list
from mlp_core.setting import as_text
from mlp_core.training.recipe import Recipe
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.train.links import OFFERED, link_to
from mlp_core.ui.widgets import address, controls

LABELS = {name: setting.label for name, setting in OFFERED.items() if name not in FIXED}
AT_FIRST, SEEDS = ["learning_rate"], 3
MOST_VARIED = 6


def varied() -> list[str]:
    asked = address.get_list("vary")
    return [name for name in (AT_FIRST if asked is None else asked) if name in LABELS][:MOST_VARIED]


def read_plan(basis: Recipe) -> Plan | LabError:
    """The search in the address, or why there is none."""
    lists = {name: split_list(_list_of(name, basis)) for name in varied()}
    try:
        return make_plan(basis, lists, _seeds(), workspace().owner)
    except LabError as error:
        return error


def show_search_form(basis: Recipe) -> None:
    labels = {n: label for n, label in LABELS.items() if basis.applies(n) or n in varied()}
    controls.several("Settings to vary", "vary", labels, varied(), max_selections=MOST_VARIED)
    for name in varied():
        text, hint = _list_of(name, basis), f"Each {OFFERED[name].allowed}, with commas between."
        bound = controls.bind(f"list.{name}", text, write=partial(_write_list, name), help=hint)
        st.text_input(f"{LABELS[name]}: values", text, **bound)
    hint = "Each combination is trained so often, from different initial weights."
    controls.number("Seeds", "seeds", (1, MAX_SEEDS, 1), SEEDS, help=hint)


def link_to_search(plan: Plan) -> dict[str, str]:
    lists = {f"list.{name}": as_text(values) for name, values in plan.varied.items()}
    search = {"search": "true", "vary": ",".join(plan.varied), "seeds": str(plan.seeds)}
    return {"dataset": plan.basis.dataset.name} | link_to(plan.basis) | search | lists


def with_decimal_points(text: str) -> str:
    """`0,03, 0,1` is two numbers, and `1,2,4` and `0,0.5` are lists as they stand."""
    return re.sub(r"(?<![\d.,])(\d+),(\d+)(?![\d.]|,\d)", r"\1.\2", text)


def _write_list(name: str, text: str) -> None:
    """The box then shows how a comma was read."""
    has_decimals = OFFERED[name].kind is float
    address.put(**{f"list.{name}": with_decimal_points(text) if has_decimals else text})


def _seeds() -> int:
    return address.get_int("seeds", 1, MAX_SEEDS, SEEDS)


def _list_of(name: str, basis: Recipe) -> str:
    """At first, the present value and its neighbours."""
    if (given := address.get(f"list.{name}")) is not None:
        return given
    setting, now = OFFERED[name], basis.settings[name]
    values: tuple[object, ...]
    if setting.span is None:
        values = setting.options or ((False, True) if isinstance(now, bool) else (now or "8-4",))
    else:
        low, high, step = setting.span
        factor = 3 if name == "learning_rate" else 2
        near = (now / factor, now, now * factor) if now else (0, step, 3 * step)
        rounded = (round(v) if isinstance(step, int) else float(f"{v:.2g}") for v in near)
        highest = basis.dataset.train_size if name == "train_size" else high
        values = tuple(dict.fromkeys(min(max(value, low), highest) for value in rounded))
    return ", ".join(map(as_text, values))
