"""Whole numbers and real pictures: how many `bn-5` reads, and how long finding the digits takes.

Needs drawings.jsonl.gz and pictures/real in MLP_LAB_DATA. Settings were chosen on the drawings'
first, third, fifth ... line, so the other half is held out. The pictures were all looked at.
"""

import os
import time
from pathlib import Path

import numpy as np

from mlp_core import LabError, load_model
from mlp_core.data.kinds.ink.drawings import drawing_lines, parse_drawing
from mlp_core.data.kinds.ink.scanning.paper import PHOTO_SIDE
from mlp_core.data.kinds.ink.strokes import Stroke, drawing_to_digit
from mlp_core.data.kinds.ink.symbols import Symbol, symbols_in_drawing, symbols_in_picture
from mlp_core.data.pictures import SUFFIXES, decode
from mlp_core.data.sources.shipped import MNIST
from tests.pictures import side_by_side

NUMBERS = 1500  # from each half
MODEL = load_model("mnist/bn-5")


def text_of(symbols: list[Symbol]) -> str:
    return "".join(map(str, MODEL.logits(np.stack([s.image for s in symbols])).argmax(axis=1)))


def drawn(name: str, drawings: list[tuple[list[Stroke], str | None]]) -> None:
    started = time.process_time()
    found = [(symbols_in_drawing(MNIST, strokes), strokes, label) for strokes, label in drawings]
    each = 1000 * (time.process_time() - started) / len(drawings)
    torn = [(strokes, label) for symbols, strokes, label in found if len(symbols) > 1]
    lost = sum(str(MODEL.logits(drawing_to_digit(s)[None]).argmax()) == label for s, label in torn)
    single = np.mean([text_of(symbols) == label for symbols, _, label in found])
    print(
        f"{name}: single digits {single:.2%}, {each:.1f} ms of CPU each; "
        f"{len(torn)} are split, of which {lost} would be right unsplit"
    )

    rng, right, seconds = np.random.default_rng(0), 0, 0.0
    for number in range(NUMBERS):
        chosen = [drawings[row] for row in rng.integers(len(drawings), size=2 + number % 2)]
        strokes = side_by_side([strokes for strokes, _ in chosen], rng)
        started = time.process_time()
        symbols = symbols_in_drawing(MNIST, strokes)
        seconds += time.process_time() - started
        right += text_of(symbols) == "".join(str(label) for _, label in chosen)
    each = 1000 * seconds / NUMBERS
    print(f"{name}: two and three digits {right / NUMBERS:.2%}, {each:.1f} ms of CPU each")


def pictured(folder: Path) -> None:
    right: dict[str, list[bool]] = {"single digits": [], "numbers": []}
    seconds: dict[bool, list[float]] = {True: [], False: []}
    for path in sorted(path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES):
        picture, label = decode(path.read_bytes()), path.stem.partition("__")[2]
        started = time.process_time()
        try:
            text = text_of(symbols_in_picture(MNIST, picture))
        except LabError as error:
            text = str(error)
        seconds[max(picture.size) >= PHOTO_SIDE].append(time.process_time() - started)
        right["numbers" if len(label) > 1 else "single digits"].append(text == label)
        if text != label:
            print(f"  {path.name}: {text}")
    for name, marks in right.items():
        print(f"real pictures: {sum(marks)} of {len(marks)} {name}")
    large, small = (1000 * np.mean(seconds[is_large]) for is_large in (True, False))
    print(f"CPU for a picture: {large:.0f} ms from {PHOTO_SIDE} pixels, and {small:.1f} ms below")


def main() -> None:
    data = Path(os.environ["MLP_LAB_DATA"])
    drawings = [parse_drawing(line) for _, line in drawing_lines(data / "drawings.jsonl.gz")]
    drawn("tuning half", drawings[::2])
    drawn("held-out half", drawings[1::2])
    pictured(data / "pictures" / "real")


if __name__ == "__main__":
    main()
