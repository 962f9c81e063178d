"""mlp-lab predict"""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from mlp_core.cli.output import print_json
from mlp_core.data.catalog import DatasetName
from mlp_core.data.digits import drawing_to_digit
from mlp_core.data.drawings import drawing_lines, parse_drawing
from mlp_core.data.photos import decode, picture_to_input, read_image_file
from mlp_core.errors import LabError
from mlp_core.models.architecture import NETWORKS
from mlp_core.models.model import Model
from mlp_core.numbers import percent
from mlp_core.runs.registry import find_model
from mlp_core.training.trainer import use_threads

Reader = Callable[[], tuple[np.ndarray, int | None]]  # gives the pixels and the label, if any


def run(args: Namespace) -> int:
    if bool(args.images) == bool(args.drawings):
        raise LabError("Give either picture files or --drawings FILE.")
    use_threads(1)  # one image at a time gains nothing from more
    models, dataset = _models(args)
    status, labelled, right = 0, 0, dict.fromkeys(models, 0)
    for name, read in _inputs(args, dataset):
        shown = name if name.isprintable() else ascii(name)
        try:
            image, truth = read()
        except LabError as error:
            status = 2
            if args.json:
                print_json({"input": name, "error": str(error)})
            else:
                print(f"{shown}  error: {error}")
            continue
        labelled += truth is not None
        for model_id, model in models.items():
            p = model.probabilities(image[None])[0]
            label = int(p.argmax())
            right[model_id] += label == truth
            if args.json:
                record = {"input": name, "model": model_id, "label": label}
                print_json({**record, "probabilities": p.tolist()})
            else:
                print(
                    f"{shown}  {model_id:20}  {model.dataset.classes[label]}  {percent(p[label])}"
                )
    if labelled and not args.json:
        for model_id, count in right.items():
            print(f"{model_id}: {count:,} of {labelled:,} right ({percent(count / labelled, 2)})")
    return status


def _models(args: Namespace) -> tuple[dict[str, Model], DatasetName]:
    prefix = args.dataset or "mnist"
    ids = [f"{prefix}/{name}" if name in NETWORKS else name for name in args.model or NETWORKS]
    models = {model_id: find_model(model_id) for model_id in ids}
    dataset = "mnist" if args.drawings else args.dataset or models[ids[0]].architecture.dataset
    for model_id, model in models.items():
        if model.architecture.dataset != dataset:
            raise LabError(f"{model_id} is a {model.architecture.dataset} model, not {dataset}.")
    return models, dataset


def _inputs(args: Namespace, dataset: DatasetName) -> Iterator[tuple[str, Reader]]:
    for name in args.images:
        yield name, partial(_read_picture, Path(name), dataset)
    if args.drawings:
        for number, line in drawing_lines(Path(args.drawings)):
            yield f"{args.drawings}:{number}", partial(_read_drawing, line)


def _read_picture(path: Path, dataset: DatasetName) -> tuple[np.ndarray, None]:
    return picture_to_input(decode(read_image_file(path)), dataset), None


def _read_drawing(line: str) -> tuple[np.ndarray, int | None]:
    strokes, label = parse_drawing(line)
    return drawing_to_digit(strokes), label
