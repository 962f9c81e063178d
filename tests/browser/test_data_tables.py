"""A table of one's own, from the file to an answer."""

from pathlib import Path

from playwright.sync_api import expect

from mlp_core.data.sources import tables
from mlp_core.data.sources.importing import read_data
from mlp_core.training.presets import make_recipe
from tests.browser.driver import choose, enter, press, settle, upload
from tests.helpers import finish
from tests.workbooks import workbook

NEW = "data?view=A+table&new=true"
MARKUP = "<img src=x>**b**"


def role(page, column, name):
    return page.get_by_role("group", name=column, exact=True).get_by_role("button", name=name)


def test_the_example_with_changed_roles_survives_a_reload_and_is_kept(visit, data):
    page = visit(NEW)
    press(page, "Try the penguins")
    expect(page.get_by_text("344 rows in 3 classes")).to_be_visible()
    expect(role(page, "island", "number")).to_be_disabled()
    for column, name in (("year", "category"), ("island", "left out")):
        role(page, column, name).click()
        expect(role(page, column, name)).to_have_attribute("aria-pressed", "true")
    settle(page)
    page.reload()
    expect(role(page, "year", "category")).to_have_attribute("aria-pressed", "true")
    assert data.shelf.datasets() == []

    press(page, "Keep this table")
    expect(page.locator(".lab-counts div")).to_have_text(["Adelie152", "Chinstrap68", "Gentoo124"])
    columns = {column.name: column.categories for column in data.find("penguins").columns}
    assert "island" not in columns
    assert columns["year"] == ("2007", "2008", "2009")
    with page.expect_download() as download:
        press(page, "Download")
    again = read_data(Path(download.value.path()), None).collection.dataset
    assert again.reads_like(data.find("penguins"))


def test_an_upload_is_explained_and_its_names_stay_text(visit, data):
    page = visit(NEW, phone=True)
    upload(page, "book.xlsx", b"PK\x03\x04")
    expect(page.get_by_role("alert").filter(has_text="cut short")).to_be_visible()
    rows = "".join(f"{[MARKUP, 'été'][n % 2]};{n},5;{n % 3}\n" for n in range(30))
    upload(page, "a,b.csv", f"Our survey\nkind;size;{MARKUP}\n{rows}".encode("cp1252"))
    expect(page.get_by_text("These could be the label")).to_be_visible()
    choose(page, "Column to predict", "size")
    expect(page.get_by_text("with amounts from 0.5 to 29.5")).to_be_visible()
    choose(page, "Column to predict", "kind")
    press(page, "Keep this table")
    expect(page.locator(".lab-counts span")).to_have_text([MARKUP, "été"])
    expect(page.locator(".lab-rows th")).to_have_text(["kind", "size", MARKUP])
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert data.find("a b").classes == (MARKUP, "été")


def test_what_a_file_leaves_open_is_chosen_and_an_amount_is_shown(visit, data):
    page = visit(NEW)
    rows = [[f"{1 + n % 3}.{250 + 7 * n}", n % 5 or -999, n * 37 % 41] for n in range(30)]
    upload(page, "book.xlsx", workbook({"Notes": [["a", "b"], [1, 2]], "Data": rows}))
    expect(page.get_by_role("group", name="column 3")).to_be_visible()
    page.get_by_text("The first row holds the names").click()
    expect(page.get_by_role("group", name="1.250")).to_be_visible()
    page.get_by_text("The first row holds the names").click()
    choose(page, "Column to predict", "column 3")
    expect(page.get_by_text("30 rows with amounts from 0 to 39")).to_be_visible()
    page.get_by_role("radio", name="1250").click()
    expect(page.get_by_text("1.250 is read as 1250")).to_be_visible()
    press(page, "Make it a number")
    expect(page.get_by_text("-999 counts as a number")).to_be_visible()
    press(page, "Keep this table")
    expect(page.locator(".lab-spreads > div > b")).to_have_text(["column 1", "column 2"])
    choose(page, "Across", "column 2")
    settle(page)
    assert (
        page.evaluate("document.querySelector('.lab-chart').layout.xaxis.title.text") == "column 2"
    )
    kept = data.shelf.collection(data.find("book"))
    assert (kept.dataset.task, kept.stored[0].tolist()) == ("regress", [1250, -999])


def test_predict_answers_for_the_form_and_for_an_uploaded_row(visit, data, runs):
    dataset = data.add("penguins", read_data(tables.EXAMPLE, "species").collection)
    recipe = make_recipe(dataset, "single-layer", device="cpu")
    finish(runs, runs.start([("a run", recipe)], status="paused")[0])
    page = visit("?dataset=penguins")
    answer = page.locator(".lab-card .answer strong")
    for name, value in (("length", 33), ("depth", 21)):
        page.get_by_role("spinbutton", name=name).first.fill(str(value))
        page.keyboard.press("Enter")
        settle(page)
    expect(answer).to_have_text("Adelie")
    press(page, "Usual values")
    usual = f"{dataset.columns[1].usual:g}"
    expect(page.get_by_role("spinbutton").first).to_have_value(usual)

    press(page, "Upload")
    upload(page, "rows.csv", tables.EXAMPLE.read_bytes().replace(b"Torgersen", b"Mars", 1))
    expect(page.get_by_text("'island' has 'Mars'")).to_be_visible()
    enter(page, "Row, of 344", 200)
    expect(answer).to_have_text("Gentoo")
    expect(page.get_by_text("line 201 of rows.csv, labelled Gentoo")).to_be_visible()
