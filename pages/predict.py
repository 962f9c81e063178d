import streamlit as st

from mlp_core.ui.inputs import ink
from mlp_core.ui.inputs.current import choose_source, read_input, received
from mlp_core.ui.kit import address, library
from mlp_core.ui.kit.choosers import choose_models
from mlp_core.ui.kit.cifar_offer import offer_download
from mlp_core.ui.kit.datasets import choose_dataset
from mlp_core.ui.kit.errors import Untrained, explained
from mlp_core.ui.kit.layout import narrow_and_wide, toolbar
from mlp_core.ui.kit.markup import tag
from mlp_core.ui.predict.cards import cards, warm_up
from mlp_core.ui.predict.correction import offer_correction
from mlp_core.ui.shell import open_page

open_page("Predict", "Draw or pick an input, and small neural networks answer side by side.")

with toolbar():
    dataset = choose_dataset()
    shipped, own = library.shipped(dataset), library.own(dataset, address.get_list("also") or ())
    at_first = [] if shipped else library.newest(own, 4)
    choices = choose_models("Add your own runs", "also", own, at_first, limit=8) + shipped
    st.page_link("pages/lessons.py", label="New to this? Take the course", icon=":material/school:")
if not choices:
    raise Untrained(
        "Choose a run above, or train one." if own else f"{dataset.title} has no model yet."
    )

left, right = narrow_and_wide()
with left:
    source, place = choose_source(dataset)
    if source is ink.DRAW:
        offer_correction(dataset)
    pixels = st.container()
    if source in (ink.DRAW, ink.UPLOAD):
        ink.centring_switch(dataset)


@st.fragment  # a stroke reruns only this, and every element in it costs time
@explained()
def answer() -> None:
    chosen = read_input(dataset, source)
    invitation = f"{source.invitation(dataset)}. The answers appear here."
    right.html(cards(dataset, choices, chosen, invitation))
    pixels.html(received(chosen, dataset) if chosen else tag("span"))


with place:
    answer()
offer_download(dataset, "The gallery shows the twenty samples that come with the app.")
warm_up()
