"""A drawings file in which the lines have labels."""

from typing import BinaryIO

import numpy as np

from mlp_core.data.description import Dataset
from mlp_core.data.kinds.ink import prepare_drawing
from mlp_core.data.kinds.ink.drawings import lines_in, parse_drawing
from mlp_core.data.sources.images import limits
from mlp_core.data.sources.images.found import Example, Found
from mlp_core.errors import LabError

GIVE_UP_AFTER = 100  # lines without one labelled drawing


def find(file: BinaryIO) -> Found:
    drawings, examples, size = [], list[Example](), 0
    skipped: list[tuple[str, str]] = []
    for number, line in lines_in(file):
        limits.check_examples(max(len(examples) + len(skipped) + 1, number // 2))
        if (size := size + len(line)) > limits.MAX_DRAWINGS_MB * 2**20:
            raise LabError(f"The drawings take more than the limit of {limits.MAX_DRAWINGS_MB} MB.")
        try:
            strokes, label = parse_drawing(line)
            if not label:
                raise LabError('The drawing has no "label".')
        except LabError as error:
            skipped.append((f"line {number}", str(error)))
            if len(skipped) == GIVE_UP_AFTER and not examples:
                break
        else:
            drawings.append(strokes)
            examples.append(Example(f"line {number}", label))
    if not examples:
        raise LabError(f"The file holds no labelled drawings. {skipped[0][1]}")

    def prepared(dataset: Dataset, place: int) -> np.ndarray:
        return prepare_drawing(dataset, drawings[place])

    classes = limits.classes_of(example.label for example in examples)
    return Found(examples, classes, prepared, ["writing"], [], skipped)
