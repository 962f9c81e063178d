"""mlp-lab data"""

from argparse import Namespace

from mlp_core.cli.output import print_json, print_table, printable
from mlp_core.data import splits
from mlp_core.data.datasets import BUILT_IN, can_be_downloaded
from mlp_core.data.description import PARTS, Dataset
from mlp_core.data.extractor import weights
from mlp_core.data.sources import cifar
from mlp_core.data.sources.shipped import SHIPPED, is_shipped
from mlp_core.data.sources.terminal import fetch_extractor, progress_bar
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace

SKIPPED_SHOWN = 20


def run(args: Namespace) -> int:
    data = OwnData(Workspace(Store()))
    if args.action == "add":
        return _add(data, args)
    if args.action == "remove":
        users = ", ".join(run.id for run in data.remove(args.name))
        print(f"Removed {args.name}." + f" Its runs still predict: {users}" * bool(users))
        return 0
    if args.action == "download" and args.dataset == "extractor":
        fetch_extractor()
        print(f"{weights.NAME} is ready: {weights.path()}")
        return 0
    if args.action == "download" and can_be_downloaded(SHIPPED[args.dataset]):
        from mlp_core.data.sources.download import download_cifar  # slow to import

        with progress_bar() as progress:
            download_cifar(progress)
    print_table([(d.name, _state(d)) for d in (*BUILT_IN.values(), *data.shelf.datasets())])
    return 0


def _add(data: OwnData, args: Namespace) -> int:
    from mlp_core.data.sources.importing import read_path  # slow to import
    from mlp_core.data.tables.sheet import Choices

    name = data.free_name(args.name)
    chosen = Choices(args.sheet, args.header, args.decimal and args.decimal == "comma")
    with progress_bar() as progress:
        collection, notes, skipped = read_path(
            args.path, args.label, args.kind, progress, args.task, chosen
        )
    dataset = data.add(name, collection)
    counts = dict(zip(dataset.classes, collection.counts, strict=True))
    notes = notes + splits.problems(dataset) + splits.cautions(dataset, collection.counts)
    if args.json:
        record = {
            "name": dataset.name,
            "kind": dataset.kind,
            "task": dataset.task,
            "classes": list(counts),
            "counts": counts,
        }
        left_out = [{"input": what, "reason": why} for what, why in skipped]
        sizes: dict[str, int] = dict(zip(PARTS, dataset.sizes, strict=True))
        print_json({**record, **sizes, "notes": notes, "skipped": left_out})
        return 0
    print(f"Added {dataset.name}: {_state(dataset)}")
    if counts:
        print_table([("class", "examples"), *((c, f"{count:,}") for c, count in counts.items())])
    for note in notes:
        print(note)
    for what, why in skipped[:SKIPPED_SHOWN]:
        print(f"Skipped {printable(what)}: {why}")
    if len(skipped) > SKIPPED_SHOWN:
        print(f"Skipped {len(skipped) - SKIPPED_SHOWN:,} more, which --json lists.")
    return 0


def _state(dataset: Dataset) -> str:
    if not is_shipped(dataset):
        sizes = ", ".join(f"{n:,} {part}" for n, part in zip(dataset.sizes, PARTS, strict=True))
        labels = "regression" if dataset.task == "regress" else f"{dataset.out_size} classes"
        return f"{dataset.kind}, {labels}, {sizes}"
    if not can_be_downloaded(dataset):
        return "ready: it ships with MLP Lab"
    if folder := cifar.find_files():
        return f"ready: {folder}"
    return " ".join(filter(None, ("20 samples only, of 144 MB.", cifar.damage(), cifar.HOW_TO_GET)))
