"""How many real pictures the code in an export reads, beside the app and a plain resize.

Needs pictures/real in MLP_LAB_DATA. Both kinds of code were tuned on pictures from that folder.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from mlp_core import load_model, predict
from mlp_core.exports.preparing import preparing_code


def main() -> None:
    files = sorted((Path(os.environ["MLP_LAB_DATA"]) / "pictures/real").glob("*__?.*"))
    model = load_model("mnist/bn-5")
    dataset, exported = model.dataset, dict[str, Any]()
    exec(code := preparing_code(dataset), exported)

    def read(image: np.ndarray) -> str:
        return str(model.logits(image[None]).argmax())

    ways: dict[str, Callable[[Path], str]] = {
        "the app": lambda file: predict(model, file)[0].text,
        f"the export's {len(code.splitlines())} lines": lambda file: read(
            exported["prepare"](file)
        ),
        "a plain resize": lambda f: read(np.array(Image.open(f).convert("L").resize((28, 28)))),
    }
    for name, way in ways.items():
        right = np.zeros(len(files), bool)
        for place, file in enumerate(files):
            with suppress(ValueError):  # a refusal counts as wrong
                right[place] = way(file) == file.stem[-1]
        print(f"{name:22} {right.sum():3} of {len(files)}", flush=True)


if __name__ == "__main__":
    main()
