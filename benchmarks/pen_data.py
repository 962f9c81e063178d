"""The UNIPEN drawings, split by the institution that collected them, and read as users' are.

Styles, preprocessing and splitting are chosen on TUNING_SOURCES alone. The oldest styles
were chosen on every other line of all sources.
"""

import json
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from mlp_core.analysis.prediction import Prediction, predict_file
from mlp_core.data.kinds.ink.drawings import drawing_lines
from mlp_core.data.kinds.ink.strokes import Stroke
from mlp_core.models.model import Model

TUNING_SOURCES = ("syn", "gmd")

Drawing = tuple[list[Stroke], str]  # with its label


def by_source(path: Path) -> dict[str, list[Drawing]]:
    sources: dict[str, list[Drawing]] = {}
    for _, line in drawing_lines(path):
        record = json.loads(line)
        strokes = [np.array(stroke, float) for stroke in record["strokes"]]
        sources.setdefault(record["source"], []).append((strokes, str(record["label"])))
    return sources


def part_of(path: Path, tuning: bool = False) -> list[Drawing]:
    """The held-out sources' drawings, or else the others."""
    sources = by_source(path)
    return [d for name in sources if (name in TUNING_SOURCES) == tuning for d in sources[name]]


def answers(
    models: Sequence[Model], drawings: Iterable[Sequence[Stroke]]
) -> list[list[Prediction]]:
    """Each model's, for each drawing, by the way of `mlp-lab predict --drawings`."""
    lines = (json.dumps({"strokes": [np.asarray(s).tolist() for s in d]}) for d in drawings)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "drawings.jsonl").write_text("\n".join(lines), "utf-8")
        return [answer.predictions for answer in predict_file(models, path, drawings=True)]


def share_read(model: Model, drawings: Sequence[Drawing]) -> float:
    """A refusal counts as wrong."""
    given = answers([model], (strokes for strokes, _ in drawings))
    texts = [[answer.text for answer in own] for own in given]
    return float(np.mean([own == [label] for own, (_, label) in zip(texts, drawings, strict=True)]))
