"""Pictures brought to the Data page."""

import pytest
from playwright.sync_api import expect

from mlp_core.data.shelf import Shelf
from tests.browser.driver import choose, press, settle, upload
from tests.picture_sets import photo, two_classes, writing, zipped

NEW = "data?new=true&view=Pictures"


@pytest.fixture
def shelf(server, monkeypatch):
    monkeypatch.setenv("MLP_LAB_HOME", str(server.home))
    yield (shelf := Shelf("local"))
    for dataset in shelf.datasets():
        shelf.remove(dataset.name)


def examples(page, label):
    return page.locator(f'section[data-class="{label}"] img')


def test_a_zip_is_shown_overruled_and_kept(visit, shelf):
    page = visit(NEW)
    upload(page, "cut.zip", zipped(two_classes(writing))[:500])
    expect(page.get_by_role("alert")).to_contain_text("cut short")
    files = two_classes(writing, ["<b>é", "*two*"]) | {"notes.txt": b"", "*two*/cut.png": b"?"}
    upload(page, "my marks.zip", zipped(files))
    expect(page.get_by_text("Taken for writing")).to_be_visible()
    expect(page.locator("[data-glimpse] b")).to_have_text(["*two*", "<b>é"])
    expect(page.locator("[data-glimpse] img")).to_have_count(8)
    press(page, "Photos")
    expect(page.get_by_text("Taken for photos")).to_be_visible()
    assert shelf.datasets() == []
    page.get_by_label("Name of the data set").fill("mnist")
    press(page, "Import")
    expect(page.get_by_role("alert")).to_contain_text("Choose another name")
    settle(page)  # or the next press could be taken for the rest of a double click
    page.get_by_label("Name of the data set").fill("marks")
    press(page, "Import")
    expect(examples(page, "*two*")).to_have_count(4)
    page.get_by_text("2 left out").click()
    expect(page.get_by_role("cell", name="*two*/cut.png")).to_be_visible()
    assert shelf.get("marks").kind == "photo"


def test_a_folder_of_class_folders(visit, shelf, tmp_path):
    for name, content in two_classes(photo, ["train/cat", "test/dog"]).items():
        (tmp_path / "pets" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "pets" / name).write_bytes(content)
    page = visit(f"{NEW}&bring=folder")
    page.locator("input[type=file]").set_input_files(tmp_path / "pets")
    expect(page.get_by_text("8 pictures in 2 classes")).to_be_visible()
    press(page, "Import")
    expect(examples(page, "dog")).to_have_count(4)
    assert (shelf.get("pets").kind, shelf.get("pets").sizes) == ("photo", (3, 1, 4))


def test_files_dropped_on_a_class_are_added_once_and_the_box_empties(visit, shelf):
    page = visit(f"{NEW}&bring=empty")
    page.get_by_label("Classes, with commas").fill("cat, dog")
    press(page, "Start")
    choose(page, "Add pictures to", "dog")
    settle(page)
    files = {"a.png": photo(0), "b.png": photo(1), "c.txt": b"woof"}
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "image/png", "buffer": file} for name, file in files.items()]
    )
    expect(page.get_by_text("Added 2 pictures to dog.")).to_be_visible()
    expect(page.get_by_text("1 left out")).to_be_visible()
    expect(page.get_by_text("a.png")).to_have_count(0)
    choose(page, "Add pictures to", "cat")
    settle(page)
    upload(page, "a.png", photo(2))
    expect(examples(page, "cat")).to_have_count(1)
    assert shelf.collection(shelf.get("my photos")).counts == [1, 2]

    page = visit("data?dataset=my+photos&class=dog&to=cat")
    upload(page, "a.png", photo(3))
    expect(page.get_by_text("Added 1 picture to dog.")).to_be_visible()
