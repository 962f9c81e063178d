"""The lessons in their order, and the way from one to another."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby

import streamlit as st

from mlp_core.errors import LabError
from mlp_core.experiments.lessons.files import lesson_files, load_lesson
from mlp_core.experiments.lessons.lesson import OWN_CHAPTER, Lesson
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.components import clickable
from mlp_core.ui.widgets.markup import Html, tag


class Course:
    def __init__(self) -> None:
        self.files = lesson_files()
        self.names = list(self.files)
        self.sound: dict[str, Lesson] = {}
        for name, file in self.files.items():
            with suppress(LabError):  # opening it names the mistake
                self.sound[name] = load_lesson(file)
        asked = address.get("lesson") or self.names[0]
        self.is_lost = asked not in self.files
        self.name = self.names[0] if self.is_lost else asked

    @property
    def lesson(self) -> Lesson:
        return self.sound.get(self.name) or load_lesson(self.files[self.name])

    @property
    def following(self) -> str | None:
        return next(iter(self.names[self.names.index(self.name) + 1 :]), None)

    def title(self, name: str) -> str:
        words = self.sound[name].title if name in self.sound else f"{name} (has a mistake)"
        return f"{self.names.index(name) + 1}. {words}"

    def open(self, name: str) -> None:
        """The address has the open lesson's guess, and the session keeps those of the others."""
        guesses = st.session_state.setdefault("guesses", {})
        guesses[self.name] = address.get("guess")
        address.put(lesson=name, guess=guesses.get(name))

    def show_list(self) -> None:
        """A list where there is room and a dropdown on a phone: lessons.css shows one of them."""
        titles = {name: self.title(name) for name in self.names}
        chapters = (self._chapter(*each) for each in groupby(self.names, self._chapter_of))
        clickable(tag("nav.lab-menu", *chapters), "lesson-list", self.open)
        look = {"write": self.open, "label_visibility": "collapsed"}
        controls.dropdown("Lesson", "lesson", titles, self.name, **look)

    def _chapter_of(self, name: str) -> str:
        return self.sound[name].chapter if name in self.sound else OWN_CHAPTER

    def _chapter(self, title: str, names: Iterable[str]) -> Html:
        """Only the open lesson's is unfolded, so that the course fits the window."""
        pressed = {name: name == self.name for name in names}
        buttons = (
            tag("button", self.title(name), data_pick=name, aria_pressed=str(is_open).lower())
            for name, is_open in pressed.items()
        )
        return tag("details", tag("summary", title), *buttons, open=any(pressed.values()) or None)
