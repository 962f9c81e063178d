"""Upload a picture."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import streamlit as st
from PIL import Image, ImageOps

from mlp_core.data.description import Dataset
from mlp_core.data.pictures import MAX_FILE_MB, MAX_MEGAPIXELS, decode
from mlp_core.ui.widgets.markup import Html, tag
from mlp_core.ui.widgets.pictures import data_url

PREVIEW = (560, 400)  # pixels, at most: twice what the page gives it, for sharp screens

Prepared = TypeVar("Prepared")


@dataclass
class Kept:
    """Only a small copy of the picture is kept, so that it outlives a change of page."""

    file_id: str
    name: str
    picture: Image.Image
    prepared: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def preview(self) -> Html:
        small = ImageOps.contain(self.picture, PREVIEW)
        source = data_url(small, "webp", method=0)  # small, and it keeps a transparent ground
        return tag("img", src=source, alt=self.name, width=small.width // 2)


def upload(
    dataset: Dataset, subject: str, prepare: Callable[..., Prepared], *options: object
) -> tuple[Kept, Prepared] | None:
    """`prepare` takes the data set, the picture and the options."""
    kind = dataset.on_pixels.kind
    state, key = st.session_state, f"picture-{kind}"
    file = st.file_uploader(
        f"A picture of {subject}", key=f"upload-{kind}", on_change=state.pop, args=(key, None)
    )
    st.caption(
        f"PNG, JPEG, HEIC, AVIF, WebP, GIF, BMP or TIFF, up to {MAX_FILE_MB} MB and "
        f"{MAX_MEGAPIXELS} megapixels."
    )
    kept: Kept | None = state.pop(key, None)  # one that fails is not put back, nor is its message
    if file and (kept is None or kept.file_id != file.file_id):
        kept = Kept(file.file_id, file.name, decode(file.getvalue()))
    if kept is None:
        return None
    if (way := (dataset, options)) not in kept.prepared:
        kept.prepared[way] = prepare(dataset, kept.picture, *options)
    state[key] = kept
    return kept, kept.prepared[way]
