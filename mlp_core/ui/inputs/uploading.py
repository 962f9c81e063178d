"""Upload a picture."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import streamlit as st
from PIL import Image

from mlp_core.data.description import Dataset
from mlp_core.data.pictures import MAX_FILE_MB, MAX_MEGAPIXELS, decode
from mlp_core.ui.inputs import Input


@dataclass
class _Kept:
    """Only a small copy of the picture is kept, so that it outlives a change of page."""

    file_id: str
    name: str
    picture: Image.Image
    prepared: dict[object, np.ndarray] = field(default_factory=dict)


def upload(
    dataset: Dataset, subject: str, prepare: Callable[..., np.ndarray], *options: object
) -> Input | None:
    """`prepare` takes the data set, the picture and the options."""
    state, key = st.session_state, f"picture-{dataset.kind}"
    file = st.file_uploader(
        f"A picture of {subject}",
        key=f"upload-{dataset.kind}",
        on_change=state.pop,
        args=(key, None),
    )
    st.caption(
        f"PNG, JPEG, HEIC, WebP, GIF, BMP or TIFF, up to {MAX_FILE_MB} MB and {MAX_MEGAPIXELS} "
        "megapixels."
    )
    kept: _Kept | None = state.pop(key, None)  # one that fails is not put back, nor is its message
    if file and (kept is None or kept.file_id != file.file_id):
        kept = _Kept(file.file_id, file.name, decode(file.getvalue()))
    if kept is None:
        return None
    if (way := (dataset, options)) not in kept.prepared:
        kept.prepared[way] = prepare(dataset, kept.picture, *options)
    state[key] = kept
    return Input(kept.prepared[way], None, kept.name)
