"""Picture files in a folder for each class, or with their class in their name."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from mlp_core.data.archives import is_hidden
from mlp_core.data.description import Dataset
from mlp_core.data.names import class_name, one_line
from mlp_core.data.pictures import FORMAT_NAMES, SUFFIXES, decode
from mlp_core.data.sources.images import limits
from mlp_core.data.sources.images.file_names import label_in, labels_in
from mlp_core.data.sources.images.files import File, in_folder
from mlp_core.data.sources.images.forms import guess_forms, prepare, side_for
from mlp_core.data.sources.images.found import Example, Found
from mlp_core.data.sources.images.layout import Place, part_named, places
from mlp_core.errors import LabError

LONGEST_NAME = 300
NOT_A_PICTURE = f"It is not a {FORMAT_NAMES.replace(' and ', ' or ')} file."
IN_NO_CLASS = "It is not in a class's folder."
NAMES_NO_CLASS = "Its name holds no class."
BY_NAME = "The classes come from the files' names."
ADVICE = (
    "Put each class's pictures in a folder with its name, such as cats and dogs, or name them "
    "like cat.12.jpg."
)


def find(files: Sequence[File], notes: Sequence[str] = ()) -> Found:
    visible = [file for file in files if not any(map(is_hidden, file.path))]
    visible.sort(key=lambda file: file.path)
    paths = [file.path for file in visible if is_picture(file)]
    in_folders = places(Counter(path[:-1] for path in paths))
    by_name = _by_name(paths, {place.label for place in in_folders.values()})
    kept, examples, skipped = [], [], []
    for file in visible:
        name = one_line(file.name, LONGEST_NAME)
        place = by_name.get(file.path) or in_folders.get(file.path[:-1])
        if not is_picture(file):
            skipped.append((name, NOT_A_PICTURE))
        elif not place or not (label := class_name(place.label)):
            skipped.append((name, NAMES_NO_CLASS if by_name else IN_NO_CLASS))
        else:
            kept.append(file)
            examples.append(Example(name, label, place.given))
    limits.check_examples(len(examples))
    if len(classes := limits.classes_of(example.label for example in examples)) < 2:
        if not paths:
            raise LabError(f"There are no pictures in it. {ADVICE}")
        where = f"all in one class, {classes[0]}" if classes else "not in folders"
        raise LabError(f"The pictures are {where}. {ADVICE}")

    def picture(place: int) -> Image.Image:
        return decode(kept[place].read())

    def prepared(dataset: Dataset, place: int) -> np.ndarray:
        return prepare(dataset, picture(place))

    forms, side = guess_forms(picture, len(kept)), side_for(picture, len(kept))
    notes = [*notes, *[BY_NAME] * bool(by_name)]
    return Found(examples, classes, prepared, forms, notes, skipped, photo_side=side)


def labelled_in(folder: Path, classes: Sequence[str]) -> list[tuple[Path, str | None]]:
    """Each picture, with the one of these classes that its folder or its name gives, if any."""
    found = []
    for file in sorted(filter(is_picture, in_folder(folder)), key=lambda file: file.path):
        said = [*map(class_name, reversed(file.path[:-1])), label_in(file.path[-1])]
        if not any(map(is_hidden, file.path)):
            label = next((name for name in said if name in classes), None)
            found.append((folder.joinpath(*file.path), label))
    return found


def _by_name(paths: list[tuple[str, ...]], folders: set[str]) -> dict[tuple[str, ...], Place]:
    """Empty if the `folders` are classes. Those called train and test are not."""
    if len(folders) > 1 and any(part_named(folder) is None for folder in folders):
        return {}
    found = {}
    for path, label in zip(paths, labels_in([path[-1] for path in paths]), strict=False):
        part = part_named(path[-2]) if path[1:] else None
        found[path] = Place(label) if part is None else Place(label, part)
    return found


def is_picture(file: File) -> bool:
    return PurePosixPath(file.path[-1]).suffix.lower() in SUFFIXES
