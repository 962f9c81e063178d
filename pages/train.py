import streamlit as st

from mlp_core.data.datasets import can_be_downloaded, is_available, load_split
from mlp_core.ui.kit.datasets import choose_dataset
from mlp_core.ui.kit.downloads import offer_download, offer_extractor
from mlp_core.ui.shell import open_page
from mlp_core.ui.train.run_view import show_open_run
from mlp_core.ui.train.search_view import show_open_search
from mlp_core.ui.train.settings import choose_starting_point
from mlp_core.ui.train.starting import is_searching, ready_workers, show_start
from mlp_core.ui.widgets.components import preload_charts
from mlp_core.ui.widgets.errors import explained, show_refusal
from mlp_core.ui.widgets.layout import narrow_and_wide
from mlp_core.ui.widgets.markup import warn

open_page("Train", "Press Start and watch a network learn. It goes on if you leave the page.")

left, right = narrow_and_wide()
with left:
    recipe, preset = choose_starting_point(choose_dataset(keep=("model", "preset", "search")))
    show_start(recipe, preset)

with right, st.container(key="watch"), explained():
    with st.container():
        offer_download(recipe.dataset, "Training needs all of it.")
        offer_extractor(recipe.dataset)
        if not (is_available(recipe.dataset.on_pixels) or can_be_downloaded(recipe.dataset)):
            warn(f"Only models of {recipe.dataset.title} are here, and no examples to train on.")
    show_refusal("start")
    show_open_search() if is_searching() else show_open_run(recipe.dataset)

preload_charts()
ready_workers()
if is_available(recipe.dataset):
    with st.spinner("Reading the images"):
        load_split(recipe.dataset.on_pixels, "validation")  # now, so that Start need not wait
