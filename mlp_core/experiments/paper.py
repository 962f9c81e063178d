"""The IOC-NN paper's claims (Sivaprasad et al., arXiv 2006.05103), each put to a search.

They are searches like any other, and what is stored of each is its table. Both twins have the
learning rate that suited the convex one on validation: the free one does as well at any.
"""

import csv
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from mlp_core.data.description import Dataset
from mlp_core.experiments.search.plan import Plan, Settings, make_plan
from mlp_core.experiments.search.results import Spread, pooled, spread
from mlp_core.paths import ASSETS
from mlp_core.setting import as_text
from mlp_core.training.presets import make_recipe

SEEDS, FEW = 3, 10_000  # with few images, a network has the chance to learn them by heart
NETWORK: dict[str, Any] = {"depth": 3, "width": 800, "batchnorm": True}
TRAINING: dict[str, Any] = {"optimiser": "adamw", "learning_rate": 0.003, "schedule": "cosine"}
TRAINING |= {"batch_size": 256, "epochs": 20, "bfloat16": True}
TWINS = {"convex": (True, False)}
ENSEMBLES = {"members": (1, 3), "gate": (False, True)}


@cache
def plans(dataset: Dataset) -> dict[str, Plan]:
    """By the name of the file that has each one's table."""

    def plan(varied: Mapping[str, Sequence[object]], **changes: Any) -> Plan:
        basis = make_recipe(dataset, "ioc-nn", "original", **NETWORK | TRAINING | changes)
        return make_plan(basis, varied, SEEDS)

    return {
        "twins": plan(TWINS | {"train_size": (FEW // 4, FEW, dataset.train_size)}),
        "noise": plan(TWINS | {"label_noise": (0, 0.4, 0.8, 1)}, train_size=FEW, epochs=30),
        "ensembles": plan(ENSEMBLES, train_size=FEW, epochs=5, repeats=4),
    }


def table_file(dataset: Dataset, search: str) -> Path:
    return ASSETS / "results" / f"{dataset.name}-{search}.csv"


class Claim(NamedTuple):
    """That, in a search, a measure is better with these settings than with the `rival` ones."""

    says: str
    search: str
    measure: str
    settings: Settings  # of what is left out, the largest value counts
    rival: Settings
    is_lower_better: bool = False


CONVEX, FREE = {"convex": True}, {"convex": False}
WRONG, RANDOM, EXPERTS = {"label_noise": 0.4}, {"label_noise": 1.0}, {"members": 3, "gate": True}
CLAIMS = {
    "overfitting": Claim("It overfits less", "twins", "gap", CONVEX, FREE, True),
    "accuracy": Claim("It is more accurate", "twins", "val_score", CONVEX, FREE),
    "by-heart": Claim(
        "It learns fewer random labels by heart",
        *("noise", "last_train_score", CONVEX | RANDOM, FREE | RANDOM, True),
    ),
    "wrong-labels": Claim(
        "With 40% random labels, it ends up more accurate",
        *("noise", "last_val_score", CONVEX | WRONG, FREE | WRONG),
    ),
    "stopped-early": Claim(
        "Also if both stop at their best epoch?",
        *("noise", "val_score", CONVEX | WRONG, FREE | WRONG),
    ),
    "experts": Claim(
        "Three convex experts beat one convex network",
        *("ensembles", "val_score", EXPERTS, {"members": 1}),
    ),
    "gate": Claim(
        "Does their gate beat a plain mean?",
        "ensembles",
        "val_score",
        EXPERTS,
        {"gate": False},
    ),
}


def stored(dataset: Dataset, search: str, measure: str, settings: Settings) -> Spread:
    """One measure of the runs that have these settings, over their seeds."""
    wanted = {name: as_text(value) for name, value in settings.items()}
    with table_file(dataset, search).open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if wanted.items() <= row.items()]
    found = spread(float(row[measure]) for row in rows)
    assert found is not None
    return found


def put_to_the_test(claim: Claim, dataset: Dataset) -> tuple[str, Spread, Spread]:
    """Whether it holds, and the two values that say so."""
    largest = {name: max(values) for name, values in plans(dataset)[claim.search].varied.items()}
    own, rival = (
        stored(dataset, claim.search, claim.measure, largest | settings)
        for settings in (claim.settings, claim.rival)
    )
    lead = rival.mean - own.mean if claim.is_lower_better else own.mean - rival.mean
    return "unclear" if abs(lead) <= pooled(own, rival) else "yes" if lead > 0 else "no", own, rival
