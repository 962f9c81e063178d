"""The Train page's left column: Start, what it will cost, and one run's or a search's settings."""

import streamlit as st

from mlp_core import api
from mlp_core.data.datasets import is_available
from mlp_core.errors import LabError
from mlp_core.experiments.search.plan import Plan, begin, grid
from mlp_core.numbers import counted, roughly
from mlp_core.runs import limits, queue
from mlp_core.runs.run import LOCAL
from mlp_core.runs.supervisor import ensure_workers
from mlp_core.training.estimate import Estimate, estimate
from mlp_core.training.presets import Preset
from mlp_core.training.recipe import Recipe
from mlp_core.ui.kit.live import wait_for_news
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.train.diagram import network_diagram
from mlp_core.ui.train.search_form import read_plan, show_search_form, varied
from mlp_core.ui.train.settings import mistyped, run_name, show_settings
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.components import stylesheet
from mlp_core.ui.widgets.errors import attempt
from mlp_core.ui.widgets.markup import tag, warn


def is_searching() -> bool:
    return address.get("search") == "true"


def show_start(recipe: Recipe, preset: Preset) -> None:
    plan = read_plan(recipe) if is_searching() else None
    problems = [str(plan)] if isinstance(plan, LabError) else [] if plan else recipe.problems()
    problems += mistyped(recipe.dataset)
    stylesheet("train")
    with st.container(key="starting", gap="xsmall"):
        pressed = st.button(
            "Start",
            key="start",
            type="primary",
            icon=":material/play_arrow:",
            width="stretch",
            disabled=bool(problems) or not is_available(recipe.dataset),
        )
        for problem in problems:
            warn(problem)
        if not problems:
            _show_cost(plan if isinstance(plan, Plan) else recipe)
    if pressed and not problems:
        attempt("start", *((_start_search, plan) if plan else (_start, recipe, preset)))
    controls.toggle("Search over settings", "search")
    with st.container():
        if plan:
            show_search_form(recipe)
        else:
            st.html(network_diagram(recipe.architecture))
    show_settings(recipe, varied() if plan else ())
    if workspace().owner != LOCAL:
        st.caption(
            f"Your runs are private to this browser. You can keep {limits.STORED_LIMIT} "
            f"({limits.DISK_LIMIT_MB} MB) and have {limits.ACTIVE_LIMIT} going at a time, each for "
            f"up to {limits.TIME_LIMIT_SECONDS} s of training. A search counts as one, and may "
            f"have {limits.SEARCH_LIMIT} runs and {limits.SEARCH_TIME_LIMIT_SECONDS} s."
        )


def ready_workers() -> None:
    """A worker takes seconds to start, and a search or a class will want them all at once."""
    if is_searching() or workspace().owner != LOCAL:
        ensure_workers(queue.worker_count())


def _start(recipe: Recipe, preset: Preset) -> None:
    run = api.start(workspace(), recipe, run_name(recipe, preset))
    address.put(run=run.id)
    wait_for_news(run.id, step=0)


def _start_search(plan: Plan) -> None:
    address.put(group=begin(workspace(), plan)[0].entry, sort=None)


def _show_cost(work: Plan | Recipe) -> None:
    if isinstance(work, Plan):
        count, cost = len(work.runs()), work.estimate()
        left_out = len(list(grid(work.varied))) - count // (work.seeds * work.folds)
        words = f"{counted(count, 'run')}: {_about(cost)}."
        words += " The set is small, so each seed trains on five folds." * (work.folds > 1)
        words += f" Impossible combinations, left out: {left_out}." * bool(left_out)
        too_long = cost.seconds * queue.worker_count() > limits.SEARCH_TIME_LIMIT_SECONDS
    else:
        words = f"Takes {_about(cost := estimate(work))}."
        words += " Before that, new photos get their features." * (work.inputs == "features")
        too_long = cost.seconds > limits.TIME_LIMIT_SECONDS
    words += " It may not end within this server's limit." * (
        too_long and workspace().owner != LOCAL
    )
    hint = "Estimated for this machine's CPU, when nothing else trains."
    st.html(tag("p.lab-text.lab-muted.lab-cost", words, title=hint))


def _about(cost: Estimate) -> str:
    return f"about {roughly(cost.seconds)} and {round(cost.megabytes, -1):,.0f} MB of memory"
