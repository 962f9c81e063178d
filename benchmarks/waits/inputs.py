"""Made-up inputs, as untidy as people's own."""

import io
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from mlp_core.data.collection import MAX_EXAMPLES
from mlp_core.data.datasets import load_split
from mlp_core.data.sources.shipped import MNIST
from mlp_core.exports import export_model
from mlp_core.exports.handins.finding import only_model
from mlp_core.exports.handins.making import MODEL
from tests.picture_sets import PHOTOS, zipped
from tests.pictures import DIGITS, ink, saved
from tests.scenes import THINGS, held_up, thing
from tests.workbooks import workbook

LABEL = "outcome"


def table(rows: int, is_amount: bool = False) -> pd.DataFrame:
    """An identifier, a date, eight numbers with gaps, two categories and a label."""
    rng = np.random.default_rng(rows)
    numbers = rng.normal(size=(rows, 8))
    colours, towns = rng.integers(4, size=rows), rng.integers(30, size=rows)
    signal = numbers[:, 0] * numbers[:, 1] + np.sin(numbers[:, 2]) + colours / 2
    signal += rng.normal(0, 0.3, rows)
    numbers[rng.random(numbers.shape) < 0.02] = np.nan
    frame = pd.DataFrame((50 + 20 * numbers).round(2)).add_prefix("x").reset_index(names="id")
    frame["date"] = (np.datetime64("2020-01-01") + rng.integers(2000, size=rows)).astype(str)
    frame["colour"] = np.array(["red", "green", "blue", "grey"])[colours]
    frame["town"] = [f"Town {town}" for town in towns]
    classes = np.array(["low", "middle", "high"])[np.digitize(signal, [0, 1.5])]
    return frame.assign(**{LABEL: (900 + 100 * signal).round(1) if is_amount else classes})


def csv(frame: pd.DataFrame, **options: str) -> bytes:
    return frame.to_csv(index=False, **options).encode()


def other_tables(rows: int) -> Iterator[tuple[str, bytes]]:
    """Each way of saving or filling a table that takes a path of its own."""
    usual, rng = table(rows), np.random.default_rng(0)
    yield "decimal commas", csv(usual, sep=";", decimal=",")
    yield "Parquet", usual.to_parquet()
    yield "workbook", workbook({"Sheet1": [list(usual), *usual.fillna("").to_numpy().tolist()]})
    wide = pd.DataFrame(rng.normal(size=(rows, 29)).round(8)).add_prefix("x")
    yield "30 columns", csv(wide.assign(**{LABEL: usual[LABEL]}))
    copies = usual.iloc[np.arange(rows) // 5].drop(columns="id")
    copies[[f"x{n}" for n in range(8)]] += rng.normal(0, 0.1, (rows, 8)).round(2)
    yield "near copies", csv(copies)
    images, labels = load_split(MNIST, "train").take(np.arange(rows * 6 // 10) % MNIST.train_size)
    texts = np.array([str(value) for value in range(256)], object)
    header = ",".join([LABEL, *(f"pixel{n}" for n in range(784))])
    lines = map(",".join, texts[np.c_[labels, images.reshape(len(images), -1)]])
    yield f"{len(images):,} rows of pixels", "\n".join([header, *lines]).encode()


def photos(count: int) -> bytes:
    """Three things before blurred photos, as JPEGs of 640 × 480."""
    rng, files = np.random.default_rng(count), {}
    for number, name in zip(range(count), THINGS * count, strict=False):
        behind = Image.fromarray(rng.choice(PHOTOS))
        scene = held_up(thing(name, int(rng.integers(120, 300))), behind, rng)
        files[f"{name}/{number}.jpg"] = saved(scene, "JPEG")
    return zipped(files)


def writing(count: int) -> bytes:
    """Scans of five signs, as JPEGs of 280 × 280."""
    rng, files = np.random.default_rng(count), {}
    for number in range(count):
        strokes = [s + rng.normal(0, 8, np.shape(s)) for s in DIGITS[number % 5]]
        page = ImageOps.invert(ink(strokes, pen=int(rng.integers(5, 16))))
        files[f"sign {number % 5}/{number}.jpg"] = saved(page, "JPEG")
    return zipped(files)


def homework(content: bytes, students: int) -> bytes:
    """A learning platform's ZIP of one hand-in with different weights, sent in five ways.

    The fifth way has no model, and each tenth ZIP is cut short.
    """
    model, sent = only_model("work.zip", content), dict[str, bytes]()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    for student in range(students):
        weights = {name: value * (1 + student / 1000) for name, value in model.weights.items()}
        own = files | {MODEL: export_model(replace(model, weights=weights), "safetensors")}
        unpacked = {f"my work/{name}": file for name, file in own.items()}
        from_a_mac = unpacked | {f"__MACOSX/my work/._{name}": b"?" for name in own}
        ways = [
            {"work.zip": zipped(own)[: None if student % 10 else 999]},
            {"Archive.zip": zipped(from_a_mac), "report.pdf": b"%PDF"},
            {"final.zip": zipped({"work.zip": zipped(own), "notes.docx": b"PK"})},
            unpacked,
            {"report.pdf": b"%PDF", "model.pth": b"?"},
        ]
        folder = f"Student {student}_{student}_assignsubmission_file"
        sent |= {f"{folder}/{name}": file for name, file in ways[student % len(ways)].items()}
    return zipped(sent)


def _table_file(rows: int, is_amount: bool) -> bytes:
    return csv(table(rows, is_amount))


# By name: its file's ending, what makes that, and its small and its large size.
SUBJECTS: dict[str, tuple[str, Callable[[int], bytes], int, int]] = {
    "classes": (".csv", partial(_table_file, is_amount=False), 500, MAX_EXAMPLES),
    "amounts": (".csv", partial(_table_file, is_amount=True), 500, MAX_EXAMPLES),
    "photos": (".zip", photos, 30, 600),
    "writing": (".zip", writing, 50, 2000),
}
