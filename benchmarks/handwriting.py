"""Accuracy on real pen strokes: as drawings, then rendered and saved in many ways as uploads.

Needs drawings.jsonl.gz in MLP_LAB_DATA. Settings were chosen on its first, third, fifth ... line,
so the other half is held out.
"""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from mlp_core import LabError, load_model
from mlp_core.data.kinds.ink.drawings import drawing_lines, parse_drawing
from mlp_core.data.kinds.ink.strokes import drawing_to_digit
from mlp_core.data.kinds.ink.symbols import symbols_in_picture
from mlp_core.data.pictures import decode
from mlp_core.data.sources.shipped import MNIST
from mlp_core.models.architecture import NETWORKS
from tests.pictures import VARIANTS

UPLOADS = 30


def main() -> None:
    path = Path(os.environ["MLP_LAB_DATA"]) / "drawings.jsonl.gz"
    drawings = [parse_drawing(line) for _, line in drawing_lines(path)]
    labels = np.array([int(str(label)) for _, label in drawings])
    centred, shrunk = (
        np.stack([drawing_to_digit(strokes, centre) for strokes, _ in drawings])
        for centre in (True, False)
    )
    for name in NETWORKS:
        model = load_model(f"mnist/{name}")
        print(
            f"{name:13} all {model.accuracy(centred, labels):.2%}, "
            f"tuning half {model.accuracy(centred[::2], labels[::2]):.2%}, "
            f"held out {model.accuracy(centred[1::2], labels[1::2]):.2%}, "
            f"without centring {model.accuracy(shrunk, labels):.2%}"
        )

    model = load_model("mnist/bn-5")
    rows = 2 * np.random.default_rng(0).permutation(len(labels) // 2)[:UPLOADS] + 1
    right = round(UPLOADS * model.accuracy(centred[rows], labels[rows]))
    print(f"\nbn-5 on {UPLOADS} held-out drawings: {right} right from the canvas, and as files:")
    for variant, save in VARIANTS.items():
        right = 0
        for row in rows:
            with suppress(LabError):
                symbols = symbols_in_picture(MNIST, decode(save(drawings[row][0])))
                digits = model.logits(np.stack([s.image for s in symbols])).argmax(axis=1)
                right += digits.tolist() == [labels[row]]
        print(f"  {variant:28} {right}", flush=True)


if __name__ == "__main__":
    main()
