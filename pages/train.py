import streamlit as st

from mlp_core.data.datasets import is_available, load_split
from mlp_core.runs import queue
from mlp_core.runs.run import LOCAL
from mlp_core.training.recipe import Recipe
from mlp_core.ui.cifar_offer import offer_download
from mlp_core.ui.components import preload_charts
from mlp_core.ui.diagram import network_diagram
from mlp_core.ui.errors import attempt, explained, show_refusal
from mlp_core.ui.layout import narrow_and_wide
from mlp_core.ui.live import follow, wait_for_news
from mlp_core.ui.markup import note, warn
from mlp_core.ui.run_view import show_run
from mlp_core.ui.settings import choose_recipe, choose_starting_point
from mlp_core.ui.shell import open_page
from mlp_core.ui.visitor import workspace

open_page("Train", "Press Start and watch a network learn. It goes on if you leave the page.")


def start(name: str, recipe: Recipe) -> None:
    st.session_state["watched"] = workspace().start([(name, recipe)])[0].id
    wait_for_news(st.session_state["watched"], step=0)


left, right = narrow_and_wide()
with left:
    choose_starting_point()
    above_settings = st.container()
    name, recipe = choose_recipe()
    with above_settings:
        possible = not recipe.problems() and is_available(recipe.dataset)
        if st.button(
            "Start",
            key="start",
            type="primary",
            icon=":material/play_arrow:",
            width="stretch",
            disabled=not possible,
        ):
            attempt(start, name, recipe)
        for problem in recipe.problems():
            warn(problem)
        st.html(network_diagram(recipe))
    if workspace().owner != LOCAL:
        st.caption(
            f"Your runs are private to this browser. You can keep {queue.STORED_LIMIT} "
            f"({queue.DISK_LIMIT_MB} MB) and have {queue.ACTIVE_LIMIT} going at a time, each for "
            f"up to {queue.TIME_LIMIT_SECONDS} s of training."
        )

with right, st.container(key="watch"), explained():
    with st.container():
        offer_download(recipe.dataset, "Training needs all of it.")
    show_refusal()
    trained = [run.id for run in workspace().runs() if run.recipe]
    if trained:
        watched = st.session_state.get("watched")
        follow([watched if watched in trained else trained[0]], lambda runs: show_run(runs[0]))
    else:
        note(
            "No run yet. Training shows the network a batch of images, measures how wrong its "
            "answers are (the loss), and nudges every weight to make the loss smaller. That is one "
            "step; a pass through all the images is an epoch. Press Start, and its curves "
            "grow here."
        )

preload_charts()
if is_available(recipe.dataset):
    with st.spinner("Reading the images"):
        load_split(recipe.dataset, "validation")  # now, so that Start need not wait for it
