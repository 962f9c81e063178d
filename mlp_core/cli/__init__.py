"""The `mlp-lab` command. A subcommand's module is imported only when it is called."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import get_args

from mlp_core.data.sources.shipped import SHIPPED
from mlp_core.errors import LabError
from mlp_core.models.architecture import NETWORKS
from mlp_core.training.presets import PRESETS
from mlp_core.training.recipe import Device


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mlp-lab", description="Draw for, inspect and train small neural networks."
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, json: bool = False) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        if json:
            sub.add_argument("--json", action="store_true", help="print JSON Lines")
        return sub

    serve = command("serve", "start the app (the default)")
    serve.add_argument("--host", help="address to listen on; 0.0.0.0 serves a class")
    serve.add_argument("--port", type=_port, help="default: 8501, or the next free one")

    predict = command("predict", "classify pictures, drawings or the rows of a table", json=True)
    predict.add_argument("files", nargs="*", metavar="FILE_OR_FOLDER")
    predict.add_argument("--drawings", metavar="FILE", help="JSON Lines of pen strokes")
    predict.add_argument("--dataset", metavar="NAME", help="default: the model's, or mnist")
    predict.add_argument(
        "--model",
        action="append",
        metavar="ID",
        help="a run, a file or a shipped model; repeatable. Default: the four shipped ones",
    )

    train = command("train", "train a network, or resume a run", json=True)
    search = command("search", "train every combination of some settings, and rank them", json=True)
    for sub in train, search:
        sub.add_argument("--dataset", metavar="NAME", help="one that `mlp-lab data` lists")
        sub.add_argument("--model", choices=NETWORKS, help="default: what suits the data")
        sub.add_argument("--preset", choices=PRESETS, help="a named set of training settings")
        sub.add_argument(
            "--set", action="append", metavar="KEY=VALUE", help="any other setting, e.g. depth=3"
        )
    train.add_argument("--epochs", type=int, metavar="N", help="passes over the training data")
    train.add_argument("--seed", type=int, metavar="N", help="of the weights and the batches")
    train.add_argument("--device", choices=get_args(Device), help="default: auto")
    train.add_argument("--name", help="what the run is listed as")
    train.add_argument("--resume", metavar="RUN", help="go on with the run that has this id")
    search.add_argument("--vary", action="append", metavar="KEY=A,B,C", help="repeatable")
    search.add_argument("--seeds", type=int, metavar="N", help="for each combination; default: 1")
    search.add_argument("--resume", metavar="SEARCH", help="its id, or that of one of its runs")

    command("runs", "list your runs", json=True)

    export = command("export", "write a model, its training code, a run's metrics or a hand-in")
    export.add_argument(
        "id", metavar="ID", help="a model or a search; for a hand-in, also several, with commas"
    )
    export.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help=".safetensors, .npz, .onnx or .pth; .py for the code; .csv; .zip for a hand-in",
    )
    export.add_argument(
        "--evaluate", action="store_true", help="store the Compare page's figures in the file"
    )
    export.add_argument(
        "--exercise", action="store_true", help="NumPy code whose passes and loss are left to write"
    )

    data = command("data", "list, add, remove or download data sets")
    actions = data.add_subparsers(dest="action")
    download = actions.add_parser("download", help="fetch CIFAR-10, or the extractor for photos")
    download.add_argument("dataset", choices=[*SHIPPED, "extractor"])
    add = actions.add_parser("add", help="import your own")
    add.add_argument("name", metavar="NAME")
    add.add_argument(
        "path",
        type=Path,
        metavar="PATH",
        help="class folders or a ZIP of them, a table, a drawings file or an .npz",
    )
    table = add.add_argument_group("of a table; the default is told from it")
    table.add_argument(
        "--label", metavar="COLUMN", help="to predict: a name, first, last or a number"
    )
    table.add_argument("--task", choices=("classify", "regress"), help="classes, or an amount")
    table.add_argument("--sheet", metavar="NAME", help="of a workbook, or a file in a ZIP")
    table.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="the first row holds the names"
    )
    table.add_argument("--decimal", choices=("point", "comma"), help="decides what 1.234 means")
    add.add_argument(
        "--kind", choices=("ink", "photo"), help="of pictures; default: told from them"
    )
    add.add_argument("--json", action="store_true", help="print JSON")
    actions.add_parser("remove", help="delete one of your own").add_argument("name", metavar="NAME")

    reproduce = command("reproduce", "train the original recipes and compare", json=True)
    reproduce.add_argument("--seeds", type=int, choices=range(1, 11), default=1, metavar="N")
    reproduce.add_argument("--save", type=Path, metavar="FILE", help="figures and curves, as JSON")
    reproduce.add_argument("--plot", type=Path, metavar="FILE", help="the loss plot, as HTML")
    for sub in export, reproduce:
        sub.add_argument(
            "--force", action="store_true", help="replace a file that MLP Lab did not write"
        )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    atexit.register(gc.freeze)  # collecting garbage at exit would be a fifth of a short command
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected on Windows, it would be a code page that lacks most letters, such as γ.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or words[0].startswith(("--host", "--port")):
        words.insert(0, "serve")
    args = build_parser().parse_args(words)
    try:
        status: int = import_module(f"mlp_core.cli.{args.command}").run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (LabError, OSError) as error:
        print(f"mlp-lab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**16:
        raise argparse.ArgumentTypeError("a port is a number from 1 to 65535")
    return int(text)
