"""Run the browser tests of the main jobs in an ordinary Firefox.

    pip install playwright==1.63.0
    python -m tools.firefox PATH_OF_FIREFOX [pytest's options]

Playwright 1.66 sends a command that Firefox 157 does not know, so use an environment of its own.
"""

import os
import sys

import pytest
from playwright.sync_api import Locator

JOBS = {  # a file in tests/browser, and a part of each test's name
    "predict": ["draw_undo_and_clear", "test_uploads"],
    "pen": ["still_down"],
    "lessons": ["a_beginner_goes"],
    "playground": ["plays_by_itself", "an_edited_network"],
    "train": ["live_charts", "steering_a_run"],
    "presses": ["test_a_comma", "refuses_a_fraction"],  # Playwright cannot double-click there
    "address": ["one_step_back"],
    "data": ["name_classes_draw"],
    "data_tables": ["with_changed_roles", "an_upload_is_explained"],
    "take_home": ["folded_network", "takes_work_home"],
}
_fill = Locator.fill


def type_over(field: Locator, text: str) -> None:
    """In Firefox, Playwright's `fill` sets the value behind the page's back. This presses keys."""
    if field.get_attribute("type") == "range":
        return _fill(field, text)
    field.press("ControlOrMeta+a")
    return field.press_sequentially(text)


def main() -> int:
    if not sys.argv[1:]:
        sys.exit(__doc__)
    os.environ["MLP_LAB_FIREFOX"], *options = sys.argv[1:]
    Locator.fill = type_over  # type: ignore[assignment, method-assign]
    names = " or ".join(name for each in JOBS.values() for name in each)
    return pytest.main([*(f"tests/browser/test_{file}.py" for file in JOBS), "-k", names, *options])


if __name__ == "__main__":
    sys.exit(main())
