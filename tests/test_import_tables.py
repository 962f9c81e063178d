"""Tables: as people save them, their columns' roles, the download, and predicting their rows."""

import csv
import gzip
import io
import json
import math

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from mlp_core.cli import main
from mlp_core.data.collection import MAX_EXAMPLES
from mlp_core.data.description import Column
from mlp_core.data.kinds import table
from mlp_core.data.sources import tables
from mlp_core.data.sources.importing import read_data
from mlp_core.data.sources.tables.collecting import collect
from mlp_core.data.sources.tables.label import choose_label
from mlp_core.data.sources.tables.roles import guess_role, possible_roles
from mlp_core.data.tables.cells import Cells
from mlp_core.data.tables.limits import MAX_CELLS, MAX_COLUMNS, MAX_FILE_MB
from mlp_core.data.tables.sheet import read_sheet
from mlp_core.errors import LabError
from mlp_core.models.architecture import NETWORKS
from mlp_core.runs.own_data import OwnData
from mlp_core.training.presets import PRESETS, make_recipe
from mlp_core.training.trainer import Trainer

HEADER = ["espèce", "île", "length", "mass"]
ROWS = [
    [["Adélie", "Gentoo"][n % 2], ["Dream", "Größe", "Biscoe"][n % 3], n * 1.25 - 4, 900 + 77 * n]
    for n in range(12)
]


def written(rows=ROWS, header=HEADER, number=str, **dialect):
    file = io.StringIO()
    cells = [[c if isinstance(c, str) else number(c) for c in row] for row in [header, *rows]]
    csv.writer(file, lineterminator="\n", **dialect).writerows(cells)
    return file.getvalue()


def german(number):
    return f"{number:,}".translate(str.maketrans(".,", ",."))


def imported(content, label="espèce", **changes):
    sheet = read_sheet(content.encode() if isinstance(content, str) else content)
    return collect(sheet, choose_label(sheet, label), changes)


def assert_same(first, second):
    assert first.dataset == second.dataset
    np.testing.assert_array_equal(first.given, second.given)
    np.testing.assert_array_equal(first.stored, second.stored)
    np.testing.assert_array_equal(first.labels, second.labels)


CLEAN = written()
HEAD, BODY = CLEAN.split("\n", 1)
SAVED = {
    "clean": CLEAN,
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "quoted": written(quoting=csv.QUOTE_ALL),
    "decimal and thousands marks swapped": written(number=german, delimiter=";"),
    "decimal commas in quotes": written(number=german),
    "thousands commas": written(number="{:,}".format),
    "thousands spaces": written(number=lambda n: german(n).replace(".", "\u202f"), delimiter=";"),
    "typographic minus": CLEAN.replace("-", "−"),
    "accountant": written(number=lambda n: f"(${-n})" if n < 0 else f"${n:,}"),
    "units": written(number="{} mm".format),
    "spaces": CLEAN.replace(",", " , "),
    "old Mac": CLEAN.replace("\n", "\r"),
    "decomposed": CLEAN.replace("é", "e\u0301", 2),
    "capitals": CLEAN.replace("Gentoo", "GENTOO", 1).replace("Dream", "dream", 1),
    "title": "Penguins, 2007\n\n" + CLEAN,
    "padded title": "Penguins,,,\nExported,2024,,\n,,,\n" + CLEAN,
    "sep line": "sep=;\n" + written(delimiter=";"),
    "group names": "Who,,Size,\n" + CLEAN,
    "repeated group names": "Who,Who,Size,Size\n" + CLEAN,
    "units row": f"{HEAD}\n,,mm,g\n{BODY}",
    "totals": CLEAN + ",,,\nTotal,,34.5,15882\nSource: our survey\n",
    "names again": CLEAN + HEAD,
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "comments": f"# a survey, 2007\n{HEAD}\n#\n{BODY}# the end\n",
    "names as a comment": f"# {CLEAN}",
    "spaces alone": CLEAN.replace(",", "   "),
    "single quotes": written(quoting=csv.QUOTE_ALL, quotechar="'"),
    "gzip": gzip.compress(CLEAN.encode()),
    "R": f"{HEAD}\n" + "".join(f"{n * n},{r}\n" for n, r in enumerate(BODY.split())),
    "row numbers": f",{HEAD}\n" + "".join(f"{n},{r}\n" for n, r in enumerate(BODY.split())),
} | {name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_values_of_a_clean_one(form):
    collection = imported(SAVED[form]).collection
    assert collection.dataset.classes == ("Adélie", "Gentoo")
    assert [(c.name, c.categories) for c in collection.dataset.columns] == [
        ("île", ("Biscoe", "Dream", "Größe")),
        ("length", ()),
        ("mass", ()),
    ]
    assert collection.stored.tolist() == [[(n + 1) % 3, *row[2:]] for n, row in enumerate(ROWS)]
    assert collection.labels.tolist() == [0, 1] * 6


def test_the_example_is_read_as_pandas_reads_it():
    collection, frame = read_data(tables.EXAMPLE, "species")[0], pd.read_csv(tables.EXAMPLE)
    assert collection.counts == [152, 68, 124]
    assert [column.name for column in collection.dataset.columns] == list(frame.columns[1:])
    for column, cells in zip(collection.dataset.columns, collection.stored.T, strict=True):
        places = {name: place for place, name in enumerate(column.categories)}
        expected = frame[column.name].fillna("NA").map(places) if places else frame[column.name]
        np.testing.assert_array_equal(cells, expected.to_numpy(float))


REFUSED = {
    "is empty": b"",
    "no rows": HEAD,
    "not a table": bytes(range(256)),
    "ZIP is cut short": b"PK\x03\x04\x14\x00" + bytes(range(256)) + bytes(200),
    "Line 3 .* quotation mark": CLEAN.replace("Gentoo", '"Gentoo', 1),
    "line 2: it has 5 cells": written(number=lambda n: str(n).replace(".", ",")).replace('"', ""),
    "no column 'espèce'.* 'île'": CLEAN.replace("espèce", "kind"),
    "one value": CLEAN.replace("Gentoo", "Adélie"),
    "No column is left": "espèce,id\n" + "".join(f"{'ab'[n % 2]},{n}\n" for n in range(20)),
    "101 values": "espèce,x\n" + "".join(f"c{n % 101},{n % 7}\n" for n in range(404)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_cause(cause):
    with pytest.raises(LabError, match=cause):
        imported(REFUSED[cause])


def test_each_limit_is_enforced():
    wide = ["espèce", *(f"c{n}" for n in range(50))]
    too_much = {
        f"{MAX_FILE_MB} MB": bytes(MAX_FILE_MB * 2**20 + 1),
        f"{MAX_EXAMPLES:,} rows": "espèce,x\n" + "a,1\n" * (MAX_EXAMPLES + 1),
        f"{MAX_COLUMNS:,} columns": "a," * MAX_COLUMNS + "a\n",
        f"{MAX_CELLS:,} cells": ("1," * 999 + "1\n") * (MAX_CELLS // 1000 + 1),
        "5,000 inputs": written([["ab"[n % 2], *[f"v{n % 100}x"] * 50] for n in range(300)], wide),
    }
    for limit, content in too_much.items():
        with pytest.raises(LabError, match=limit):
            imported(content)


@pytest.mark.parametrize(
    ("name", "cells", "role", "reason"),
    [
        ("x", ["1.5", "NA", "?", "", "-", "2"], "number", "from 1.5 to 2"),
        ("x", ["None", "mild", "None", "mild"], "category", "2 different"),
        ("x", ["a", "A", "a", "A"], "category", "2 different"),
        ("x", ["1", "2", "1", "2", "3"] * 4 + ["more"], "category", "4 different"),
        ("x", ["1st", "2nd", "3rd"] * 3, "category", "3 different"),
        ("x", ["", "N/A"], "left out", "empty"),
        ("x", ["7", "7.0"], "left out", "the same"),
        ("x", [str(n % 15 + 1) for n in range(45)], "left out", "numbers the rows"),
        ("x", [str(n * 7 % 20) for n in range(20)], "left out", "numbers the rows"),
        ("x", [str(n * n) for n in range(30)], "left out", "numbers the rows"),
        ("case no", [str(n * 37 % 41 * 3) for n in range(90)], "left out", "identifier"),
        ("room no", [str(n * 3 % 7) for n in range(90)], "number", "from 0 to 6"),
        ("hour", [str(n % 24) for n in range(24 * 7)], "number", "from 0 to 23"),
        ("weekday", [str(n % 7 + 1) for n in range(28)], "number", "from 1 to 7"),
        ("PassengerId", ["5", "90", "31"], "left out", "identifier"),
        ("citric acid", ["5", "90", "31"], "number", "from 5"),
        ("x", [f"N{n}A" for n in range(30)], "left out", "identifier"),
        ("x", [f"it was seen {n} times" for n in range(30)], "left out", "free text"),
        ("x", ["31.01.2024", "1/2/24", "2024-02-01 10:00", "3 Feb 2024"], "left out", "dates"),
        ("Date", ["45000", "45003"], "left out", "dates"),
        ("x", [f"town{n % 101}" for n in range(404)], "left out", "101 categories"),
        ("x", [f"{n} {'kg' if n % 2 else 'g'}" for n in range(30)], "left out", "other units"),
    ],
)
def test_a_columns_role_comes_with_its_reason(name, cells, role, reason):
    understood = guess_role(Cells(name, cells))
    assert understood.role == role
    assert reason in understood.reason


def test_the_label_is_chosen_only_where_it_is_obvious():
    with pytest.raises(LabError, match=r"could be the label: 'espèce', 'île', 'length', 'mass'\.$"):
        imported(CLEAN, None)
    for heading, name in (("Class", "Class"), ("île [label]", "île")):
        assert imported(CLEAN.replace("île", heading), None)[0].dataset.label_column == name
    only = written([[row[0], row[2]] for row in ROWS], ["kind", "length"])
    assert imported(only, None)[0].dataset.label_column == "kind"


def test_what_is_left_out_or_guessed_is_reported():
    content = CLEAN + "NA,Dream,1,2\nGentoo,Dream,about 3,1e99\nGentoo,1,2\n"
    collection, notes, skipped = imported(content, île="left out")
    assert skipped == [
        ("column 'île'", "you chose so"),
        ("line 14", "it has no label"),
        ("line 16", "it has 3 cells, and there are 4 column names"),
    ]
    assert np.isnan(collection.stored[-1]).all()
    assert "'about 3' on line 15" in notes[0]
    assert "'1e99' on line 15" in notes[1]
    assert "Windows-1252" in imported(CLEAN.encode("cp1252")).notes[0]


@pytest.mark.parametrize(("separator", "value"), [(",", 1250), (";", 1.25)])
def test_a_number_with_two_readings_is_never_guessed_silently(separator, value):
    rows = [["a", "1,250"], ["b", "950"]] * 3
    collection, notes, _ = imported(written(rows, ["espèce", "x"], delimiter=separator))
    assert collection.stored[0, 0] == value
    assert "could also be " + ("about 1.25" if value == 1250 else "1250") in notes[0]


def test_a_first_row_with_a_bad_number_is_not_taken_for_names():
    rows = [["ab"[n % 2], n * 1.5 or "big"] for n in range(20)]
    content = written(rows, ["espèce", "x"]).replace("\n", "\n\n")
    collection, notes, skipped = imported(content)
    assert (collection.counts, skipped) == ([10, 10], [])
    assert "'big' on line 3" in notes[0]


def test_a_category_of_unlabelled_rows_alone_gets_no_input():
    assert_same(imported(CLEAN + ",Anvers,1,2\n").collection, imported(CLEAN).collection)


def test_a_column_that_gives_the_label_away_is_pointed_out():
    (note,) = imported(written([[*row, row[0][0]] for row in ROWS], [*HEADER, "code"])).notes
    assert "read off 'code' alone" in note
    assert imported(CLEAN).notes == []


AWKWARD = ["=1+1", "+x", "-", "@a", "'=a", "''", "'s", "5'", "'NA", "007", "1-2", "a;b", 'a"', "5"]
words = some.sampled_from([*AWKWARD, "x [label]", "id", "Total", "1,5", "é"]) | some.text(
    some.characters(codec="utf-8"), min_size=1, max_size=5
)
numbers = some.floats(-1e29, 1e29) | some.integers(-5, 5000) | some.sampled_from([1.234, 12.345])


def test_names_stay_text_in_a_spreadsheet_and_come_back_the_same():
    names = tuple(AWKWARD)
    rows = [[f"c{n:02}", f"k{n:02}", n % 3] for n in range(len(names))] * 3
    plain = imported(written(rows, ["y", "k", "x"]), "y").collection
    category, number = plain.dataset.columns
    columns = (
        msgspec.structs.replace(category, name="=cmd()", categories=names),
        msgspec.structs.replace(number, name="-id"),
    )
    file = tables.to_csv(plain.described(classes=names, columns=columns, label_column="@y"))
    cells = [cell for row in csv.reader(io.StringIO(file.decode("utf-8-sig"))) for cell in row]
    assert [cell for cell in cells if cell[0] in "=+-@" or cell in ("007", "1-2")] == []
    back = imported(file, None).collection
    assert [back.dataset.classes[label] for label in back.labels] == AWKWARD * 3
    assert [back.dataset.columns[0].categories[int(n)] for n in back.stored[:, 0]] == AWKWARD * 3
    assert [column.name for column in back.dataset.columns] == ["=cmd()", "-id"]
    assert back.dataset.label_column == "@y"


@settings(max_examples=80)
@given(some.data())
def test_whatever_imports_downloads_and_imports_again_the_same(data):
    kinds = data.draw(some.lists(some.sampled_from([words, numbers]), min_size=1, max_size=3))
    header = data.draw(some.lists(words, min_size=len(kinds), max_size=len(kinds)))
    row = some.tuples(words, *(kind | some.just("") for kind in kinds))
    rows = data.draw(some.lists(row, min_size=3, max_size=8))
    try:
        sheet = read_sheet(written(rows * 2, ["y [label]", *header]).encode())
        roles = {c.name: data.draw(some.sampled_from(possible_roles(c))) for c in sheet.columns}
        first = collect(sheet, choose_label(sheet, "y"), roles).collection
    except LabError:
        return
    back = imported(tables.to_csv(first), None).collection
    assert back.dataset.reads_like(first.dataset)
    assert [c.unit for c in back.dataset.columns] == [c.unit for c in first.dataset.columns]
    assert_same(back.described(columns=first.dataset.columns), first)


@given(
    some.lists(some.integers(-(10**9), 10**9), min_size=4, max_size=9, unique=True),
    some.sampled_from([",.", ".,", " ,", "'."]),
    some.sampled_from(",;\t"),
)
def test_numbers_keep_their_values_in_every_convention(cents, marks, separator):
    def number(value):
        return f"{value:,.2f}".translate(str.maketrans(",.", marks))

    rows = [["ab"[place % 2], cent / 100] for place, cent in enumerate(cents)]
    stored = imported(written(rows, ["espèce", "x"], number, delimiter=separator))[0].stored
    assert stored[:, 0].tolist() == [cent / 100 for cent in cents]


@settings(max_examples=300)
@given(some.binary(max_size=60) | some.text('a1,,;;\n\n\r"-.? [\0', max_size=60).map(str.encode))
def test_any_bytes_give_a_collection_or_a_message(content):
    try:
        collection = imported(b"y,x\n" * (len(content) % 2) + content, "y").collection
    except LabError as error:
        assert str(error).endswith(".")
    else:
        assert np.isfinite(table.encode(collection.dataset, collection.stored)).all()


def read_rows(dataset, path, content):
    path.write_text(content, encoding="utf-8")
    results = {}
    for place, reader in table.read(dataset, path):
        try:
            values, label = reader()
            results[place] = values.tolist(), label
        except LabError as error:
            results[place] = str(error)
    return results


def test_rows_are_matched_by_name_and_a_bad_one_fails_alone(tmp_path):
    collection, path = imported(CLEAN).collection, tmp_path / "rows.csv"
    dataset = table.fit(collection.dataset, collection.stored)
    median = float(np.median([row[2] for row in ROWS]))
    content = "MASS;note;Length;île\n1.200;a;2,5;DREAM\n7;b;;Biscoe\n7;c;1;Mars\nx;d;1;Dream\n7;1\n"
    assert read_rows(dataset, path, content) == {
        ":2": ([0, 1, 0, 2.5, 1200], None),
        ":3": ([1, 0, 0, median, 7], None),
        ":4": "'île' has 'Mars', and the model knows only 'Biscoe', 'Dream', 'Größe'.",
        ":5": "'mass' needs a number, and has 'x'.",
        ":6": "The line cannot be read: it has 2 cells, and there are 4 column names.",
    }
    assert read_rows(dataset, path, f"{HEAD}\ngentoo,Dream,1,2") == {
        ":2": ([0, 1, 0, 1, 2], "Gentoo")
    }
    assert read_rows(dataset, path, "île,length\nDream,1\nDream,2") == {
        "": "The model needs columns that the table lacks: 'mass'."
    }
    assert "no numbers" in read_rows(dataset, path, f"{HEAD}\n,,mm,g\n{BODY}")[":2"]
    grouped = f'{HEAD}\n,Dream,1,"1,200"'
    assert read_rows(dataset, path, grouped) == {":2": ([0, 1, 0, 1, 1200], None)}
    columns = tuple(Column(c.name, c.categories, c.usual) for c in dataset.columns)  # format 1
    old = msgspec.structs.replace(dataset, columns=columns)
    assert "two ways" in read_rows(old, path, grouped)[""]
    assert read_rows(old, path, f"{HEAD}\n,Dream,1 mm,2")[":2"] == ([0, 1, 0, 1, 2], None)


def test_add_train_and_predict_on_the_command_line(capsys, tmp_path):
    def run(*words, status=0):
        assert main([*map(str, words), "--json"]) == status
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    (added,) = run("data", "add", "penguins", tables.EXAMPLE, "--label", "species")
    assert added["counts"] == {"Adelie": 152, "Chinstrap": 68, "Gentoo": 124}
    trained = run("train", "--dataset", "penguins", "--model", "bn-5", "--device", "cpu")[-1]
    assert trained["val_accuracy"] > 0.95
    *answers, absent = run(
        "predict", "--model", trained["run"], tables.EXAMPLE, tmp_path / "no.csv", status=2
    )
    species = pd.read_csv(tables.EXAMPLE)["species"]
    assert (species == [answer["text"] for answer in answers]).mean() > 0.97
    assert answers[0]["input"] == f"{tables.EXAMPLE}:2"
    assert "cannot be read" in absent["error"]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("model", NETWORKS)
def test_every_recipe_suits_every_size_of_table(model, preset, workspace):
    rows = [["ab"[n % 2], n * 1.5] for n in range(6)]
    dataset = OwnData(workspace).add("six", imported(written(rows, ["espèce", "x"])).collection)
    assert dataset.train_size == 2
    for size in (2, 3, 63, 129, 3999, 4001, 19_999, 20_000, MAX_EXAMPLES):
        sized = msgspec.structs.replace(dataset, sizes=(size, 2, 2))
        assert make_recipe(sized, model, preset).problems() == []
    trainer = Trainer(make_recipe(dataset, model, preset, device="cpu"))
    assert math.isfinite(trainer.advance(0)[0].point.train.loss)
