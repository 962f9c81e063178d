import streamlit as st

from mlp_core.data.datasets import can_be_downloaded, is_available, load_split
from mlp_core.runs import queue
from mlp_core.runs.run import LOCAL
from mlp_core.training.recipe import Recipe
from mlp_core.ui.kit import address
from mlp_core.ui.kit.cifar_offer import offer_download
from mlp_core.ui.kit.components import preload_charts
from mlp_core.ui.kit.datasets import choose_dataset
from mlp_core.ui.kit.errors import attempt, explained, show_refusal
from mlp_core.ui.kit.layout import narrow_and_wide
from mlp_core.ui.kit.live import wait_for_news
from mlp_core.ui.kit.markup import warn
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.shell import open_page
from mlp_core.ui.train.diagram import network_diagram
from mlp_core.ui.train.run_view import show_open_run
from mlp_core.ui.train.settings import choose_starting_point, run_name, show_settings

open_page("Train", "Press Start and watch a network learn. It goes on if you leave the page.")


def start(name: str, recipe: Recipe) -> None:
    (run,) = workspace().start([(name, recipe)])
    address.put(run=run.id)
    wait_for_news(run.id, step=0)


left, right = narrow_and_wide()
with left:
    recipe, preset = choose_starting_point(choose_dataset(keep=("model", "preset")))
    if st.button(
        "Start",
        key="start",
        type="primary",
        icon=":material/play_arrow:",
        width="stretch",
        disabled=bool(recipe.problems()) or not is_available(recipe.dataset),
    ):
        attempt("start", start, run_name(recipe, preset), recipe)
    with st.container():
        for problem in recipe.problems():
            warn(problem)
        st.html(network_diagram(recipe.architecture))
    show_settings(recipe)
    if workspace().owner != LOCAL:
        st.caption(
            f"Your runs are private to this browser. You can keep {queue.STORED_LIMIT} "
            f"({queue.DISK_LIMIT_MB} MB) and have {queue.ACTIVE_LIMIT} going at a time, each for "
            f"up to {queue.TIME_LIMIT_SECONDS} s of training."
        )

with right, st.container(key="watch"), explained():
    with st.container():
        offer_download(recipe.dataset, "Training needs all of it.")
        if not (is_available(recipe.dataset) or can_be_downloaded(recipe.dataset)):
            warn(f"Only models of {recipe.dataset.title} are here, and no examples to train on.")
    show_refusal("start")
    show_open_run()

preload_charts()
if is_available(recipe.dataset):
    with st.spinner("Reading the images"):
        load_split(recipe.dataset, "validation")  # now, so that Start need not wait for it
