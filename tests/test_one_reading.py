"""Import, predict, the form, Python and an export's `prepare` read a table's cells alike."""

import csv
import io
import subprocess
import sys
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as some

from mlp_core.data.kinds import table
from mlp_core.data.sources import tables
from mlp_core.data.sources.importing import read_data
from mlp_core.data.tables.sheet import read_sheet
from mlp_core.errors import LabError
from mlp_core.exports.preparing import preparing_code
from mlp_core.ui.inputs import table as form
from tests.test_awkward_tables import FILES

PENGUINS = pd.read_csv(tables.EXAMPLE).dropna(subset="body_mass_g")


def fitted(collection):
    """The description, and the inputs that training would see."""
    dataset = table.fit(collection.dataset, collection.stored)
    return dataset, table.encode(dataset, collection.stored)


def typed_into_the_form(dataset, row):
    asked = {
        f"c{place}": str(int(value) if column.categories else value)
        for place, (column, value) in enumerate(zip(dataset.columns, row, strict=True), start=1)
    }
    with patch.object(form.address, "get", asked.get):
        return form.SOURCES["Form"].recall(dataset).values


def assert_all_agree(text, separator, collection):
    dataset, inputs = fitted(collection)
    rows = list(csv.DictReader(io.StringIO(text, newline=""), delimiter=separator))
    frame = pd.DataFrame(rows).iloc[:, ::-1]
    exec(preparing_code(dataset), export := {})
    for name, found in {
        "predict": [read()[0] for read in table.row_readers(dataset, text.encode()).values()],
        "form": [typed_into_the_form(dataset, row) for row in collection.stored.tolist()],
        "DataFrame": table.as_inputs(dataset, frame),
        "one at a time": [table.as_inputs(dataset, row)[0] for row in rows],
        "export": list(map(export["prepare"], rows)),
    }.items():
        np.testing.assert_array_equal(found, inputs, name)


@some.composite
def column(draw, marks):
    """Eight cells, and the numbers that they stand for if they do."""
    if draw(some.booleans()):
        words = ["EU", "NA", "", "?", "male", "MALE", "None", "'x'", "7", "7.0", "=a", "é;", "a,b"]
        return draw(some.lists(some.sampled_from(words), min_size=8, max_size=8)), None
    decimals, start = draw(some.sampled_from([(0, 0), (2, 0), (3, 0), (0, 1_700_000_000)]))
    grouping, dress = (
        draw(some.sampled_from(["", ","])),
        draw(some.sampled_from(["{}", "${}", "{}\xa0kg"])),
    )
    values = draw(some.lists(some.integers(-900, 9000), min_size=6, max_size=6, unique=True))
    values = [start + value / 10**decimals for value in values]
    written = (f"{v:{grouping}.{decimals}f}".translate(str.maketrans(",.", marks)) for v in values)
    gaps = draw(some.lists(some.sampled_from(["", "NA", "-", "n.d."]), min_size=2, max_size=2))
    return [*map(dress.format, written), *gaps], [*values, np.nan, np.nan]


@settings(max_examples=60)
@given(some.data(), some.sampled_from([",.", ".,", " ,"]), some.sampled_from(",;\t"))
def test_all_five_agree_on_generated_tables(data, marks, separator):
    columns = data.draw(some.lists(column(marks), min_size=1, max_size=3))
    header = ["y [label]", "always", *(f"Größe {n}" for n in range(len(columns)))]
    rows = zip("ab" * 4, "31415926", *(cells for cells, _ in columns), strict=True)
    csv.writer(file := io.StringIO(), delimiter=separator).writerows([header, *rows])
    sheet = read_sheet(file.getvalue().encode())
    collection = tables.from_sheet(sheet, None, None).collection
    assume(len(collection.labels) == 8)
    assert_all_agree(file.getvalue(), separator, collection)
    stored = {
        c.name: v for c, v in zip(collection.dataset.columns, collection.stored.T, strict=True)
    }
    for name, (_, values) in zip(header[2:], columns, strict=True):
        if values and name in stored and not sheet.doubt(sheet.find(name)):
            np.testing.assert_allclose(stored[name], values, rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "separator"),
    [("german-numbers.csv", ";"), ("odd-column-names.csv", ","), ("accounting.csv", ",")],
)
def test_all_five_agree_on_awkward_files(name, separator):
    text = (FILES / name).read_bytes().decode()
    assert_all_agree(text, separator, read_data(FILES / name).collection)


def test_a_stray_word_is_a_gap_for_the_model_too():
    text = "label,x,z\n" + "".join(
        f"{'ab'[n % 2]},{n * 1.5 or 'refused'},{n % 3}\n" for n in range(20)
    )
    assert_all_agree(text, ",", tables.from_sheet(read_sheet(text.encode()), None, None).collection)


def test_an_exports_prepare_needs_only_numpy():
    code = preparing_code(fitted(read_data(PENGUINS, "species").collection)[0])
    check = "import sys; assert not {'mlp_core', 'pandas', 'msgspec'} & set(sys.modules)"
    subprocess.run([sys.executable, "-"], input=f"{code}\n{check}".encode(), check=True)


def test_a_dataframe_is_matched_by_name_in_every_form():
    dataset, inputs = fitted(read_data(tables.EXAMPLE, "species").collection)
    inputs, x = inputs[PENGUINS.index], PENGUINS.drop(columns="species")
    for given_as in (
        PENGUINS.iloc[:, ::-1],
        x.convert_dtypes(),
        x.to_numpy(),
        x.to_dict("records"),
        x.to_dict("list"),
        pd.get_dummies(x).iloc[:, ::-1],
        pd.get_dummies(x, columns=["island"], drop_first=True),
        pd.DataFrame(inputs, columns=table.input_names(dataset)).iloc[:, ::-1],
        pd.DataFrame(inputs),
    ):
        np.testing.assert_array_equal(table.as_inputs(dataset, given_as), inputs)
    np.testing.assert_array_equal(table.as_inputs(dataset, x.iloc[0]), inputs[:1])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (PENGUINS.drop(columns="year"), "lacks: 'year'"),
        (PENGUINS.assign(island="Mars"), "Row 0, .* has 'Mars'"),
        (pd.get_dummies(PENGUINS, drop_first=True), "columns of 'sex' must be 1"),
        (np.zeros((2, 3)), "shaped"),
        ([[1, 2], [3]], "shaped"),
        ({}, "needs rows"),
        ("penguins.csv", "shaped"),
    ],
)
def test_what_cannot_be_matched_is_refused(rows, cause):
    with pytest.raises(LabError, match=cause):
        table.as_inputs(fitted(read_data(tables.EXAMPLE, "species").collection)[0], rows)


def test_a_dataframe_or_a_pair_makes_the_data_set_that_the_file_makes():
    frame = pd.read_csv(tables.EXAMPLE, keep_default_na=False)
    expected = read_data(tables.EXAMPLE, "species").collection
    for data in frame, (frame.drop(columns="species"), frame.species):
        found = read_data(data, "species" if data is frame else None).collection
        assert found.dataset == expected.dataset
        np.testing.assert_array_equal(found.stored, expected.stored)


def test_an_array_keeps_every_column_and_can_be_passed_again():
    x = np.c_[np.arange(40), np.zeros(40), np.random.default_rng(0).normal(size=40).round(3)]
    x[0, 2] = np.nan
    collection = read_data((x, x[:, 0] * 1.5)).collection
    dataset, inputs = fitted(collection)
    assert (dataset.task, collection.labels[3]) == ("regress", 4.5)
    np.testing.assert_array_equal(collection.stored, x)
    np.testing.assert_allclose(table.as_inputs(dataset, x), inputs, rtol=1e-6)
    assert read_data((x, np.eye(2)[[0, 1] * 20])).collection.counts == [20, 20]
    assert read_data((x > 5, [0, 1] * 20)).collection.stored[-1].tolist() == [1, 0, 0]
    with pytest.raises(LabError, match="40 rows, and y has 2"):
        read_data((x, [0, 1]))
