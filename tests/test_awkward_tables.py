"""Tables as they are distributed. Each file in tests/tables stands for a kind of misreading."""

import csv
import gzip
import io
import json
import struct
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlp_core.cli import main
from mlp_core.data.archives import member_names
from mlp_core.data.kinds import table
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources import tables
from mlp_core.data.sources.importing import read_data
from mlp_core.data.splits import deal, groups
from mlp_core.data.tables import limits
from mlp_core.data.tables.sheet import Choices, read_sheet
from mlp_core.errors import LabError
from tests.conftest import DATA
from tests.workbooks import workbook

FILES = Path(__file__).parent / "tables"
PLANTS = pd.read_csv(FILES / "with-header.data")


def collected(name, label=None, task=None):
    return read_data(FILES / name, label, task).collection


def kept(name):
    return Shelf("someone").put(collected(name).described(name="t"))


def answers(dataset, content):
    """The first input of each row, or what is wrong with the row."""
    results = []
    for read in table.row_readers(dataset, content).values():
        try:
            results.append(read()[0][0])
        except LabError as error:
            results.append(str(error))
    return results


@pytest.mark.parametrize(
    "name",
    [
        *("comment-lines.csv", "orange-three-rows.tsv", "no-header.csv", "numeric-names.csv"),
        *("no-header-taken-as-names.csv", "r-row-names.csv", "with-header.data", "spaces.txt"),
        *("plants.arff", "plants.xlsx", "table.zip", "split-column.csv"),
    ],
)
def test_every_form_of_the_plants_gives_their_thirty_rows(name):
    collection = collected(name, "last")
    np.testing.assert_array_equal(collection.stored, PLANTS[["height", "width"]])
    assert collection.counts == ([15, 14, 1] if "taken" in name else [15, 15])


def test_parquet_is_read_and_its_limits_are_checked_first(tmp_path, monkeypatch):
    PLANTS.to_parquet(path := tmp_path / "plants.bin")
    np.testing.assert_array_equal(collected(path).stored, PLANTS[["height", "width"]])
    monkeypatch.setattr(limits, "MAX_EXAMPLES", 29)
    with pytest.raises(LabError, match="may have 29 rows"):
        collected(path)


def test_of_a_workbooks_sheets_the_largest_is_taken_unless_another_is_chosen():
    rows = [list(PLANTS), *PLANTS.to_numpy().tolist()]
    content = workbook({"Notes": [["x", "y"], [1.234, 950]], "Data": [["Plants"], [], *rows]})
    sheet = read_sheet(content)
    assert (sheet.pages, sheet.names, sheet.lines[0]) == ((("Notes", "Data"), "Data"), rows[0], 4)
    notes = read_sheet(content, (), Choices("Notes"))
    assert [(c.known[0], notes.doubt(c)) for c in notes.columns] == [(1.234, ""), (950, "")]
    with pytest.raises(LabError, match=r"no sheet 'Other'\. There are 'Notes', 'Data'"):
        read_sheet(content, (), Choices("Other"))
    with pytest.raises(LabError, match="1,000 columns"):
        read_sheet(workbook({"Wide": [[1] * 1001] * 2}))
    with pytest.raises(LabError, match="reaches too far"):
        read_sheet(workbook({"Stray cell": [[1] * 16_000, *[[]] * 9000, [1]]}))


@pytest.mark.parametrize("name", ["plants.xlsx", "table.zip"])
def test_a_damaged_or_oversized_archive_is_refused(name, monkeypatch):
    content = (FILES / name).read_bytes()
    for damaged in content[:-40], content[:60] + bytes(len(content) // 2) + content[-400:]:
        with pytest.raises(LabError, match="damaged"):
            read_sheet(damaged)
    with pytest.raises(LabError, match="50 MB, unpacked"):
        read_sheet(gzip.compress(bytes(51 * 2**20), 1))


def test_whether_the_first_row_is_names_can_be_overruled():
    for name, named, rows in (("numeric-names.csv", False, 31), ("no-header.csv", True, 29)):
        content = (FILES / name).read_bytes()
        assert read_sheet(content).names_in_doubt
        assert len(read_sheet(content, (), Choices(named=named)).lines) == rows
    assert not read_sheet((FILES / "with-header.data").read_bytes()).names_in_doubt


def test_years_over_numbers_are_names():
    rows = "".join(f"{'ab'[n % 2]},{n % 7},{n % 5}\n" for n in range(20))
    assert read_sheet(f"kind,2010,2020\n{rows}".encode()).names == ["kind", "2010", "2020"]


def test_na_and_a_blank_among_categories_are_categories():
    assert kept("na-is-a-category.csv").columns[0].categories == ("AS", "EU", "NA")
    ticks = kept("only-one-value-or-blank.csv")
    assert ticks.columns[0].categories == ("(blank)", "x")
    assert answers(ticks, b"ticked,size\nx,1\n,1\nNA,1") == [0, 1, 1]
    labelled = collected("na-label.csv")
    assert (labelled.dataset.classes, len(labelled.labels)) == (("AS", "EU", "NA"), 60)


def test_accountants_losses_and_dashes_are_numbers():
    profit = collected("accounting.csv").stored[:, 0]
    assert (profit[0], profit[1], 0 in profit, np.isnan(profit).any()) == (-100, 1201, True, False)


def test_minus_999_is_a_gap_unless_the_user_says_otherwise():
    content, dataset = (FILES / "minus-999.csv").read_bytes(), kept("minus-999.csv")
    assert np.isnan(collected("minus-999.csv").stored[3, 0])
    assert answers(dataset, b"x,z\n-999.0,1") == [np.float32(dataset.columns[0].usual)]
    chosen = tables.from_sheet(read_sheet(content), None, None, {"x": "as written"}).collection
    again = tables.from_sheet(read_sheet(tables.to_csv(chosen)), None, None).collection
    assert chosen.stored[3, 0] == again.stored[3, 0] == -999


def test_large_close_numbers_stay_apart():
    dataset, frame = kept("large-close-numbers.csv"), pd.read_csv(FILES / "large-close-numbers.csv")
    inputs = table.as_inputs(dataset, frame)
    np.testing.assert_array_equal(inputs[:, 0] + np.float64(dataset.columns[0].offset), frame.stamp)
    for array in inputs, frame[["stamp", "x"]].to_numpy():
        np.testing.assert_allclose(table.as_inputs(dataset, array), inputs, rtol=1e-6)


def test_single_quotes_are_no_part_of_a_class():
    assert collected("single-quotes.csv").dataset.classes == ("-1", "1")


def test_a_split_column_gives_the_test_set_and_is_downloaded():
    collection = collected("split-column.csv")
    again = tables.from_sheet(read_sheet(tables.to_csv(collection)), None, None).collection
    assert sorted(deal(collection)[2]) == sorted(deal(again)[2]) == list(range(20, 30))


def test_a_model_takes_only_the_unit_that_it_was_trained_on():
    pounds, _, kilos = answers(kept("units-train.csv"), (FILES / "units-ask.csv").read_bytes())
    assert (pounds, kilos) == ("'weight' needs a number in kg, and has '8 lb'.", 8)


def test_thousands_are_read_as_at_import_where_the_user_may_choose():
    assert answers(kept("thousands-with-commas.csv"), b'price,n\n"2,500",1') == [2500]
    assert answers(kept("german-numbers.csv"), b"preis;x\n2.500;1") == [2500]
    collection, notes, _ = read_data(FILES / "thousands-with-points.csv")
    assert collection.stored[0, 0] == 2952
    assert "2.952 is read as 2952, and could also be about 2.95" in notes[1]
    content = (FILES / "thousands-with-points.csv").read_bytes()
    assert read_sheet(content, (), Choices(decimal_comma=False)).columns[0].known[0] == 2.952


def test_a_row_without_any_value_gets_no_answer():
    first, *rest = answers(kept("row-of-units.csv"), (FILES / "row-of-units.csv").read_bytes())
    assert "no value" in first
    assert set(rest) == {0, 1}


def test_a_rising_identifier_is_left_out_whatever_its_name():
    frame = pd.read_csv(FILES / "rising-identifier.csv")
    for named in frame, frame.rename(columns={"patient_number": "p"}):
        assert [column.name for column in read_data(named).collection.dataset.columns] == ["x"]


def test_near_copies_share_a_split():
    things = [set(rows // 5) for rows in deal(collected("near-copies.csv"))]
    assert sum(map(len, things)) == 100
    assert min(map(len, things)) >= 14


def test_the_task_follows_from_the_label_and_can_be_overruled(capsys):
    def add(name, *more):
        assert main(["data", "add", name, str(FILES / "amount.csv"), "--json", *more]) == 0
        return json.loads(capsys.readouterr().out)

    for name, label in (("a", "weight"), ("b", "last"), ("c", "3")):
        added = add(name, "--label", label)
        assert (added["task"], added["classes"], added["train"]) == ("regress", [], 22)
    assert collected("numeric-names.csv", "2").dataset.classes == ("0", "1")
    assert collected("numeric-names.csv", "2", "regress").labels[:2].tolist() == [1, 0]
    with pytest.raises(LabError, match="does not hold numbers"):
        collected("spaces.txt", "class", "regress")


def test_an_amount_keeps_its_unit_through_a_download_and_is_a_rows_truth():
    first = collected("units-train.csv", "weight")
    again = tables.from_sheet(read_sheet(tables.to_csv(first)), None, None).collection
    assert (again.dataset, again.dataset.label_unit) == (first.dataset, "kg")
    np.testing.assert_array_equal(again.labels, first.labels)
    readers = table.row_readers(first.dataset, b"weight,x,label\n8.5 kg,0,light\n,0,light")
    assert [read()[1] for read in readers.values()] == ["8.5", None]


@pytest.mark.parametrize("form", ["file", "no names", "label last", "frame", "flat", "shaped"])
def test_pixel_columns_are_pictures(form, tmp_path):
    frame, path = pd.read_csv(FILES / "pixels.csv"), tmp_path / "digits.csv.gz"
    x, y = frame.to_numpy()[:, 1:], frame.label
    (frame.iloc[:, np.r_[1:785, 0]] if form == "label last" else frame).to_csv(
        path, index=False, header=form == "file"
    )
    given = {"frame": frame, "flat": (x / 255, y), "shaped": (x.reshape(-1, 28, 28), y)}
    collection = read_data(given.get(form, path)).collection
    np.testing.assert_array_equal(collection.stored, x.reshape(12, 28, 28))
    assert collection.labels.tolist() == y.tolist()


def test_names_in_a_zip_are_taken_from_the_unicode_field_or_as_utf_8_before_any_guess():
    assert collected("mac-names.zip").dataset.classes == ("5 €", "10 €", "20 €")
    for checked, expected in ((b"?/a.png", "Ж/a.png"), (b"renamed", "?/a.png")):
        field = struct.pack("<BI", 1, zlib.crc32(checked)) + "Ж/a.png".encode()
        member = zipfile.ZipInfo("?/a.png")
        member.extra = struct.pack("<HH", 0x7075, len(field)) + field
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            archive.writestr(member, b"")
        assert member_names(zipfile.ZipFile(content)) == ([expected], False)


def test_real_tables_import_as_they_are_distributed(need):
    need((folder := DATA / "tables/real").is_dir(), "tables/real in MLP_LAB_DATA or ../shared/data")
    lines = (folder / "sources.tsv").read_text(encoding="utf-8").splitlines()
    found = {}
    for source in csv.DictReader(lines, delimiter="\t"):
        collection, _, skipped = read_data(folder / source["file"], source["label"])
        same, near = groups(collection)
        assert collection.dataset.task == source["task"], source["file"]
        assert not [what for what, _ in skipped if what.startswith("line")], source["file"]
        assert near.max() > 0.75 * same.max(), source["file"]
        found[source["file"]] = collection
    shapes = {  # as their publishers give them, less the identifiers
        "adult.data": (32_561, 14),
        "auto-mpg.data": (398, 7),
        "ecoli.data": (336, 7),
        "vote.arff": (435, 16),
        "Concrete_Data.xls": (1030, 8),
        "housePrices_train.csv": (1460, 79),
    }
    assert {name: found[name].stored.shape for name in shapes} == shapes
    houses = found["housePrices_train.csv"]
    place, pool = next((p, c) for p, c in enumerate(houses.dataset.columns) if c.name == "PoolQC")
    assert (houses.stored[:, place] == pool.categories.index("NA")).sum() == 1453


def test_an_opendocument_workbook_is_read():
    space = "urn:oasis:names:tc:opendocument:xmlns"
    names = "".join(f' xmlns:{n}="{space}:{n}:1.0"' for n in ("office", "table", "text"))
    word = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    lines = [word.format("size"), number.format(1.234), number.format(950)]
    rows = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    body = (
        f'<office:spreadsheet><table:table table:name="A">{rows}</table:table></office:spreadsheet>'
    )
    with zipfile.ZipFile(content := io.BytesIO(), "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        root = "office:document-content"
        file.writestr("content.xml", f"<{root}{names}><office:body>{body}</office:body></{root}>")
    assert read_sheet(content.getvalue()).find("size").known.tolist() == [1.234, 950]
