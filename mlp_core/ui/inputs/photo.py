"""Photos: picked from a gallery, uploaded or seen by the camera."""

import numpy as np
from PIL import Image

from mlp_core.data.description import Dataset
from mlp_core.data.kinds import kind_of
from mlp_core.data.kinds.photo import keep
from mlp_core.ui.inputs import FrameReader, Input, Source
from mlp_core.ui.inputs.camera import ORIGIN, camera_source
from mlp_core.ui.inputs.picking import GALLERY
from mlp_core.ui.inputs.pixels import EVIDENCE, evidence, face, weight_picture
from mlp_core.ui.inputs.uploading import upload
from mlp_core.ui.widgets.markup import Html

__all__ = ["EVIDENCE", "evidence", "face"]

NARROWEST_CELL = 4.2


def weights(dataset: Dataset, weights: np.ndarray) -> Html:
    pixels = (127.5 + 45 * weights / (weights.std() + 1e-30)).clip(0, 255).reshape(dataset.shape)
    key = "A picture with these colours in these places raises the sum. Grey is a weight of 0."
    return weight_picture(pixels, key)


def photo_input(dataset: Dataset, picture: Image.Image, origin: str = "") -> Input:
    """From a decoded picture."""
    stored = keep(dataset, picture)
    return Input(kind_of(dataset).encode(dataset, stored[None])[0], None, origin, photo=stored)


def _upload(dataset: Dataset) -> Input | None:
    if not (uploaded := upload(dataset, "one thing", photo_input)):
        return None
    kept, given = uploaded
    return given._replace(origin=kept.name)


def _frame_reader(dataset: Dataset) -> FrameReader:
    return lambda frame: photo_input(dataset, frame, ORIGIN)


SOURCES = {
    "Gallery": GALLERY,
    "Upload": Source(_upload, lambda _: "Upload a picture"),
    "Camera": camera_source(_frame_reader, lambda _: "Hold something up to the camera"),
}
