"""Photos on features, from the offer of the extractor to every page that shows a model."""

import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from mlp_core.data.extractor import weights
from mlp_core.runs.own_data import OwnData
from mlp_core.training.presets import make_recipe
from tests.browser.driver import Server, go_to, press, settle, upload
from tests.helpers import finish, start
from tests.hub import Hub
from tests.pictures import saved
from tests.test_photos import AT_EDGE, PHOTOS, shapes

OFFER = "Download DINOv2-small (88 MB)"


def test_from_the_offer_to_the_answers(visit, workspace, home, extractor_folder):
    dataset = OwnData(workspace).add("mine", shapes())
    on_pixels = finish(workspace, start(workspace, make_recipe(dataset, repeats=20)))
    command = [sys.executable, "-m", "mlp_core", "serve"]
    with (
        Hub() as hub,
        Server(home, command=command, HF_ENDPOINT=hub.url, no_proxy="127.0.0.1") as server,
    ):
        hub.body = (Path(extractor_folder) / weights.FILE).read_bytes()
        hub.flowing.clear()
        page = visit("data?dataset=mine", on=server)
        expect(page.get_by_text(weights.WITHOUT_IT)).to_be_visible()
        press(page, OFFER)
        expect(page.get_by_text("Downloading DINOv2")).to_be_visible()
        hub.flowing.set()
        expect(page.locator(".st-key-extractor-offer")).to_have_count(0)
        page.locator(".st-key-train-own button").click()
        press(page, "Try it")
        run = workspace.runs()[0]
        assert (on_pixels.recipe.inputs, run.recipe.inputs) == ("pixels", "features")

        page = visit(f"?dataset=mine&also={run.id},{on_pixels.id}&input=Upload", on=server)
        upload(page, "star.png", saved(Image.fromarray(PHOTOS[-8])))
        expect(page.locator(f"[data-model='{run.id}']")).to_have_attribute("data-reading", "star")
        expect(page.locator(".lab-card[data-label]")).to_have_count(2)
        expect(page.locator(".lab-nearest img")).to_have_count(6)
        for title in "Activations", "Fool it":
            go_to(page, title)
            expect(page.locator("h1")).to_have_text(title)
            expect(page.get_by_text("of star.png")).to_be_visible()
        page = visit(f"activations?dataset=mine&model={run.id}&input=Upload", on=server)
        upload(page, "other.png", (AT_EDGE / "red/0.png").read_bytes())
        expect(page.get_by_text("4,032 features of other.png")).to_be_visible()
        press(page, "Gallery")
        expect(page.get_by_text("4,032 features of test image 1")).to_be_visible()
        settle(page)
        page = visit("compare?dataset=mine", on=server)
        for name in "on features", "a run":
            expect(page.locator("table").first).to_contain_text(name)

        weights.path().unlink()
        page = visit(f"?dataset=mine&also={run.id},{on_pixels.id}", on=server)
        expect(page.locator(f"[data-model='{run.id}']")).to_contain_text("not on this computer")
        expect(page.locator(".lab-card[data-label]")).to_have_count(1)
        expect(page.get_by_role("button", name=OFFER)).to_be_visible()
