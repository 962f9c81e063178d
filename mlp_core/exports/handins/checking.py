"""A lecturer's table of hand-ins. Nothing is stored, so no limit on runs applies."""

import csv
import hashlib
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from mlp_core.data.datasets import is_available, load_split, require
from mlp_core.data.description import MAX_LABEL_LENGTH
from mlp_core.data.names import natural_order, one_line
from mlp_core.data.sources.shipped import is_shipped
from mlp_core.data.sources.tables.writing import escaped
from mlp_core.errors import LabError
from mlp_core.exports.handins.finding import Claims, Found, find_models
from mlp_core.exports.handins.making import DECIMALS
from mlp_core.models.model import Model
from mlp_core.models.shipped import SHIPPED, shipped_model
from mlp_core.models.tasks import MetricName
from mlp_core.runs.workspace import Workspace
from mlp_core.training.scoring import baseline

MAX_ROWS = 500
MAX_NAME_LENGTH = 200
ROUNDING = 0.001  # a claim may be so far off: sums round differently on another computer
NAMED_TWINS = 3
SCORE_COLUMNS = ("claimed_val", "claimed_test", "measured_val", "measured_test", "baseline_test")


class Row(NamedTuple):
    name: str
    dataset: str = ""  # its title
    network: str = ""
    parameters: int | None = None
    metric: MetricName = "accuracy"
    claimed: Claims = (None, None)
    measured: Claims = (None, None)
    baseline: float | None = None  # on the test set
    weights: str = ""  # their hash
    shipped: str = ""  # the ID of the model that comes with MLP Lab, if it has the same weights
    problem: str = ""  # why nothing was measured

    @property
    def misclaims(self) -> bool:
        pairs = zip(self.claimed, self.measured, strict=True)
        return not all(a is None or b is None or abs(a - b) <= ROUNDING for a, b in pairs)


class Register:
    """The hand-ins so far."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._rows: dict[str, Row] = {}
        self.strays: list[str] = []  # the names of files that are no hand-ins

    @property
    def rows(self) -> list[Row]:
        return sorted(self._rows.values(), key=lambda row: natural_order(row.name))

    def add(self, files: Sequence[tuple[str, bytes]]) -> Iterator[Row]:
        """Gives each row as it is measured. They join the table together, after the last.

        A copy of another's hand-in has its name too, so only a row that could not be measured
        ever gives way to a later one.
        """
        rows, strays = dict(self._rows), list(self.strays)
        for found in find_models(files):
            row = self._check(found)
            if found.is_stray:
                strays.append(row.name)
                continue
            names = (row.name + f" ({n})" * (n > 1) for n in count(1))
            name = next(n for n in names if n not in rows or _mends(row, rows[n]))
            if name not in rows and len(rows) == MAX_ROWS:
                self._rows, self.strays = rows, strays
                raise LabError(f"The table takes {MAX_ROWS} hand-ins. The rest were left out.")
            rows[name] = row._replace(name=name)
            yield rows[name]
        self._rows, self.strays = rows, strays

    def twins(self) -> dict[str, list[str]]:
        """For each row's name, what else has the same weights."""
        names: defaultdict[str, list[str]] = defaultdict(list)
        for row in self.rows:
            names[row.weights] += [row.name] * bool(row.weights)
        return {
            row.name: [f"the shipped {row.shipped}"] * bool(row.shipped)
            + [name for name in names[row.weights] if name != row.name]
            for row in self.rows
        }

    def to_csv(self) -> bytes:
        """Names are students' text, so none may pass for a formula. The mark is for Excel."""
        file, twins = io.StringIO(), self.twins()
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        metrics = dict.fromkeys(row.metric for row in self.rows if row.weights) or ["accuracy"]
        scores = [f"{column}_{metric}" for metric in metrics for column in SCORE_COLUMNS]
        writer.writerow(
            ["hand_in", "dataset", "network", "parameters", *scores, "weights", "remarks"]
        )
        for row in self.rows:
            words = map(escaped, (row.name, row.dataset, row.network))
            shares = [
                score and round(score, DECIMALS) if metric == row.metric else None
                for metric in metrics
                for score in (*row.claimed, *row.measured, row.baseline)
            ]
            weights = row.weights and f"#{row.weights[:12]}"  # or 12e345 would become a number
            said = escaped(" ".join(remarks(row, twins[row.name])))
            writer.writerow([*words, row.parameters, *shares, weights, said])
        return file.getvalue().encode("utf-8-sig")

    def _check(self, found: Found) -> Row:
        name = one_line("/".join(found.path), MAX_NAME_LENGTH)
        if not (model := found.model):
            return Row(name, problem=found.problem)
        net, weights = model.architecture, weights_hash(model)
        row = Row(
            name,
            one_line(model.dataset.title, MAX_LABEL_LENGTH),
            f"{net.name}, {'-'.join(map(str, net.sizes))}, {net.activation}",
            net.parameter_count,
            model.card.metrics.metric,
            found.claims,
            weights=weights,
            shipped=_shipped_hashes(model.dataset.name).get(weights, "")
            if is_shipped(model.dataset)
            else "",
        )
        try:
            return self._measured(row, model)
        except LabError as error:
            return row._replace(problem=f"Not measured. {error}")

    @np.errstate(all="ignore")  # huge weights overflow, and then score badly
    def _measured(self, row: Row, model: Model) -> Row:
        given = model.dataset
        dataset = given if is_available(given) else self.workspace.own_copy(given)
        if not is_shipped(dataset) and not is_available(dataset):
            raise LabError(
                "You do not have its data set. Add the student's file, unchanged, on the Data "
                "page, and then this hand-in again."
            )
        require(dataset)
        validation, test = (
            model.score(*load_split(dataset, part)).value for part in ("validation", "test")
        )
        return row._replace(measured=(validation, test), baseline=baseline(dataset, row.metric))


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


def _mends(row: Row, earlier: Row) -> bool:
    return bool(earlier.problem) and not row.problem and earlier.weights == row.weights


@cache
def _shipped_hashes(dataset: str) -> dict[str, str]:
    ids = (model_id for model_id in SHIPPED if model_id.startswith(f"{dataset}/"))
    return {weights_hash(shipped_model(model_id)): model_id for model_id in ids}
