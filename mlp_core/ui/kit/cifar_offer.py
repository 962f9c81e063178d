"""The offer to download CIFAR-10, wherever the twenty samples fall short."""

import streamlit as st

from mlp_core.data.datasets import can_be_downloaded, is_available
from mlp_core.data.description import Dataset
from mlp_core.data.sources import cifar
from mlp_core.data.sources.background import BackgroundDownload
from mlp_core.ui.widgets.markup import literal, warn

REFRESH_SECONDS = 0.5

_download = BackgroundDownload()


def offer_download(dataset: Dataset, meanwhile: str) -> None:
    state = _download.state
    if not can_be_downloaded(dataset) or is_available(dataset):
        return
    with st.container(border=True, key="cifar-offer"):
        if state.doing:
            st.caption(f"CIFAR-10 is on its way, and you can go on using the app. {meanwhile}")
            _show_progress()
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Full CIFAR-10 is not on this computer. {meanwhile}", width="stretch")
            st.button(
                "Download CIFAR-10 (144 MB)", icon=":material/download:", on_click=_download.start
            )
        if damage := cifar.damage():
            warn(f"{damage} A download mends this.")
        if state.error:
            warn(state.error)


@st.fragment(run_every=REFRESH_SECONDS)
def _show_progress() -> None:
    state = _download.state
    if not state.doing:
        st.rerun()  # the whole page, which now has all the images or an error to show
    st.progress(state.share, literal(state.doing))
