"""How much real handwriting the shipped models read.

    python -m benchmarks.handwriting [drawn] [numbers] [uploaded] [pictures]

Needs drawings.jsonl.gz and pictures/real in MLP_LAB_DATA. `pen_data.py` says which sources are held
out. A refusal counts as wrong, and so does a digit that is split in two.
"""

import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.harness import DATA, new_home
from benchmarks.pen_data import TUNING_SOURCES, Drawing, answers, by_source, part_of, share_read
from mlp_core import LabError, load_model, predict
from mlp_core.data.kinds.ink.strokes import Stroke
from mlp_core.data.kinds.ink.symbols import symbols_in_drawing
from mlp_core.data.sources.shipped import MNIST
from mlp_core.exports.preparing import preparing_code
from mlp_core.models.architecture import NETWORKS
from tests.pictures import VARIANTS, side_by_side

DRAWINGS, MODEL = DATA / "drawings.jsonl.gz", load_model("mnist/bn-5")
UPLOADS, NUMBERS = 30, 1500  # of each kind
SIGNED = ("-0", "0.0", "0,0", "-0.0", ".0", "00.0")  # with 0 for any digit
HEIGHT, TOP = 55, 100  # of the digits in those, on the canvas


def drawn() -> None:
    """Single digits, by every model."""
    models = [load_model(f"mnist/{name}") for name in NETWORKS]
    right: dict[str, np.ndarray] = {}  # (drawings, models)
    for source, drawings in by_source(DRAWINGS).items():
        strokes, labels = zip(*drawings, strict=True)
        texts = [[answer.text for answer in own] for own in answers(models, strokes)]
        right[source] = np.array(texts) == np.array(labels)[:, None]
    others = [source for source in right if source not in TUNING_SOURCES]
    rows = {f"  {source}": right[source] for source in sorted(others)}
    rows["held out"] = np.vstack([right[source] for source in others])
    rows["tuning"] = np.vstack([right[source] for source in TUNING_SOURCES])
    strokes, labels = zip(*part_of(DRAWINGS), strict=True)
    shrunk = np.stack([symbols_in_drawing(MNIST, own, centre=False)[0].image for own in strokes])
    read = np.transpose([model.logits(shrunk).argmax(axis=1) for model in models])
    rows["held out, not centred"] = read == np.array(labels, int)[:, None]
    print(f"{'':29}", *(f"{name:>12}" for name in NETWORKS))
    for name, marks in rows.items():
        print(f"{name:22} {len(marks):6,}", *(f"{share:12.2%}" for share in marks.mean(axis=0)))


def numbers() -> None:
    """They are composed from the digits, with generated signs."""
    for name, tuning in ("tuning sources", True), ("held-out sources", False):
        digits, rng = part_of(DRAWINGS, tuning), np.random.default_rng(0)
        split = sum(own[0].label is None for own in answers([MODEL], (s for s, _ in digits)))
        print(f"{name}: {split} of {len(digits):,} single digits are split")
        kinds = {
            "two and three digits": [_whole(digits, 2 + n % 2, rng) for n in range(NUMBERS)],
            "with signs": [_signed(digits, SIGNED[n % len(SIGNED)], rng) for n in range(NUMBERS)],
        }
        for kind, composed in kinds.items():
            started, share = time.process_time(), share_read(MODEL, composed)
            each = 1000 * (time.process_time() - started) / NUMBERS
            print(f"{name}: {kind} {share:.2%}, {each:.1f} ms of CPU each", flush=True)


def uploaded() -> None:
    """Drawings, rendered and saved in many ways."""
    held_out = part_of(DRAWINGS)
    some = [held_out[row] for row in np.random.default_rng(0).permutation(len(held_out))[:UPLOADS]]
    right = round(UPLOADS * share_read(MODEL, some))
    print(f"bn-5 on {UPLOADS} held-out drawings: {right} right from the canvas, and as files:")
    with new_home() as home:
        for variant, save in VARIANTS.items():
            right = 0
            for strokes, label in some:
                (file := home / "picture").write_bytes(save(strokes))
                right += _read_by_app(file) == label
            print(f"  {variant:28} {right}", flush=True)


def pictures() -> None:
    """People's own, on which the app and the code in an export were both tuned."""
    labels = {file: file.stem.partition("__")[2] for file in DATA.glob("pictures/real/*__*")}
    digits = [file for file, label in labels.items() if len(label) == 1]
    exec(code := preparing_code(MNIST), exported := dict[str, Any]())

    def by_export(file: Path) -> str:
        with suppress(ValueError):
            return str(MODEL.logits(exported["prepare"](file)[None]).argmax())
        return ""

    def resized(file: Path) -> str:
        image = np.array(Image.open(file).convert("L").resize((28, 28)))
        with suppress(LabError):
            return str(MODEL.logits(image[None]).argmax())
        return ""

    for name, read, files in (
        ("numbers, by the app", _read_by_app, [*labels.keys() - digits]),
        ("digits, by the app", _read_by_app, digits),
        (f"digits, by an export's {len(code.splitlines())} lines", by_export, digits),
        ("digits, with a plain resize", resized, digits),
    ):
        right = sum(read(file) == labels[file] for file in files)
        print(f"Real pictures of {name}: {right} of {len(files)}", flush=True)


def _read_by_app(file: Path) -> str:
    with suppress(LabError):
        return predict(MODEL, file)[0].text
    return ""


def _whole(digits: list[Drawing], count: int, rng: np.random.Generator) -> Drawing:
    strokes, labels = zip(*(digits[n] for n in rng.integers(len(digits), size=count)), strict=True)
    return side_by_side(strokes, rng), "".join(labels)


def _signed(digits: list[Drawing], form: str, rng: np.random.Generator) -> Drawing:
    strokes: list[Stroke] = []
    label, left = "", 0.0
    for place in form:
        own, name = (
            digits[rng.integers(len(digits))] if place == "0" else (_sign(place, rng), place)
        )
        if place == "0":
            points = np.concatenate(own)
            size = np.ptp(points, axis=0)
            scale, corner = rng.uniform(0.9, 1.1) / size.max(), points.min(axis=0)
            own = [(stroke - corner - (0, size[1] / 2)) * scale + (0, 0.5) for stroke in own]
        strokes += [(stroke + np.array([left, 0])) * HEIGHT + (5, TOP) for stroke in own]
        label, left = label + name, left + np.concatenate(own)[:, 0].max() + rng.uniform(0.08, 0.35)
    return strokes, label


def _sign(name: str, rng: np.random.Generator) -> list[Stroke]:
    """Beside digits that reach from 0 down to 1."""
    ends = {
        "-": [(0, 0.5), (rng.uniform(0.25, 0.7), rng.normal(0.5, 0.04))],
        ".": [(0, 0.97), (rng.uniform(0, 0.06), rng.normal(0.97, 0.02))],
        ",": [(0.1, 0.9), (0, rng.uniform(1.12, 1.27))],
    }
    return [np.array(ends[name]) + np.array([0, rng.normal(0, 0.06)])]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (drawn, numbers, uploaded, pictures)}
    for asked in sys.argv[1:] or parts:
        parts[asked]()
