from functools import partial

import streamlit as st

from mlp_core.ui.inputs import ink
from mlp_core.ui.inputs.current import follow_input, offer_source
from mlp_core.ui.inputs.number import choose_symbol
from mlp_core.ui.inputs.relay import slot
from mlp_core.ui.kit import library
from mlp_core.ui.kit.choosers import choose_models
from mlp_core.ui.kit.datasets import choose_dataset
from mlp_core.ui.kit.downloads import offer_download, offer_extractor
from mlp_core.ui.predict.answers import answers, warm_up
from mlp_core.ui.predict.cards import explain_cards
from mlp_core.ui.predict.correction import offer_correction
from mlp_core.ui.predict.whole_table import offer_answered_table
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.components import stylesheet
from mlp_core.ui.widgets.errors import Untrained
from mlp_core.ui.widgets.layout import narrow_and_wide, toolbar

open_page("Predict", "Draw or pick an input, and small neural networks answer side by side.")

stylesheet("cards")

with toolbar():
    dataset = choose_dataset()
    shipped, own = library.shipped(dataset), library.own(dataset, address.get_list("also") or ())
    at_first = [] if shipped else library.newest(own, 4)
    choices = choose_models("Add your own runs", "also", own, at_first, limit=8) + shipped
    if not own:
        invitation = "New to this? Take the course"
        st.page_link("pages/lessons.py", label=invitation, icon=":material/school:")
if not choices:
    raise Untrained(
        "Choose a run above, or train one." if own else f"{dataset.title} has no model yet."
    )

offer_extractor(*(choice.dataset for choice in choices if choice.dataset.kind == "features"))
left, right = narrow_and_wide()
with right, st.container(key="answers", gap="xsmall"):
    slot("answers", choose_symbol)
    explain_cards(dataset, choices)
with left, st.container(gap="xsmall"):
    offer = offer_source(dataset)
    if offer.source is ink.DRAW:
        offer_correction(dataset)
    if offer.source in (ink.DRAW, ink.UPLOAD, ink.CAMERA):
        ink.centring_switch(dataset)
invitation = f"{offer.source.invitation(dataset)}. The answers appear here."
view = partial(answers, dataset, choices, invitation)
follow_input(dataset, offer, view, partial(offer_answered_table, dataset, choices, offer.source))
offer_download(dataset, "The gallery shows the twenty samples that come with the app.")
warm_up()
