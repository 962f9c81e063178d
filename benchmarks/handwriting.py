"""Accuracy on real pen strokes: as drawings, then rendered and saved in many ways as uploads.

Needs drawings.jsonl.gz in MLP_LAB_DATA. `pen_data.py` says which sources are held out. A digit that
is split in two counts as wrong. With --quick, the uploads are left out.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.pen_data import TUNING_SOURCES, answers, by_source, data_folder, part_of, share_read
from mlp_core import load_model
from mlp_core.analysis.prediction import predict_file
from mlp_core.data.kinds.ink.symbols import symbols_in_drawing
from mlp_core.data.sources.shipped import MNIST
from mlp_core.models.architecture import NETWORKS
from tests.pictures import VARIANTS

UPLOADS = 30


def drawn(path: Path) -> None:
    models = [load_model(f"mnist/{name}") for name in NETWORKS]
    right: dict[str, np.ndarray] = {}  # (drawings, models)
    for source, drawings in by_source(path).items():
        strokes, labels = zip(*drawings, strict=True)
        texts = [[answer.text for answer in own] for own in answers(models, strokes)]
        right[source] = np.array(texts) == np.array(labels)[:, None]
    others = [source for source in right if source not in TUNING_SOURCES]
    rows = {f"  {source}": right[source] for source in sorted(others)}
    rows["held out"] = np.vstack([right[source] for source in others])
    rows["tuning"] = np.vstack([right[source] for source in TUNING_SOURCES])
    strokes, labels = zip(*part_of(path), strict=True)
    shrunk = np.stack([symbols_in_drawing(MNIST, own, centre=False)[0].image for own in strokes])
    read = np.transpose([model.logits(shrunk).argmax(axis=1) for model in models])
    rows["held out, not centred"] = read == np.array(labels, int)[:, None]
    print(f"{'':29}", *(f"{name:>12}" for name in NETWORKS))
    for name, marks in rows.items():
        print(f"{name:22} {len(marks):6,}", *(f"{share:12.2%}" for share in marks.mean(axis=0)))


def uploaded(path: Path, file: Path) -> None:
    model, held_out = load_model("mnist/bn-5"), part_of(path)
    some = [held_out[row] for row in np.random.default_rng(0).permutation(len(held_out))[:UPLOADS]]
    right = round(UPLOADS * share_read(model, some))
    print(f"\nbn-5 on {UPLOADS} held-out drawings: {right} right from the canvas, and as files:")
    for variant, save in VARIANTS.items():
        right = 0
        for strokes, label in some:
            file.write_bytes(save(strokes))
            (answer,) = predict_file([model], file)
            right += [prediction.text for prediction in answer.predictions] == [label]
        print(f"  {variant:28} {right}", flush=True)


if __name__ == "__main__":
    drawn(data_folder() / "drawings.jsonl.gz")
    if "--quick" not in sys.argv:
        with tempfile.TemporaryDirectory() as folder:
            uploaded(data_folder() / "drawings.jsonl.gz", Path(folder) / "picture")
