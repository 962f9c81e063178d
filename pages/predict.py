import streamlit as st

from mlp_core.ui.inputs.current import centring_switch, choose_source, read_input, received
from mlp_core.ui.kit import address, library
from mlp_core.ui.kit.choosers import choose_dataset, choose_models
from mlp_core.ui.kit.cifar_offer import offer_download
from mlp_core.ui.kit.errors import explained
from mlp_core.ui.kit.layout import narrow_and_wide, toolbar
from mlp_core.ui.kit.markup import tag
from mlp_core.ui.predict.cards import cards, warm_up
from mlp_core.ui.shell import open_page

open_page(
    "Predict", "Draw a digit or pick a picture, and small neural networks answer side by side."
)

with toolbar():
    dataset = choose_dataset()
    own = library.own(dataset, address.get_list("also") or ())
    choices = choose_models("Add your own runs", "also", own, [], limit=8) + library.shipped(
        dataset
    )

left, right = narrow_and_wide()
with left:
    source, place = choose_source(dataset)
    pixels = st.container()
    centring_switch(dataset)
action = (
    "Draw a digit from 0 to 9, any size and anywhere" if source == "Draw" else "Upload a picture"
)


@st.fragment  # a stroke reruns only this, and every element in it costs time
@explained()
def answer() -> None:
    chosen = read_input(dataset, "predict")
    right.html(cards(choices, chosen, f"{action}. The answers appear here."))
    pixels.html(received(chosen, dataset) if chosen else tag("span"))


with place:
    answer()
offer_download(dataset, "The gallery shows the twenty samples that come with the app.")
warm_up()
