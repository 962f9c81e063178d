"""mlp-lab predict"""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from threadpoolctl import threadpool_limits

from mlp_core.analysis.familiarity import neighbours_if_any
from mlp_core.analysis.labelled import score_in_words
from mlp_core.analysis.prediction import Prediction, predict_file, with_examples
from mlp_core.cli.output import print_json, printable
from mlp_core.data.description import Dataset
from mlp_core.data.sources.shipped import MNIST, is_shipped
from mlp_core.errors import LabError
from mlp_core.models.architecture import NETWORKS
from mlp_core.models.model import Model
from mlp_core.numbers import percent
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.registry import find_model
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace


@threadpool_limits.wrap(1)  # these small sums gain nothing from more
def run(args: Namespace) -> int:
    if bool(args.files) == bool(args.drawings):
        raise LabError("Give either pictures or tables, or --drawings FILE.")
    models = _models(args)
    first, status = next(iter(models.values())).dataset, 0
    labelled: dict[str, list[tuple[Prediction, str]]] = {
        model_id: []
        for model_id, model in models.items()  # the labels are read for the first
        if (model.dataset.task, model.dataset.label_column) == (first.task, first.label_column)
    }
    for file, named_as in _files(args.files or [args.drawings], first):
        answers = predict_file(list(models.values()), Path(file), bool(args.drawings))
        for place, truth, predictions, error in answers:
            name, truth = file + place, truth or named_as
            if error:
                status = 2
                _print_error(name, error, args.json)
                continue
            for model_id, prediction in zip(models, predictions, strict=True):
                if truth is not None and model_id in labelled and not args.json:
                    labelled[model_id].append((prediction, truth))
                _print_answer(name, model_id, prediction, args.json)
    for model_id, model in models.items():
        if pairs := labelled.get(model_id):
            print(f"{model_id}: {score_in_words(model, with_examples(model.dataset), pairs)}")
    return status


def _files(given: list[str], dataset: Dataset) -> Iterator[tuple[str, str | None]]:
    """With the class that a picture's folder or its name gives, if it was found in a folder."""
    for name in given:
        found = []
        if dataset.noun == "image" and Path(name).is_dir():
            from mlp_core.data.sources.images.folders import labelled_in  # slow to import

            with suppress(LabError):
                found = labelled_in(Path(name), dataset.classes)
        # A folder that gives nothing fails like a bad file, which stops no other.
        yield from [(str(path), label) for path, label in found] or [(name, None)]


def _models(args: Namespace) -> dict[str, Model]:
    """Unless a data set is named, the first model decides it."""
    named = OwnData(Workspace(Store())).find(args.dataset) if args.dataset else None
    if named and not is_shipped(named) and set(args.model or NETWORKS) & set(NETWORKS):
        raise LabError(f"No model ships for {named.name}. Give --model RUN: see mlp-lab runs.")
    prefix = (named or MNIST).name
    ids = [f"{prefix}/{name}" if name in NETWORKS else name for name in args.model or NETWORKS]
    models = {model_id: find_model(model_id) for model_id in ids}
    dataset = named or models[ids[0]].dataset
    for model_id, model in models.items():
        if not model.dataset.on_pixels.reads_like(dataset.on_pixels):
            raise LabError(f"{model_id} is a {model.dataset.name} model, not {dataset.name}.")
    if args.drawings and dataset.kind != "ink":
        raise LabError(f"{ids[0]} is a {dataset.name} model, which does not read drawings.")
    if any(model.dataset.kind == "features" for model in models.values()):
        from mlp_core.data.sources.terminal import fetch_extractor  # slow to import

        fetch_extractor()
    for model_id, model in models.items():
        if not neighbours_if_any(with_examples(model.dataset)):
            rest = "nothing is" if dataset.noun == "image" else "only values far from the mean are"
            missing = f"The training examples of {model_id} are not here"
            print(f"{missing}, so {rest} marked as unfamiliar.", file=sys.stderr)
    return models


def _print_answer(name: str, model_id: str, answer: Prediction, as_json: bool) -> None:
    if as_json:
        p = None if answer.probabilities is None else answer.probabilities.tolist()
        record = {"input": name, "model": model_id, "label": answer.label, "text": answer.text}
        value = {} if answer.value is None else {"value": answer.value}
        print_json({**record, **value, "probabilities": p, "unfamiliar": answer.unfamiliar})
    else:
        sure = f"  {percent(answer.confidence)}" * (answer.value is None)
        mark = "  unfamiliar" * answer.unfamiliar
        print(f"{printable(name)}  {model_id:20}  {answer.text}{sure}{mark}")


def _print_error(name: str, error: str, as_json: bool) -> None:
    if as_json:
        print_json({"input": name, "error": error})
    else:
        print(f"{printable(name)}  error: {error}")
