"""Prepare the examples that were found, and gather them in a collection."""

from contextlib import suppress

import numpy as np

from mlp_core.data.collection import Collection
from mlp_core.data.description import MAX_PHOTOS
from mlp_core.data.sources.images.forms import MEANINGS, describe
from mlp_core.data.sources.images.found import Example, Form, Found
from mlp_core.data.sources.imported import Imported, Progress
from mlp_core.data.splits import TEST, VALIDATION
from mlp_core.errors import LabError

REPORTS = 100  # of progress, however many examples there are
TOO_MANY = (
    f"With more than {MAX_PHOTOS:,} photos, networks learn from pixels alone. For everyday "
    "objects, fewer photos and pretrained features do far better."
)


def collect(found: Found, form: Form, progress: Progress) -> Imported:
    dataset = describe(form, found.classes, found.mirror, found.photo_side)
    count = len(found.examples)
    stored = np.empty((count, *dataset.stored_shape), np.uint8)
    kept, failed = list[Example](), []
    for place, example in enumerate(found.examples):
        if place % (1 + count // REPORTS) == 0:
            progress(f"Reading picture {place + 1:,} of {count:,}", place / count)
        try:
            stored[len(kept)] = found.prepare(dataset, place)
            kept.append(example)
        except LabError as error:
            failed.append((example.name, str(error)))
    if failed and not kept:
        raise LabError("None of the pictures can be used. {}: {}".format(*failed[0]))
    number = {name: label for label, name in enumerate(found.classes)}
    labels = np.array([number[example.label] for example in kept], np.int64)
    given = np.array([example.given for example in kept], np.int64)
    bursts = np.array([example.burst for example in kept], np.int64)
    collection = Collection(dataset, stored[: len(kept)], labels, given, bursts)
    return Imported(collection, notes_on(found, form), failed + found.skipped)


def preview(found: Found, form: Form, classes: int, each: int) -> dict[str, list[np.ndarray]]:
    """A few examples of the first classes, as `collect` would prepare them."""
    dataset = describe(form, found.classes, side=found.photo_side)
    places: dict[str, list[int]] = {name: [] for name in found.classes[:classes]}
    for place, example in enumerate(found.examples):
        if example.label in places and len(places[example.label]) < each:
            places[example.label].append(place)
    shown: dict[str, list[np.ndarray]] = {name: [] for name in places}
    for name, few in places.items():
        for place in few:
            with suppress(LabError):
                shown[name].append(found.prepare(dataset, place))
    return shown


def notes_on(found: Found, form: Form) -> list[str]:
    """How the pictures were understood."""
    given = {example.given for example in found.examples}
    kept = [name for part, name in ((VALIDATION, "validation"), (TEST, "test")) if part in given]
    notes = [MEANINGS[form]]
    if form == "photo" and len(found.examples) > MAX_PHOTOS:
        notes.append(TOO_MANY)
    if kept:
        notes.append(f"Your own {' and '.join(kept)} pictures are kept apart.")
    return notes + found.notes
