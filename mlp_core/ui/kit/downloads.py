"""The offers to download CIFAR-10 and the extractor, wherever a page falls short without them."""

import streamlit as st

from mlp_core.data.datasets import can_be_downloaded, is_available
from mlp_core.data.description import Dataset
from mlp_core.data.extractor import weights
from mlp_core.data.sources import cifar
from mlp_core.data.sources.background import BackgroundDownload
from mlp_core.ui.widgets.markup import literal, warn

REFRESH_SECONDS = 0.5

_cifar, _extractor = BackgroundDownload("cifar"), BackgroundDownload("extractor")


def offer_download(dataset: Dataset, meanwhile: str) -> None:
    if can_be_downloaded(dataset) and (_is_awaited(_cifar) or not is_available(dataset)):
        with st.container(border=True, key="cifar-offer"):
            _offer(_cifar, "CIFAR-10", 144, "Full CIFAR-10 is not on this computer.", meanwhile)
            if not _cifar.state.doing and (damage := cifar.damage()):
                warn(f"{damage} A download mends this.")


def offer_extractor(*datasets: Dataset) -> None:
    """If any of them is of features, or would be best learned from features."""
    is_needed = any(dataset.kind == "features" for dataset in datasets)
    is_useful = is_needed or any(dataset.suits_features for dataset in datasets)
    if is_useful and (_is_awaited(_extractor) or not weights.is_here()):
        with st.container(border=True, key="extractor-offer"):
            lack = f"{weights.NAME}, a pretrained network, turns photos into features"
            lack += ". It is not on this computer." if is_needed else ": twenty a class then do."
            meanwhile = "Networks on features need it." if is_needed else weights.WITHOUT_IT
            _offer(_extractor, weights.NAME, weights.MEGABYTES, lack, meanwhile)


def _is_awaited(download: BackgroundDownload) -> bool:
    """Until the whole page has been drawn after its end, which may come halfway down the page."""
    return bool(st.session_state.get(f"awaits-{download.what}"))


def _start(download: BackgroundDownload) -> None:
    st.session_state[f"awaits-{download.what}"] = True
    download.start()


def _offer(download: BackgroundDownload, name: str, size: int, lack: str, meanwhile: str) -> None:
    state = download.state
    if state.doing or _is_awaited(download):
        st.caption(f"{name} is on its way, and you can go on using the app. {meanwhile}")
        _show_progress(download)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{lack} {meanwhile}", width="stretch")
        label = f"Download {name} ({size} MB)"
        st.button(label, icon=":material/download:", on_click=_start, args=(download,))
    if state.error:
        warn(state.error)


@st.fragment(run_every=REFRESH_SECONDS)
def _show_progress(download: BackgroundDownload) -> None:
    state = download.state
    st.session_state[f"awaits-{download.what}"] = bool(state.doing)
    if not state.doing:
        st.rerun()  # the whole page, which now has what it lacked or an error to show
    st.progress(state.share, literal(state.doing))
