"""mlp-lab predict"""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from threadpoolctl import threadpool_limits

from mlp_core.cli.output import print_json
from mlp_core.data.description import Dataset
from mlp_core.data.kinds import Reader, ink, kind_of
from mlp_core.data.sources.shipped import MNIST, is_shipped
from mlp_core.errors import LabError
from mlp_core.models.architecture import NETWORKS
from mlp_core.models.model import Model
from mlp_core.numbers import percent
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.registry import find_model
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace


@threadpool_limits.wrap(1)  # one input at a time gains nothing from more
def run(args: Namespace) -> int:
    if bool(args.files) == bool(args.drawings):
        raise LabError("Give either pictures or tables, or --drawings FILE.")
    models, dataset = _models(args)
    status, labelled, right = 0, 0, Counter[str]()
    for name, read in _inputs(args, dataset):
        shown = name if name.isprintable() else ascii(name)
        try:
            values, truth = read()
        except LabError as error:
            status = 2
            if args.json:
                print_json({"input": name, "error": str(error)})
            else:
                print(f"{shown}  error: {error}")
            continue
        labelled += truth is not None
        for model_id, model in models.items():
            p = model.probabilities(values[None])[0]
            label = int(p.argmax())
            text = model.dataset.classes[label]
            right[model_id] += text == truth
            if args.json:
                record = {"input": name, "model": model_id, "label": label, "text": text}
                print_json({**record, "probabilities": p.tolist()})
            else:
                print(f"{shown}  {model_id:20}  {text}  {percent(p[label])}")
    if labelled and not args.json:
        for model_id, count in right.items():
            print(f"{model_id}: {count:,} of {labelled:,} right ({percent(count / labelled, 2)})")
    return status


def _models(args: Namespace) -> tuple[dict[str, Model], Dataset]:
    """Unless a data set is named, the first model decides it."""
    named = OwnData(Workspace(Store())).find(args.dataset) if args.dataset else None
    if named and not is_shipped(named) and set(args.model or NETWORKS) & set(NETWORKS):
        raise LabError(f"No model ships for {named.name}. Give --model RUN: see mlp-lab runs.")
    prefix = (named or MNIST).name
    ids = [f"{prefix}/{name}" if name in NETWORKS else name for name in args.model or NETWORKS]
    models = {model_id: find_model(model_id) for model_id in ids}
    dataset = named or models[ids[0]].dataset
    for model_id, model in models.items():
        if not model.dataset.reads_like(dataset):
            raise LabError(f"{model_id} is a {model.dataset.name} model, not {dataset.name}.")
    if args.drawings and dataset.kind != "ink":
        raise LabError(f"{ids[0]} is a {dataset.name} model, which does not read drawings.")
    return models, models[ids[0]].dataset


def _inputs(args: Namespace, dataset: Dataset) -> Iterator[tuple[str, Reader]]:
    read = ink.read_drawings if args.drawings else kind_of(dataset).read
    for name in args.files or [args.drawings]:
        for place, reader in read(dataset, Path(name)):
            yield name + place, reader
