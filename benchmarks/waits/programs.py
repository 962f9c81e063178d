"""The waits of Python and of the command line."""

import io
import json
import subprocess
import zipfile
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd

import mlp_core
from benchmarks.harness import timed
from benchmarks.waits import inputs
from mlp_core.paths import ASSETS
from tests.helpers import COMMAND, ROOT
from tests.pictures import DIGITS, dark

MEMBERS = 5


def in_python(file: Path) -> None:
    with redirect_stdout(io.StringIO()):
        mlp_core.fit("xor", epochs=1, progress=False)  # loads the libraries
    is_table = file.suffix == ".csv"
    data, label = (pd.read_csv(file), inputs.LABEL) if is_table else (file, None)
    with timed("import and train"), redirect_stdout(io.StringIO()):
        run = mlp_core.fit(data, label, progress=False)
    with timed("the same again"):
        mlp_core.fit(data, label, progress=False)
    with timed("plot"):
        run.plot()
    with timed("predict all"):
        if is_table:
            run.model.predict(data)
        else:
            for picture in _unpacked(file).glob("*/*"):
                mlp_core.predict(run.model, picture)


def by_command(file: Path) -> None:
    is_table = file.suffix == ".csv"
    command("import", "data", "add", "mine", file, *["--label", inputs.LABEL] * is_table)
    train = "train", "--dataset", "mine", "--json"
    run = json.loads(command("train", *train))["run"]
    command(f"train {MEMBERS} members", *train, "--set", f"members={MEMBERS}")
    everything = file if is_table else _unpacked(file)
    if not is_table:
        command("predict one", "predict", "--model", run, next(everything.glob("*/*")))
    command("predict all", "predict", "--model", run, everything)
    for ending in "safetensors", "onnx", "py", "zip":
        command(f"export .{ending}", "export", run, file.with_name(f"exported.{ending}"))


def with_shipped_models(folder: Path, drawings: Path) -> None:
    dark(DIGITS[7]).save(folder / "seven.png")
    command("predict a digit", "predict", folder / "seven.png")
    photo = ASSETS / "cifar10-samples/00-cat.png"
    command("predict a photo", "predict", "--dataset", "cifar10", photo)
    if drawings.exists():
        command("predict 10,098 drawings", "predict", "--json", "--drawings", drawings)


def other_tables(folder: Path, rows: int) -> None:
    for number, (what, content) in enumerate(inputs.other_tables(rows)):
        (file := folder / "table").write_bytes(content)
        command(f"import {what}", "data", "add", f"table {number}", file, "--label", inputs.LABEL)


def command(what: str, *words: object) -> bytes:
    with timed(what):
        done = subprocess.run([*COMMAND, *map(str, words)], cwd=ROOT, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def _unpacked(file: Path) -> Path:
    with zipfile.ZipFile(file) as archive:
        archive.extractall(file.with_suffix(""))
    return file.with_suffix("")
