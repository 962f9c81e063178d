"""How long `mlp-lab data add` takes for the largest tables, without Python's start.

python -m benchmarks.table_imports
"""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.own_tables import command
from mlp_core.data.collection import MAX_EXAMPLES
from mlp_core.data.datasets import load_split
from mlp_core.data.sources.shipped import MNIST
from tests.workbooks import workbook


def files() -> Iterator[tuple[str, bytes]]:
    """Mostly an identifier, eight numbers, two categories and a label."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(50, 20, (MAX_EXAMPLES, 8))
    words = rng.choice(["red", "green", "blue", "grey"], (MAX_EXAMPLES, 3))

    def table(numbers: np.ndarray, words: np.ndarray) -> pd.DataFrame:
        parts = pd.DataFrame(numbers).add_prefix("x"), pd.DataFrame(words, columns=[*"ab", "label"])
        return pd.concat(parts, axis=1).reset_index(names="id")

    usual = table(numbers.round(2), words)
    yield "CSV", usual.to_csv(index=False).encode()
    yield "CSV, decimal commas", usual.to_csv(index=False, sep=";", decimal=",").encode()
    longest = table(rng.normal(size=(MAX_EXAMPLES, 26)).round(8), words)
    yield "CSV, 30 columns, no number twice", longest.to_csv(index=False).encode()
    copies = numbers[::5].repeat(5, axis=0) + rng.normal(0, 0.1, numbers.shape)
    copied = table(copies.round(2), words[::5].repeat(5, axis=0))
    yield "CSV, near copies", copied.to_csv(index=False).encode()
    yield "Parquet", usual.to_parquet()
    yield "workbook", workbook({"Sheet1": [list(usual), *usual.to_numpy().tolist()]})
    splits = load_split(MNIST, "train"), load_split(MNIST, "validation")
    rows = np.concatenate([np.c_[y, x.reshape(len(x), -1)] for x, y in splits])
    header = ",".join(["label", *(f"pixel{n}" for n in range(784))])
    texts = np.array([str(value) for value in range(256)], object)
    yield "CSV of pixels", "\n".join([header, *map(",".join, texts[rows])]).encode()


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["MLP_LAB_HOME"] = home
        for number, (name, content) in enumerate(files()):
            (path := Path(home) / "table").write_bytes(content)
            wall, cpu = time.perf_counter(), time.process_time()
            added = command("data", "add", f"table {number}", path)
            took = f"{time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.1f} s of CPU)"
            size = f"{sum(added['counts'].values()):,} rows, {len(content) / 2**20:.0f} MB"
            print(f"{name}: {size}, {took}", flush=True)


if __name__ == "__main__":
    main()
