"""A user's table, given back with the models' answers added."""

import csv
import io
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from mlp_core.analysis.familiarity import unfamiliar
from mlp_core.analysis.labelled import score_in_words
from mlp_core.analysis.prediction import Prediction, predictions_for
from mlp_core.data.description import Dataset
from mlp_core.data.kinds.table import encode, sheet_for
from mlp_core.data.tables.numbers import parse_number
from mlp_core.data.tables.rows import read_labels, read_rows
from mlp_core.data.tables.sheet import Sheet
from mlp_core.data.tables.words import is_gap_among_numbers
from mlp_core.data.versions import class_names
from mlp_core.models.model import Model

FORMULA_STARTS = tuple("=+-@＝＋－＠")
UNFAMILIAR = "Unlike any training row."


@dataclass(frozen=True, eq=False)
class AnsweredTable:
    dataset: Dataset  # whose names the classes are given
    sheet: Sheet
    models: Mapping[str, Model]
    answers: dict[str, list[Prediction]]  # by model. That for a row with a fault means nothing
    faults: dict[int, str]  # by row

    def scores(self) -> dict[str, str]:
        """Of each model, in words, if the table has labels."""
        found = {}
        for name, model in self.models.items():
            rows = enumerate(
                zip(self.answers[name], read_labels(model.dataset, self.sheet), strict=True)
            )
            labelled = [(a, label) for row, (a, label) in rows if label and row not in self.faults]
            if labelled:
                found[name] = score_in_words(model, model.dataset, labelled)
        return found

    def to_csv(self) -> bytes:
        """With the table's own separator and decimal mark. Excel needs the byte-order mark."""
        sheet, added = self.sheet, dict(self._added())
        columns = [[_as_text(text) for text in cells.texts] for cells in sheet.columns]
        own = (
            [texts[p] for p in c.places.tolist()]
            for texts, c in zip(columns, sheet.columns, strict=True)
        )
        lines = dict(zip(sheet.lines, zip(*own, *added.values(), strict=True), strict=True))
        blanks = ("",) * (len(columns) + len(added) - 1)
        for line, why in sheet.unread:
            lines[line] = (*blanks, f"Line {line} cannot be read: {why}.")
        file = io.StringIO()
        writer = csv.writer(file, delimiter=";" if sheet.separator == ";" else ",")
        writer.writerow(map(_as_text, [*sheet.names, *self._new_names(list(added))]))
        writer.writerows(lines[line] for line in sorted(lines))
        return file.getvalue().encode("utf-8-sig")

    def _added(self) -> Iterator[tuple[str, list[str]]]:
        numeric = (cells for cells in self.sheet.columns if cells.style.rows)
        point = "," if any(cells.decimal_comma for cells in numeric) else "."
        rows = range(len(self.sheet.lines))
        for name, model in self.models.items():
            answers, whose = self.answers[name], f" of {name}" * (len(self.models) > 1)
            if model.architecture.is_regression:
                unit = f" in {model.dataset.label_unit}" * bool(model.dataset.label_unit)
                new = {f"answer{unit}": [f"{a.value:.10g}".replace(".", point) for a in answers]}
            else:
                names = list(map(_as_text, class_names(model.dataset, self.dataset)))
                new = {
                    "answer": [names[a.label or 0] for a in answers],
                    "probability": [f"{a.confidence:.4f}".replace(".", point) for a in answers],
                }
            for title, cells in new.items():
                yield title + whose, ["" if row in self.faults else cells[row] for row in rows]
        odd = [any(answers[row].unfamiliar for answers in self.answers.values()) for row in rows]
        yield "note", [_as_text(self.faults.get(row, UNFAMILIAR * odd[row])) for row in rows]

    def _new_names(self, titles: list[str]) -> list[str]:
        """The table may have been answered before."""
        taken, names = set(self.sheet.names), []
        for title in titles:
            while title in taken:
                title = f"new {title}"
            names.append(title)
        return names


def answer_table(dataset: Dataset, models: Mapping[str, Model], content: bytes) -> AnsweredTable:
    """`models` has each under the name for its columns. A bad row stops no other."""
    sheet = sheet_for(tuple(column.name for column in dataset.columns), content)
    answers, faults, prepared = {}, dict[int, str](), {}
    for name, model in models.items():
        if (own := model.dataset) not in prepared:
            stored, bad = read_rows(own.columns, sheet)
            inputs, faults = encode(own, stored), bad | faults
            prepared[own] = inputs, unfamiliar(own, inputs, model).tolist()
        answers[name] = predictions_for(model, *prepared[own])
    return AnsweredTable(dataset, sheet, models, answers, faults)


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running it. A number such as -3 stays a number."""
    if not cell.startswith(FORMULA_STARTS) or is_gap_among_numbers(cell):
        return cell
    point, comma, _ = parse_number(cell)
    return f"'{cell}" if math.isnan(point) and math.isnan(comma) else cell
