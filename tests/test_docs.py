"""The manual's links lead somewhere, and it names every setting and command."""

import re

import pytest

from mlp_core.cli import build_parser
from mlp_core.training.recipe import SETTINGS
from tests.helpers import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_within_the_project_lead_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_every_setting_and_command_is_in_the_reference():
    reference = (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")
    assert [name for name in SETTINGS if f"`{name}`" not in reference] == []
    for command in re.search(r"{(.+?)}", build_parser().format_usage())[1].split(","):
        assert re.search(rf"`mlp-lab \[?{command}\b", reference), command
