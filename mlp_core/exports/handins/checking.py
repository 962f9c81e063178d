"""Measure a hand-in's model again, and say what is odd about it."""

import dataclasses
import hashlib
import math
from collections.abc import Sequence
from functools import cache

import msgspec
import numpy as np
from msgspec.structs import replace

from mlp_core.data.datasets import is_available, require
from mlp_core.data.description import MAX_LABEL_LENGTH
from mlp_core.data.names import one_line
from mlp_core.data.sources.shipped import is_shipped
from mlp_core.errors import LabError
from mlp_core.exports.handins.finding import Claims, Sent
from mlp_core.exports.handins.making import MAX_ANSWER_LENGTH, NAME_LINE
from mlp_core.models.model import Model
from mlp_core.models.shipped import SHIPPED, shipped_model
from mlp_core.models.tasks import MetricName
from mlp_core.runs.model_splits import split_of
from mlp_core.runs.registry import run_model
from mlp_core.runs.run import CLASS
from mlp_core.runs.sharing import keeps_test_back, withheld_split
from mlp_core.runs.workspace import Workspace
from mlp_core.training.scoring import baseline

MAX_NAME_LENGTH = 200
ROUNDING = 0.001  # a claim may be so far off: sums round differently on another computer
NAMED_TWINS = 3


class Row(msgspec.Struct, frozen=True):
    name: str
    student: str = ""
    answer: str = ""
    dataset: str = ""  # its title
    fingerprint: str = ""  # of the data set
    network: str = ""
    parameters: int | None = None
    metric: MetricName = "accuracy"
    claimed: Claims = (None, None)
    measured: Claims = (None, None)
    baseline: float | None = None  # on the test set
    withheld: float | None = None  # its score on a test split that was kept back
    weights: str = ""  # their hash
    given: str = ""  # the shipped or shared model that has the same weights
    problem: str = ""  # why nothing was measured
    file: str = ""  # where it is kept, if it came by a student's press

    @property
    def score(self) -> float | None:
        """What it is ranked by."""
        return self.measured[1] if self.withheld is None else self.withheld

    @property
    def misclaims(self) -> bool:
        pairs = zip(self.claimed, self.measured, strict=True)
        return not all(a is None or b is None or abs(a - b) <= ROUNDING for a, b in pairs)


def check(found: Sent, workspace: Workspace) -> Row:
    row = Row(one_line("/".join(found.path), MAX_NAME_LENGTH), *_name_and_answer(found.written))
    if not (model := found.model):
        return replace(row, problem=found.problem)
    net, weights = model.architecture, weights_hash(model)
    row = replace(
        row,
        dataset=one_line(model.dataset.title, MAX_LABEL_LENGTH),
        fingerprint=model.dataset.fingerprint or model.dataset.name,
        network=f"{net.name}, {net.activation}",
        parameters=net.parameter_count,
        metric=model.card.metrics.metric,
        claimed=found.claims,
        weights=weights,
    )
    try:
        return _measured(
            replace(row, given=_given(model, workspace).get(weights, "")), model, workspace
        )
    except LabError as error:
        return replace(row, problem=f"Not measured. {error}")


def remarks(row: Row, twins: Sequence[str]) -> list[str]:
    more = f" and {len(twins) - NAMED_TWINS} more" * (len(twins) > NAMED_TWINS)
    said = {
        row.problem: bool(row.problem),
        "The claim differs from what was measured.": row.misclaims,
        f"Same weights as {', '.join(twins[:NAMED_TWINS])}{more}.": bool(twins),
    }
    return [remark for remark, holds in said.items() if holds]


def weights_hash(model: Model) -> str:
    """Of the weights alone, so that another name, format or claim hides nothing."""
    digest = hashlib.sha256()
    for name in sorted(model.weights):
        digest.update(model.weights[name].astype("<f4").tobytes())
    return digest.hexdigest()


@np.errstate(all="ignore")  # huge weights overflow
def _measured(row: Row, model: Model, workspace: Workspace) -> Row:
    given = model.dataset
    dataset = given if is_available(given) else workspace.own_copy(given)
    if not is_shipped(dataset) and not is_available(dataset):
        raise LabError(
            "You do not have its data set. Add the student's file, unchanged, on the Data "
            "page, and then this hand-in again."
        )
    require(dataset)
    here = dataclasses.replace(model, dataset=dataset)
    splits = [split_of(here, "validation"), split_of(here, "test")]
    splits += [withheld_split(dataset)] if keeps_test_back(dataset) else []
    validation, test, *withheld = scores = [float(model.score(*each).value) for each in splits]
    if not all(map(math.isfinite, scores)):
        raise LabError("Its answers are too large for a number.")
    guessed = baseline(dataset, row.metric)
    return replace(
        row, measured=(validation, test), baseline=guessed, withheld=next(iter(withheld), None)
    )


def _name_and_answer(written: str) -> tuple[str, str]:
    lines = written[: 2 * MAX_ANSWER_LENGTH].splitlines() or [""]
    name = lines.pop(0).removeprefix(NAME_LINE.strip()) if written.startswith(NAME_LINE) else ""
    answer = "\n".join(one_line(line, MAX_ANSWER_LENGTH) for line in lines)
    return one_line(name, MAX_LABEL_LENGTH), answer.strip()[:MAX_ANSWER_LENGTH]


def _given(model: Model, workspace: Workspace) -> dict[str, str]:
    """By their weights' hash, the models for its data set that every student has."""
    shared = Workspace(workspace.store, CLASS).runs()
    alike = (run for run in shared if run.dataset.fingerprint == model.dataset.fingerprint)
    found = {weights_hash(run_model(workspace.store, r)): f"the shared {r.tag}" for r in alike}
    return found | (_shipped_hashes(model.dataset.name) if is_shipped(model.dataset) else {})


@cache
def _shipped_hashes(dataset: str) -> dict[str, str]:
    ids = (model_id for model_id in SHIPPED if model_id.startswith(f"{dataset}/"))
    return {weights_hash(shipped_model(each)): f"the shipped {each}" for each in ids}
