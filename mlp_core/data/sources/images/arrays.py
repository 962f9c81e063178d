"""Pictures and labels in an .npz file, read and written. Nothing in it is ever unpickled."""

import io
import zipfile
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import TypeVar, get_args

import numpy as np
from PIL import Image

from mlp_core.data.collection import FREE, Collection
from mlp_core.data.description import Dataset, Side
from mlp_core.data.pictures import working_copy
from mlp_core.data.sources.images import limits
from mlp_core.data.sources.images.array_labels import as_labels, as_texts, named
from mlp_core.data.sources.images.array_pixels import as_pictures
from mlp_core.data.sources.images.forms import form_of, guess_forms, prepare, side_for
from mlp_core.data.sources.images.found import Example, Form, Found
from mlp_core.data.splits import PART_NAMES, TEST, deal
from mlp_core.errors import LabError

# The names of pictures and labels, as Keras and MedMNIST have them, and the part that they are in.
PAIRS = [
    *((f"x_{part}", f"y_{part}", given) for part, given in PART_NAMES.items()),
    *((f"{part}_images", f"{part}_labels", given) for part, given in PART_NAMES.items()),
    ("x", "y", FREE),
    ("images", "labels", FREE),
]
CLASS_NAMES = ("class_names", "classes", "label_names")
# Only our own downloads have these. Their pictures are already prepared.
FORM, MIRROR, GIVEN = "mlp_lab_form", "mlp_lab_mirror", "mlp_lab_given"
BURSTS, SIDE = "mlp_lab_bursts", "mlp_lab_side"

T = TypeVar("T")


def to_npz(collection: Collection) -> bytes:
    """As it is split, so that another program can be tested on the same pictures."""
    dataset, parts = collection.dataset, [np.sort(rows) for rows in deal(collection)]
    arrays = {
        CLASS_NAMES[0]: np.array(dataset.classes, str),
        FORM: np.array(form_of(dataset)),
        MIRROR: np.array(dataset.mirror),
        GIVEN: collection.given[np.concatenate(parts)],
    }
    if dataset.photo_side:
        arrays[SIDE] = np.array(dataset.photo_side)
    if collection.bursts.any():
        arrays[BURSTS] = collection.bursts[np.concatenate(parts)]
    for part, rows in zip(("train", "val", "test"), parts, strict=True):
        arrays |= {f"x_{part}": collection.stored[rows], f"y_{part}": collection.labels[rows]}
    content = io.BytesIO()
    np.savez_compressed(content, allow_pickle=False, **arrays)
    return content.getvalue()


class _Arrays:
    """Read when asked for, by their names in lower case."""

    def __init__(self, members: dict[str, Callable[[], np.ndarray]]) -> None:
        self.members, self.unread = members, set(members)

    def __contains__(self, name: str) -> bool:
        return name in self.members

    def __getitem__(self, name: str) -> np.ndarray:
        self.unread.discard(name)
        return self.members[name]()

    def option(self, name: str, allowed: Sequence[T]) -> T | None:
        """The one value in such an array, if there is one and it is allowed."""
        said = self[name][:1].tolist() if name in self else []
        return next((value for value in allowed if said == [value]), None)


def _read(archive: zipfile.ZipFile, member: str) -> np.ndarray:
    name = member.removesuffix(".npy").lower()
    try:
        with archive.open(member) as file:
            return np.atleast_1d(np.lib.format.read_array(file, allow_pickle=False))
    except Exception as error:  # the ZIP, the header and the data each fail in their own way
        if "allow_pickle" in str(error):
            raise LabError(
                f"{name} holds Python objects, which are not safe to open. Save pictures of "
                "one size as numbers, and text with .astype(str)."
            ) from error
        raise LabError(f"The file is damaged at {name}. Save it again.") from error


def find(archive: zipfile.ZipFile) -> Found:
    limits.check_unpacked(archive, limits.MAX_ARRAYS_MB)
    members = {name.removesuffix(".npy").lower(): name for name in archive.namelist()}
    return _find(_Arrays({key: partial(_read, archive, name) for key, name in members.items()}))


def find_in(pictures: np.ndarray, labels: np.ndarray) -> Found:
    """For arrays in memory. Writing like MNIST's stays as it is, as when a model is given them."""
    is_on_black = bool(pictures.size) and (pictures[:100] == 0).mean() > 0.5
    return _find(_Arrays({"x": lambda: pictures, "y": lambda: labels}), is_on_black)


def _find(arrays: _Arrays, is_prepared: bool = False) -> Found:
    stacks, examples = _labelled(arrays)
    examples, classes = _with_class_names(arrays, examples)
    starts = [0, *accumulate(map(len, stacks))]

    def pixels(place: int) -> np.ndarray:
        stack = bisect_right(starts, place) - 1
        return stacks[stack][place - starts[stack]]

    def picture(place: int) -> Image.Image:
        return working_copy(Image.fromarray(pixels(place)))

    def prepared(dataset: Dataset, place: int) -> np.ndarray:
        if not examples[place].label:
            raise LabError("It has no label.")
        unchanged = is_prepared or form_of(dataset) in (own, "grey", "photo")
        if unchanged and pixels(place).shape == dataset.stored_shape:
            return pixels(place)
        return prepare(dataset, picture(place))

    forms, own = guess_forms(picture, len(examples)), arrays.option(FORM, get_args(Form))
    if own:
        forms = list(dict.fromkeys([own, *forms]))
        examples = _as_given(arrays, examples)
    elif not examples:
        raise LabError("The arrays are empty.")
    if (side := arrays.option(SIDE, get_args(Side))) is None:
        side = side_for(picture, len(examples))
    mirror = bool(arrays.option(MIRROR, [True]))
    unused = [(name, "No array of that name is needed.") for name in sorted(arrays.unread)]
    return Found(examples, classes, prepared, forms, [], unused, mirror, side)


def _labelled(arrays: _Arrays) -> tuple[list[np.ndarray], list[Example]]:
    pairs = [(x, y, given) for x, y, given in PAIRS if x in arrays and y in arrays]
    if FREE not in (given for *_, given in pairs):
        has = ", ".join(list(arrays.members)[:8])
        raise LabError(
            f"The file needs the arrays x_train and y_train, and it has {has}. Save it with "
            "np.savez(file, x_train=pictures, y_train=labels)."
        )
    stacks, examples = [], list[Example]()
    for x, y, given in pairs:
        stack, labels = arrays[x], arrays[y]
        limits.check_examples(len(examples) + len(stack))
        if len(stack):
            stacks.append(as_pictures(x, stack))
            texts = as_labels(y, labels, len(stack))
            examples += [Example(f"{x}[{row}]", text, given) for row, text in enumerate(texts)]
    return stacks, examples


def _with_class_names(arrays: _Arrays, examples: list[Example]) -> tuple[list[Example], list[str]]:
    labels = [example.label for example in examples]
    classes = limits.classes_of(filter(None, labels))
    if not (key := next((key for key in CLASS_NAMES if key in arrays), None)):
        return examples, classes
    limits.check_classes((listed := arrays[key]).size)
    names = as_texts(key, listed)
    renamed = zip(examples, named(labels, names), strict=True)
    return [e._replace(label=name) for e, name in renamed], [*dict.fromkeys(filter(None, names))]


def _as_given(arrays: _Arrays, examples: list[Example]) -> list[Example]:
    """An example that was free to go to any part is free again, unless the file was edited."""

    def numbers(name: str, otherwise: list[int]) -> np.ndarray:
        array = arrays[name] if name in arrays else np.empty(0)
        fits = array.shape == (len(examples),) and array.dtype.kind == "i"
        return array if fits else np.array(otherwise, np.int64)

    parts = numbers(GIVEN, [example.given for example in examples]).clip(FREE, TEST).tolist()
    bursts = numbers(BURSTS, [0] * len(examples)).clip(0, 2**31).tolist()
    own = zip(examples, parts, bursts, strict=True)
    return [example._replace(given=part, burst=burst) for example, part, burst in own]
