"""Picture files in a folder for each class."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np
from PIL import Image

from mlp_core.data.archives import is_hidden
from mlp_core.data.description import Dataset
from mlp_core.data.names import class_name, one_line
from mlp_core.data.pictures import SUFFIXES, decode
from mlp_core.data.sources.images import limits
from mlp_core.data.sources.images.files import File
from mlp_core.data.sources.images.forms import guess_forms, prepare
from mlp_core.data.sources.images.found import Example, Found
from mlp_core.data.sources.images.layout import places
from mlp_core.errors import LabError

LONGEST_NAME = 300
NOT_A_PICTURE = "It is not a PNG, JPEG, WebP, GIF, BMP, TIFF, HEIC or AVIF file."
IN_NO_CLASS = "It is not in a class's folder."
ADVICE = "Put each class's pictures in a folder with its name, such as cats and dogs."


def find(files: Sequence[File], notes: Sequence[str] = ()) -> Found:
    visible = [file for file in files if not any(map(is_hidden, file.path))]
    visible.sort(key=lambda file: file.path)
    placed = places(Counter(file.path[:-1] for file in visible if _is_picture(file)))
    kept, examples, skipped = [], [], []
    for file in visible:
        name, place = one_line(file.name, LONGEST_NAME), placed.get(file.path[:-1])
        if not _is_picture(file):
            skipped.append((name, NOT_A_PICTURE))
        elif not place or not (label := class_name(place.label)):
            skipped.append((name, IN_NO_CLASS))
        else:
            kept.append(file)
            examples.append(Example(name, label, place.given))
    limits.check_examples(len(examples))
    if len(classes := limits.classes_of(example.label for example in examples)) < 2:
        if not any(map(_is_picture, visible)):
            raise LabError(f"There are no pictures in it. {ADVICE}")
        where = f"all in one class, {classes[0]}" if classes else "not in folders"
        raise LabError(f"The pictures are {where}. {ADVICE}")

    def picture(place: int) -> Image.Image:
        return decode(kept[place].read())

    def prepared(dataset: Dataset, place: int) -> np.ndarray:
        return prepare(dataset, picture(place))

    return Found(examples, classes, prepared, guess_forms(picture, len(kept)), [*notes], skipped)


def _is_picture(file: File) -> bool:
    return PurePosixPath(file.path[-1]).suffix.lower() in SUFFIXES
