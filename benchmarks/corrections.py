"""Keep a misread drawing as on Predict, and train: is it learned, and how much else is lost?

    python -m benchmarks.corrections [--tuning] [SETTING=VALUE ...]

Needs the drawings and the letters in MLP_LAB_DATA. The recipe was chosen with --tuning, on the
sources that `pen_data.py` does not hold out. A capital that is kept as a digit stands for a way of
writing that the network has never seen.
"""

from argparse import ArgumentParser
from functools import partial

import numpy as np

from benchmarks.harness import DATA, new_home
from benchmarks.pen_data import Drawing, answers, part_of, share_read
from mlp_core import load_model
from mlp_core.data.kinds.ink import prepare_drawing
from mlp_core.data.sources.corrections import corrected, starter, starter_name
from mlp_core.data.sources.shipped import MNIST
from mlp_core.models.model import Model
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.registry import run_model
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.training.presets import make_recipe
from tests.helpers import finish, start

TRIES, OTHERS = 18, 1500
SHIPPED = load_model("mnist/bn-5")


def trained_on(drawings: list[Drawing], settings: dict[str, str]) -> Model:
    data = OwnData(workspace := Workspace(Store()))
    dataset = data.add(starter_name(MNIST), starter(MNIST))
    for strokes, label in drawings:
        pixels = prepare_drawing(MNIST, strokes)
        change = partial(corrected, label=label, pixels=pixels, whole=pixels)
        dataset = data.edit(dataset.name, change)
    recipe = make_recipe(dataset).changed(settings)
    return run_model(workspace.store, finish(workspace, start(workspace, recipe)), "best")


def misread(drawings: list[Drawing]) -> list[Drawing]:
    """Without those that are split, which no training mends."""
    given = answers([SHIPPED], (strokes for strokes, _ in drawings))
    pairs = zip(drawings, given, strict=True)
    return [d for d, (answer,) in pairs if answer.label is not None and answer.text != d[1]]


def report(
    title: str, tries: list[list[Drawing]], others: list[Drawing], settings: dict[str, str]
) -> None:
    learned, kept = 0, []
    for drawings in tries:
        with new_home():
            model = trained_on(drawings, settings)
            learned += round(len(drawings) * share_read(model, drawings))
            kept.append(share_read(model, others))
    print(
        f"{title}: {learned} of {sum(map(len, tries))} learned; other drawings "
        f"{np.mean(kept):.2%}, at worst {min(kept):.2%}",
        flush=True,
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*")
    parser.add_argument("--tuning", action="store_true")
    args, rng = parser.parse_args(), np.random.default_rng(0)
    settings = dict(pair.split("=") for pair in args.settings)
    digits, letters = (
        [drawings[row] for row in rng.permutation(len(drawings))]
        for name in ("drawings", "letters")
        for drawings in [part_of(DATA / f"{name}.jsonl.gz", args.tuning)]
    )
    others, wrong = digits[:OTHERS], misread(digits[OTHERS:])[:TRIES]
    odd = misread([(strokes, str(rng.integers(10))) for strokes, _ in letters[:100]])[:TRIES]
    print(f"The shipped bn-5 reads {share_read(SHIPPED, others):.2%} of the other drawings")
    report("One misread digit", [[drawing] for drawing in wrong], others, settings)
    report("All of them at once", [wrong], others, settings)
    report("Three capitals, as any digits", [odd[n::6] for n in range(6)], others, settings)


if __name__ == "__main__":
    main()
