import streamlit as st

from mlp_core.data.catalog import DatasetName
from mlp_core.ui import library
from mlp_core.ui.cards import show_cards
from mlp_core.ui.cifar_offer import offer_download
from mlp_core.ui.errors import explained
from mlp_core.ui.inputs import centring_switch, choose_input, received
from mlp_core.ui.layout import narrow_and_wide, toolbar
from mlp_core.ui.shell import open_page

open_page(
    "Predict", "Draw a digit or pick a picture, and small neural networks answer side by side."
)


@st.fragment  # a stroke reruns only this
@explained()
def answer(dataset: DatasetName, choices: list[library.Choice]) -> None:
    left, right = narrow_and_wide()
    with left:
        chosen = choose_input(dataset, "predict")
        with st.container():
            if chosen:
                st.html(received(chosen, dataset))
        centring_switch(dataset)
    drawing = st.session_state[f"source-{dataset}"] == "Draw"
    action = "Draw a digit from 0 to 9, any size and anywhere" if drawing else "Upload a picture"
    with right:
        show_cards(choices, chosen, f"{action}. The answers appear here.")


with toolbar():
    dataset = library.choose_dataset()
    extra = []
    if own := library.own(dataset):
        extra = library.choose_models("Add your own runs", own, f"extra-{dataset}", [], limit=4)
answer(dataset, extra + library.shipped(dataset))
offer_download(dataset, "The gallery shows the twenty samples that come with the app.")
