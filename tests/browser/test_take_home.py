"""Training code, ONNX and hand-ins, from a student's clicks to a lecturer's table."""

import io
import re
import zipfile

from playwright.sync_api import expect

from mlp_core.data.datasets import BUILT_IN
from mlp_core.models.files import from_bytes
from tests.browser.driver import go_to, press, settle, upload
from tests.helpers import brief, finish


def downloaded(page, *buttons):
    settle(page)
    with page.expect_download() as download:
        for button in buttons:
            press(page, button)
    return download.value.path().read_bytes()


def test_the_folded_network_shows_its_sums_and_can_be_taken_home(visit):
    page = visit("batchnorm?view=Fold+it+away&layer=3&unit=7")
    folded = from_bytes(downloaded(page, "Download it folded", ".safetensors"))
    assert not folded.architecture.batchnorm
    new, same = (page.locator(f".st-key-formula-{step} annotation") for step in (2, 3))
    expect(new).to_contain_text(f"{{{folded.weights['linear3.bias'][6]:.3f}}}")
    before, after = re.findall(r"-?\d+\.\d+", same.text_content())
    assert before == after


def test_a_student_takes_work_home_and_a_lecturer_checks_it(visit, runs):
    recipe = brief(BUILT_IN["xor"], repeats=1, batch_size=64)
    run = finish(runs, runs.start([("mine", recipe)], status="paused")[0])  # or a worker takes it
    page = visit("runs")
    press(page, "Hand-in")
    page.get_by_label("Your written answer").fill("Wider is <better>.")
    press(page, "Make the ZIP")
    work = downloaded(page, "Download the ZIP")
    page.keyboard.press("Escape")
    press(page, "Download")
    press(page, "onnx")
    expect(page.locator("code")).to_contain_text("onnxruntime")
    assert b"BatchNormalization" in downloaded(page, "Download the model")
    press(page, "train.py")
    expect(page.locator("code")).to_contain_text("loss.backward()")
    code = zipfile.ZipFile(io.BytesIO(downloaded(page, "Download the code and its data")))
    assert code.namelist() == ["train.py", "train-data.npz"]
    assert code.read("train.py") == zipfile.ZipFile(io.BytesIO(work)).read("train.py")
    press(page, "exercise")
    expect(page.locator("code")).to_contain_text('NotImplementedError("loss")')

    press(page, "Check hand-ins")
    expect(page.locator("h1")).to_have_text("Class")
    sent = {"<b>Ada.zip": work, "Bob.zip": work, "Cy.zip": work[:999]}
    files = [{"name": n, "mimeType": "application/zip", "buffer": file} for n, file in sent.items()]
    settle(page)
    page.locator("input[type=file]").set_input_files(files)
    rows = page.locator("tr")
    expect(rows.filter(has_text="Same weights as Bob.zip")).to_contain_text("<b>Ada.zip")
    expect(rows.filter(has_text="Cy.zip")).to_contain_text("cut short")
    expect(rows.filter(has_text="Wider is <better>.")).to_have_count(2)
    assert f",{round(run.best.test_accuracy, 6)},".encode() in downloaded(page, "Table (CSV)")
    assert len(runs.runs()) == 1

    go_to(page, "Runs")
    press(page, "Upload")
    settle(page)
    upload(page, "Ada.zip", work)
    expect(page.get_by_text("was added to your runs")).to_be_visible()
    press(page, "Check hand-ins")
    expect(rows).to_have_count(4)
    page.reload()
    press(page, "Clear")
    press(page, "Clear for good")
    expect(rows).to_have_count(0)
