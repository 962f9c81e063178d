"""Numbers and real pictures: how many `bn-5` reads, and how long that takes.

Needs drawings.jsonl.gz and pictures/real in MLP_LAB_DATA. `pen_data.py` says which sources are held
out. Numbers are composed from their digits, with generated signs. The pictures were all looked at.
"""

import time
from pathlib import Path

import numpy as np

from benchmarks.pen_data import Drawing, answers, data_folder, part_of, share_read
from mlp_core import load_model
from mlp_core.analysis.prediction import predict_file
from mlp_core.data.kinds.ink.strokes import Stroke
from tests.pictures import side_by_side

NUMBERS = 1500  # of each kind
SIGNED = ("-0", "0.0", "0,0", "-0.0", ".0", "00.0")  # with 0 for any digit
HEIGHT, TOP = 55, 100  # of the digits in those, on the canvas
MODEL = load_model("mnist/bn-5")


def whole(digits: list[Drawing], count: int, rng: np.random.Generator) -> Drawing:
    strokes, labels = zip(*(digits[n] for n in rng.integers(len(digits), size=count)), strict=True)
    return side_by_side(strokes, rng), "".join(labels)


def signed(digits: list[Drawing], form: str, rng: np.random.Generator) -> Drawing:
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


def drawn(name: str, digits: list[Drawing]) -> None:
    torn = [own for own in answers([MODEL], (s for s, _ in digits)) if own[0].label is None]
    print(f"{name}: {len(torn)} of {len(digits):,} single digits are split")
    rng = np.random.default_rng(0)
    kinds = {
        "two and three digits": [whole(digits, 2 + n % 2, rng) for n in range(NUMBERS)],
        "with signs": [signed(digits, SIGNED[n % len(SIGNED)], rng) for n in range(NUMBERS)],
    }
    for kind, numbers in kinds.items():
        started, share = time.process_time(), share_read(MODEL, numbers)
        each = 1000 * (time.process_time() - started) / NUMBERS
        print(f"{name}: {kind} {share:.2%}, {each:.1f} ms of CPU each", flush=True)


def pictured(folder: Path) -> None:
    right: dict[str, list[bool]] = {"single digits": [], "numbers": []}
    seconds = []
    for path in sorted(folder.glob("*__*")):
        label, started = path.stem.partition("__")[2], time.process_time()
        (answer,) = predict_file([MODEL], path)
        seconds.append(time.process_time() - started)
        text = answer.error or answer.predictions[0].text
        right["numbers" if len(label) > 1 else "single digits"].append(text == label)
        if text != label:
            print(f"  {path.name}: {text}")
    for name, marks in right.items():
        print(f"real pictures: {sum(marks)} of {len(marks)} {name}")
    print(f"CPU for a picture: median {1000 * np.median(seconds):.0f} ms")


if __name__ == "__main__":
    drawn("tuning sources", part_of(data_folder() / "drawings.jsonl.gz", tuning=True))
    drawn("held-out sources", part_of(data_folder() / "drawings.jsonl.gz"))
    pictured(data_folder() / "pictures" / "real")
