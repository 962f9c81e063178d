"""The offer to download CIFAR-10, wherever the twenty samples fall short."""

import threading

import streamlit as st

from mlp_core.data.catalog import DatasetName
from mlp_core.data.datasets import is_available
from mlp_core.data.download import download_cifar
from mlp_core.ui.kit.errors import explained

_downloading = threading.Lock()  # a class that clicks together downloads once


def offer_download(dataset: DatasetName, meanwhile: str) -> None:
    if is_available(dataset):
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Full CIFAR-10 is not on this computer. {meanwhile}", width="stretch")
            clicked = st.button("Download CIFAR-10 (144 MB)", icon=":material/download:")
        if clicked:
            bar = st.empty()
            with explained(), _downloading:
                try:
                    bar.progress(0.0, "Connecting")
                    download_cifar(lambda text, share: _show(bar, text, share))
                finally:
                    bar.empty()
                st.rerun()


def _show(bar: st.delta_generator.DeltaGenerator, text: str, share: float) -> None:
    bar.progress(share, text)
