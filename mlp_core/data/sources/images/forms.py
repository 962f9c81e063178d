"""Tell writing from photos and from small grey pictures, and describe a data set of each."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np
from PIL import Image

from mlp_core.data.description import MAX_PHOTOS, PHOTO_SIDE, Dataset, Side
from mlp_core.data.kinds import ink, photo
from mlp_core.data.kinds.ink.scanning.looks import is_small, is_writing
from mlp_core.data.sources.images.found import Form
from mlp_core.errors import LabError

SAMPLE = 25  # pictures, spread over all of them
TINT = 8  # pixel values; channels that differ less are grey

MEANINGS: dict[Form, str] = {
    "writing": "Taken for writing: the ink is found, centred and scaled to 28\xa0×\xa028.",
    "grey": "Taken for small grey pictures: they go in as they are, at 28\xa0×\xa028.",
    "photo": "Taken for photos: the whole of each is scaled to a square.",
}


def guess_forms(picture: Callable[[int], Image.Image], count: int) -> list[Form]:
    """What `count` pictures can be taken for, with what most of them look like first."""
    votes = [(is_writing(one), is_small(one), _is_grey(one)) for one in _sample(picture, count)]
    writing, small, grey = np.mean(votes or [(False, False, False)], axis=0) > 0.5
    if writing:
        return ["writing", "grey", "photo"] if small else ["writing", "photo"]
    if small:
        return ["grey", "writing", "photo"] if grey else ["photo", "grey", "writing"]
    return ["photo", "writing"]


def side_for(picture: Callable[[int], Image.Image], count: int) -> Side:
    """To store photos at. Those that come as a network takes them are left as they are."""
    if all(one.size == photo.SHAPE[:2] for one in _sample(picture, count)):
        return 0
    return PHOTO_SIDE if count <= MAX_PHOTOS else 32


def describe(
    form: Form, classes: Sequence[str], mirror: bool = False, side: Side = PHOTO_SIDE
) -> Dataset:
    is_photo = form == "photo"
    return Dataset(
        name="",
        title="",
        kind="photo" if is_photo else "ink",
        shape=photo.SHAPE if is_photo else ink.SHAPE,
        classes=tuple(classes),
        centred=form != "grey",
        mirror=mirror and is_photo,
        photo_side=side if is_photo else 0,
    )


def form_of(dataset: Dataset) -> Form:
    return "photo" if dataset.kind == "photo" else "writing" if dataset.centred else "grey"


def prepare(dataset: Dataset, picture: Image.Image) -> np.ndarray:
    """As it is stored. An upload for the data set's models goes through the same function."""
    return (photo.keep if dataset.kind == "photo" else ink.prepare)(dataset, picture)


def _sample(picture: Callable[[int], Image.Image], count: int) -> Iterator[Image.Image]:
    for place in np.linspace(0, count - 1, min(count, SAMPLE)).round().astype(int).tolist():
        with suppress(LabError):  # the import lists it
            yield picture(place)


def _is_grey(picture: Image.Image) -> bool:
    return bool(np.ptp(np.asarray(picture)[::4, ::4, :3], axis=2).max() < TINT)
